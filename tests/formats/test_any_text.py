"""Tests are found in any text, no stated answer is lost, and damage is never another test."""

import re
import textwrap
from pathlib import Path

import pytest

from rps_cp import (
    InputError,
    Instance,
    Verdict,
    format_instance,
    generate,
    parse_instance,
    read_instance,
)
from rps_cp.formats.match import MATCH_READER
from rps_cp.formats.rounds import WINNERS_READER

from support import HARDEST, MUST_LOSE, cli, save

PASTED = Path(__file__).with_name("pasted")
YES, NO = read_instance(MUST_LOSE), read_instance(HARDEST)
ONE = Instance([[1]], 1, [1] * 20, [1] * 20)
TWO = Instance([[1, 0], [2, 1]], 1, [1] * 20, [2] * 20)
FOUR_ROUNDS = ["Player1", "Tie", "Player2", "Player1"]
KEPT = {
    "answer-on-title-line.txt": [(YES, "0"), (YES, "1")],
    "blank-test.prob": [(YES, "1")],
    "count-first.txt": [(YES, None), (NO, None)],
    "dashes.txt": [(YES, None), (NO, None)],
    "header-row.csv": [(YES, None)],
    "no-break-space.in": [(YES, None)],
    "numbered-notes.txt": [(TWO, None)],
    "python-lists.txt": [(YES, None)],
    "rounds-chinese.txt": [(FOUR_ROUNDS, None)],
    "rounds-header-row.csv": [(FOUR_ROUNDS, None)],
    "rounds-on-one-line.txt": [(["Player1", "Tie"], None)],
    "rounds-page.txt": [(["Player1"], "Player1")],
    "rounds-statement-between.txt": [(["Player1"], "Player1")],
    "rounds-traditional.txt": [(["Player2"], None)],
    "rounds-wide-space-gbk.txt": [(["Tie", "Player2"], None)],
    "rounds-winner-below.txt": [(["Player2"], "Player2")],
    "rounds.prob": [(["Player1"], "Player1")],
    "samples-then-note.txt": [(ONE, "0")],
    "slash-comment.txt": [(ONE, None)],
    "string-literal.java": [(Instance([[1, 2], [0, 1]], 1, [2] * 20, [1] * 20), None)],
    "test-after-code.cpp": [(TWO, None)],
    "wrong-answer-after-case.txt": [(YES, "0"), (NO, "0")],
    "wrong-answer-between-gbk.txt": [(YES, "0"), (NO, "0")],
    "wrong-answer-gbk.txt": [(YES, "0")],
    "wrong-answer-in-bold.md": [(YES, "0")],
    "zero-width-space.in": [(YES, None)],
}
# For each problem, its reader and some tests: the text, what it is read as, and the answer.
MATCHES = [(format_instance(each), each, answer) for each, answer in [(YES, "0"), (TWO, "1")]]
ROUNDS = [
    ("2\nRock Paper\nRock Rock\n", ["Player2", "Tie"], "Tie\nPlayer1"),
    ("1\nPaper Rock\n", ["Player1"], "Player2"),
]
both_problems = pytest.mark.parametrize(
    ("reader", "tests"),
    [(MATCH_READER, MATCHES), (WINNERS_READER, ROUNDS)],
    ids=["match", "rounds"],
)
PYTHON = 'WINS = {\n("Rock", "Scissors"),\n("Paper", "Rock"),\n}\nanswer = 0\nr, s = "Tie", 1\n'
C = (
    "int a[] = {\n"
    + "{0, 1, 0, 1, 2},\n" * 5
    + '"Rock", "Paper",\n"Tie",\n'
    + "};\nint ans = 0;\nint main() {\nreturn 0;\n}\n"
)
# The text before all tests, the form of each test, and the text after them.
FORMS = {
    "Korean page": (
        "시간 제한\t메모리 제한\n2 초\t512 MB\t3000\t1500\t900\t45.1%\n가위, 바위, 보\n1 ≤ N ≤ 9\n",
        "예제 입력 {n} \n{given}예제 출력 {n} \n{answer}\n",
        "출처\n문제를 만든 사람: a1\n",
    ),
    "Chinese page": (
        "时间限制\uff1a1000ms\nS1 S2\n",
        "【输入样例{n}】\n{given}答案\uff1a{words}\n",
        "",
    ),
    "Japanese page": (
        "配点 : 100 点\n",
        "入力例 {n}\nCopy\n{given}出力例 {n}\nCopy\n{answer}\n",
        "",
    ),
    "Russian page": ("Примеры\n", "входные данные\n{given}Ответ: {words}\n", "Примечание\n"),
    "English page": ("Rock, Paper, Scissors\n", "Input:\n{given}Output: {n}\n{answer}\n", ""),
    "Markdown": ("# 1\n", "## {n}\n```text\n{given}```\n- **Output:** `{words}`\n\n---\n", ""),
    "HTML": ("", "<h2>Input {n}</h2>\n<pre>{given}</pre>\n<pre>{answer}</pre>\n", ""),
    "C comment": ("/*\n", "{given}-> {words}\n\n", f"*/\n{C}"),
    "docstring": (f'{PYTHON}"""\n', "{given}\n{answer}\n\n", f'"""\n{PYTHON}'),
    "count and rules": ("2\n", "{given}Case #{n}: {words}\n=====\n", ""),
    "numbered notes": ("", "{n}.\n{given}{answer}\n" + "3) 3 1 2 2 1\n4. 2 beats 1\n" * 4, ""),
    "split formula": ("1\n≤\nN\n≤\n100\nInput\n", "{given}{answer}\n", "Hint\n"),
    "listing": ("".join(f"{n}\n" for n in range(1, 30)) + C, "{given}{answer}\n", ""),
    "remark": ("", "{given}# expected: {words}\n", ""),
}
MARKS = {
    "// ": lambda text: textwrap.indent(text, "// ") + C,
    "# ": lambda text: textwrap.indent(text, "# ") + PYTHON,
    "> ": lambda text: textwrap.indent(text, "> "),
    "table": lambda text: re.sub(r"(?m)^.+", lambda row: f"| {row[0].replace(' ', ' | ')} |", text),
    "CSV": lambda text: text.replace(" ", ",").replace("\n", ",,\n"),
}


def read(reader, path):
    """Return each input with its stated answer as text, and the warnings."""
    warnings, found = [], []
    for _, given, answer in reader.read_path(str(path), warn=warnings.append):
        words = [answer.digit] if isinstance(answer, Verdict) else answer
        found.append((given, words and "\n".join(words)))
    return found, warnings


def written(tests, before="", form="{given}{answer}\n", after=""):
    filled = (
        form.format(n=n, given=text, answer=answer, words=answer.replace("\n", " "))
        for n, (text, _, answer) in enumerate(tests, 1)
    )
    return before + "".join(filled) + after


def assert_damage_is_refused_or_harmless(reader, text, is_input_line, reach=12):
    """Delete or repeat each value and each line of the inputs. An error names a line in reach."""
    (expected, _), rows = read(reader, save("t", text)), text.split("\n")
    places = [place for place, row in enumerate(rows) if is_input_line(row)]
    assert places
    for place in places:
        row, damaged = rows[place], {(), (rows[place],) * 2}
        values = list(re.finditer(r"\d+|Rock|Paper|Scissors", row))
        for value in values[:1] + values[-1:]:
            head, tail = row[: value.start()], row[value.end() :]
            damaged |= {(head + tail,), (f"{head}{value[0]} {value[0]}{tail}",)}
        for lines in damaged:
            changed = "\n".join([*rows[:place], *lines, *rows[place + 1 :]])
            try:
                found = read(reader, save("t", changed))[0]
            except InputError as error:
                found = int(re.match(r"t: line (\d+): ", str(error))[1])
            is_near = isinstance(found, int) and abs(found - place) <= reach
            assert is_near or found == expected, changed


def is_in(tests):
    """Return a test for the lines of these inputs, but for counts, which look like answers."""
    lines = [line.split() for text, _, _ in tests for line in text.splitlines() if " " in line]
    return lambda row: re.findall(r"\w+", row.removeprefix("<pre>")) in lines


@pytest.mark.parametrize("name", KEPT)
def test_files_as_contestants_keep_them(name):
    reader = WINNERS_READER if name.startswith("rounds") else MATCH_READER
    assert read(reader, PASTED / "kept" / name)[0] == KEPT[name]
    if name.startswith("wrong-answer"):
        assert cli("solve", "-s", "matching", str(PASTED / "kept" / name))[0] == 1


@both_problems
@pytest.mark.parametrize("form", [*FORMS, *MARKS])
def test_each_form_is_read_and_its_damage_is_not(reader, tests, form):
    text = written(tests, *FORMS[form]) if form in FORMS else MARKS[form](written(tests))
    assert read(reader, save("t", text))[0] == [test[1:] for test in tests]
    assert_damage_is_refused_or_harmless(reader, text, is_in(tests))


@both_problems
@pytest.mark.parametrize(
    ("form", "encoding"),
    [
        ("Korean page", "cp949"),
        ("Chinese page", "gbk"),
        ("Japanese page", "cp932"),
        ("Russian page", "cp1251"),
    ],
)
def test_pages_in_their_own_encodings(reader, tests, form, encoding):
    text = written(tests * 3, *FORMS[form]).encode(encoding)
    assert read(reader, save("t", text))[0] == [test[1:] for test in tests * 3]


def wrapped(instance, width, whole=False):
    *head, kyunghee, minho = format_instance(instance).splitlines()
    numbers = " ".join([*head * whole, kyunghee, minho]).split()
    rows = [" ".join(numbers[start : start + width]) for start in range(0, len(numbers), width)]
    return "\n".join([*head * (not whole), *rows]) + "\n"


@pytest.mark.parametrize(
    "form", ["{given}Output\n{answer}\nInput\n", "{given}{answer}\n", "{given}#out:{answer}\n"]
)
@pytest.mark.parametrize(("width", "whole"), [(7, 0), (10, 0), (19, 0), (40, 0), (16, 1)])
def test_wrapped_instances_and_their_damage(form, width, whole):
    tests = [(wrapped(each, width, whole), each, "1") for each in (YES, ONE, TWO)]
    text = written(tests, form=form)
    assert read(MATCH_READER, save("t", text))[0] == [test[1:] for test in tests]
    assert_damage_is_refused_or_harmless(MATCH_READER, text, lambda row: " " in row)


@pytest.mark.parametrize("instance", [ONE, TWO, YES, generate("random", 11)], ids=range(4))
def test_damage_to_any_line_of_a_plain_instance(instance):
    for text in (format_instance(instance), f"2\n{format_instance(instance) * 2}"):
        assert_damage_is_refused_or_harmless(
            MATCH_READER, text, lambda row: row not in ("", "2"), 14
        )


def test_damage_to_an_instance_with_a_line_for_each_number():
    assert_damage_is_refused_or_harmless(MATCH_READER, wrapped(YES, 1, whole=True), bool, 52)


@pytest.mark.parametrize(
    "form",
    [
        "Input: {0}\n{1}\n{2}\n{3}\n{4}\n{5}",
        'DATA = """{0}\n{1}\n{2}\n{3}\n{4}\n{5}"""\nbest = 0;',
        "N and K\n{0}\nmatrix\n{1}\n{2}\n{3}\nKyunghee\n{4}\nMinho\n{5}",
        "N, K = {0}\nA = [[{1}], [{2}], [{3}]]\nkyunghee = [{4}]\nminho = [{5}]",
        "[9:01] me: {0}\n[9:01] me: {1}\n{2}\n{3}\n[9:02] me: {4}\n[9:02] me: {5}",
        'text = "{0}\\n{1}\\n{2}\\n{3}\\n{4}\\n{5}\\n"',
        'text = "{0}\\r\\n"\n+ "{1}"\n+ "{2}"\n+ "{3}"\n+ "{4}"\n+ "{5}";',
        "{0} // N, K\n{1}\n{2}\n{3}\n# {5}\n{4}\n{5}\n# {4}",
    ],
)
def test_the_parts_may_have_labels(form):
    assert parse_instance(form.format(*format_instance(YES).splitlines())) == YES


@pytest.mark.parametrize(
    "line",
    [
        "The answer is 0.",
        "answer,0,,",
        "Output: 0 (he loses)",
        "#1 0",
        "K = 1",
        "2",
        "정답은 0입니다",
    ],
)
def test_a_line_that_is_not_clearly_an_answer_is_not_checked(line):
    found, (account,) = read(MATCH_READER, save("t", format_instance(YES) + line))
    assert found == [(YES, None)]
    assert "no stated answer for test 1" in account


@pytest.mark.parametrize(
    "form", ["/*\n{}*/\n" + C, '"""\n{}"""\nans = 0', 'text = """\n{}""";\nbest = 0']
)
def test_the_code_after_a_comment_states_no_answer(form):
    text = form.replace("{}", format_instance(YES))
    assert read(MATCH_READER, save("t", text))[0] == [(YES, None)]


def test_a_note_does_not_replace_the_answer_above_it():
    found, (warning,) = read(MATCH_READER, save("t", format_instance(NO) + "Output: 1\nNote\n0"))
    assert found == [(NO, "1")]
    assert warning.endswith("an answer on line 13; passed over values on line 15")


@pytest.mark.parametrize(
    "note",
    ["mine: 0\ntrue: 1", "expected: 1\ngot:      0", "expected: 1, got: 0", "정답: 1 / 출력: 0"],
)
def test_of_two_answers_side_by_side_neither_is_taken(note):
    found, (account,) = read(MATCH_READER, save("t", format_instance(YES) + note))
    assert found == [(YES, None)]
    assert re.search("no stated answer for test 1; passed over values on lines? 7", account)


def test_the_functions_read_what_the_commands_do_but_demand_one_instance():
    assert read_instance(PASTED / "kept" / "test-after-code.cpp") == TWO
    assert parse_instance((PASTED / "kept" / "blank-test.prob").read_text()) == YES
    with pytest.raises(InputError, match="holds 2"):
        read_instance(PASTED / "several.txt")
    with pytest.raises(InputError, match="holds 2"):
        parse_instance(format_instance(YES) * 2)
