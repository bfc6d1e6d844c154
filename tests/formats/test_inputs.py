import json
from itertools import islice
from pathlib import Path

import pytest

from rps_cp import InputError, Verdict, format_instance, generate, read_instance
from rps_cp.formats.match import MATCH_READER

from support import HARDEST, MUST_LOSE, cli, save

SHEETS = Path(__file__).with_name("pasted")
BOTH = [read_instance(MUST_LOSE), read_instance(HARDEST)]
YES, NO = map(format_instance, BOTH)
UNANSWERED = ("fenced.md", "in-a-comment.txt", "several.txt")


def stated(text):
    return [
        (case.instance, case.answer) for case in MATCH_READER.read_path(save("sheet.txt", text))
    ]


@pytest.mark.parametrize("name", sorted(each.name for each in SHEETS.glob("*.*")))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_each_form_gives_both_cases(name, encoding):
    text = (SHEETS / name).read_text("utf-8").replace("\n", "\r\n")
    names, instances, answers = zip(
        *MATCH_READER.read_path(save(name, text.encode(encoding))), strict=True
    )
    assert (names, list(instances)) == ((f"{name} case 1", f"{name} case 2"), BOTH)
    assert answers == ((None, None) if name in UNANSWERED else (Verdict.YES, Verdict.NO))


@pytest.mark.parametrize(
    "text",
    [
        f"## 예제 입력 1\n```text\n{YES}```\n## 예제 출력 1\n```\n1\n```\n",
        f"Input:\n~~~\n{YES}~~~\nOutput:\n~~~\n1\n~~~",
        f"/* {YES}1 */",
        "/**\n" + "".join(f" * {line}\n" for line in f"{YES}1".split("\n")) + " */",
        " ".join(YES.split()) + "\n1",
        "\n".join(YES.split()) + "\nSample Output\n1",
        json.dumps([{"input": YES, "output": 1}], indent=2),
    ],
)
def test_the_forms_combine(text):
    assert stated(text) == [(BOTH[0], Verdict.YES)]


def test_large_cases_and_answers_left_out():
    large = generate("random", 12)
    assert stated(f"{YES}{format_instance(large)}0\n{NO}") == [
        (BOTH[0], None),
        (large, Verdict.NO),
        (BOTH[1], None),
    ]
    assert stated(json.dumps({"tests": [{"input": NO, "output": ""}]})) == [(BOTH[1], None)]


def wrapped(*widths):
    """The match YES, with the 40 hands of its scripts on lines of these lengths."""
    *head, kyunghee, minho = YES.splitlines()
    hands = iter(f"{kyunghee} {minho}".split())
    return "\n".join([*head, *(" ".join(islice(hands, width)) for width in widths)]) + "\n"


@pytest.mark.parametrize("title", ["", "[Sample 1]\n", "```text\n", "Expected answer: 0\n"])
@pytest.mark.parametrize("widths", [(19, 1, 19, 1), (13, 13, 13, 1), (1,) * 40, (7, 1, 30, 2)])
def test_scripts_may_wrap_even_before_their_last_hand(title, widths):
    path = save("one.in", title + wrapped(*widths))
    assert MATCH_READER.read_path(path) == [(path, read_instance(path), None)]
    assert read_instance(path).minho[:-1] == BOTH[0].minho[:-1]


@pytest.mark.parametrize("widths", [(19, 20), (20, 19), (18, 20), (20, 18), (39,), (10, 9, 10, 10)])
@pytest.mark.parametrize("following", ["1", "0", "1\nSample 2\n" + NO, "Output\n1"])
def test_an_answer_never_completes_a_script(widths, following):
    assert_refused_as_without(wrapped(*widths), following)


@pytest.mark.parametrize("widths", [(19, 20), (20, 19), (18, 20), (20, 18)])
@pytest.mark.parametrize("following", [NO, "3 2", "Another one\n" + NO, "Case 2\n" + NO])
def test_a_title_or_the_next_match_never_completes_a_script(widths, following):
    assert_refused_as_without(wrapped(*widths), following)


def assert_refused_as_without(text, following):
    for read in (MATCH_READER.read_path, read_instance):
        with pytest.raises(InputError, match="hands") as alone:
            read(save("x.in", text))
        with pytest.raises(InputError) as followed:
            read(save("x.in", text + following))
        assert str(followed.value) == str(alone.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (YES + YES[:22], "line 10: expected 40 hands"),
        (YES + YES[22:], "line 7: expected 2 numbers, N and K, found 20"),
        ("Nothing but words.", "line 1: expected 2 numbers"),
        (f"```\n{YES[:-3]}\n1\n```", "line 7: Minho's script has 19 hands"),
        ("```\n```", "empty"),
        ('{"tests": [\n', "cut short at line 2"),
        ('{"name": "x"}', 'a list of "tests"'),
        ('{"tests": [3]}', "case 1: expected an object"),
        ('{"tests":' + "[" * 200_000, "nested too deeply"),
        (json.dumps([{"input": YES, "output": "yes"}]), "case 1: an answer must be just 0 or 1"),
        (json.dumps([{"input": YES}, {"input": NO[:-3]}]), "case 2: line 12: Minho's script"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_damaged_sheet_says_why(text, message):
    with pytest.raises(InputError, match=message):
        stated(text)


def test_a_folder_gives_its_inputs_in_order_with_their_answer_files():
    files = {"10.in": NO, "10.OUT": "0", "2.IN": YES, "2.ans": "1\n", "a/x.in": NO, "notes.txt": ""}
    for name, text in files.items():
        save(f"tests/{name}", text)
    assert [(Path(name).name, *rest) for name, *rest in MATCH_READER.read_path("tests")] == [
        ("2.IN", BOTH[0], Verdict.YES),
        ("10.in", BOTH[1], Verdict.NO),
        ("x.in", BOTH[1], None),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": YES}, "no .in files"),
        ({"a.in": YES, "a.out": "1\n1\n"}, "a.out: an answer must be just 0 or 1"),
        ({"a.in": YES + "0", "a.out": "1"}, "states another answer"),
        ({"a.in": YES, "a.out": "1", "a.ans": "0"}, "a.ans: the answers differ: tests/a.out"),
        ({"a.in": YES + NO, "a.out": "1"}, "several instances"),
    ],
)
def test_a_damaged_folder_says_why(files, message):
    for name, text in files.items():
        save(f"tests/{name}", text)
    with pytest.raises(InputError, match=message):
        MATCH_READER.read_path("tests")


def test_a_file_given_by_name_ignores_the_compiled_program_beside_it():
    save("a.out", b"\x7fELF\0")
    assert MATCH_READER.read_path(save("a.in", YES)) == [("a.in", BOTH[0], None)]


@pytest.mark.parametrize("strict", [[], ["--strict"]])
def test_the_answer_files_of_a_folder_are_read_with_and_without_strict(strict):
    save("tests/1.in", YES)
    save("tests/1.out", "0\n")
    status, _, err = cli("solve", "tests", "-s", "dfs", *strict)
    assert (status, "the stated answer is 0" in err) == (1, True)
