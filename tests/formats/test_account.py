"""Whatever a file holds, the user learns what was read from it and what was not."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rps_cp import InputError, Instance, format_instance, read_instance
from rps_cp.formats.match import MATCH_READER
from rps_cp.formats.rounds import WINNERS_READER

from support import HARDEST, MUST_LOSE, cli, program, save

PASTED = Path(__file__).with_name("pasted")
MATCH, ROUNDS = Path(MUST_LOSE).read_text(), "2\nRock Paper\nRock Rock\n"
UNANSWERED = "no stated answer for test 1"
HALF_READ = {
    "answer-above.txt": f"1 test, on lines 3-8; {UNANSWERED}; passed over values on line 1",
    "answer-as-a-word.txt": f"1 test, on lines 1-6; {UNANSWERED}",
    "last-test-cut-off.txt": "an answer on line 7; passed over values on lines 9-12",
    "numbered-lines.txt": f"on lines 14-19; {UNANSWERED}; passed over values on lines 1-12",
    "rounds-count-in-prose.txt": (
        f"no count of rounds for test 1; {UNANSWERED}; passed over values on line 1"
    ),
    "rounds-cut-off.txt": f"1 test, on lines 1-2; {UNANSWERED}; passed over values on lines 4-5",
    "rounds-glued.txt": "line 2: expected 2 hands, found 1: '石头布'",
    "script-with-a-typo.txt": "line 5: 'l' is not a whole number",
}


def read(reader, text):
    """Return each input with its stated answer, and the account."""
    said = []
    tests = reader.read_path(save("t", text), warn=said.append)
    assert len(said) <= 1
    return [test[1:] for test in tests], "".join(said).removeprefix("t: ")


def named_after(words, account):
    """Return the numbers in the list that follows these words."""
    found = re.search(rf"{words}s? ((?:\d+|-|, (?=\d)| and (?=\d))+)", account)
    spans = re.findall(r"(\d+)(?:-(\d+))?", found[1] if found else "")
    return {number for first, last in spans for number in range(int(first), int(last or first) + 1)}


def test_the_account_has_the_tests_the_answers_and_the_rest():
    text = f"Notes\n\n{MATCH}Output\n1\n\nAnother\n{MATCH}\n4 3\n1 2 2 0\n"
    assert read(MATCH_READER, text)[1] == (
        "2 tests, on lines 3-8 and 13-18; an answer on line 10, and no stated answer for test 2; "
        "passed over values on lines 20-21"
    )


@pytest.mark.parametrize("name", HALF_READ)
def test_no_file_is_half_read_in_silence(name):
    command = ["rounds"] if name.startswith("rounds") else ["solve", "-s", "dfs"]
    status, _, err = cli(*command, PASTED / "half-read" / name)
    assert status == (2 if HALF_READ[name].startswith("line") else 0)
    assert err.endswith(f"{HALF_READ[name]}\n")
    assert err.count("\n") == 1


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (MATCH_READER, f"{MATCH}\n{MATCH}1\n\n{MATCH}answer: 1"),
        (MATCH_READER, MATCH.replace(" ", ",") + ',,,\n"",""\n'),
        (WINNERS_READER, f"{ROUNDS}{ROUNDS}Player2\nTie\n"),
        (WINNERS_READER, "Rock Paper\nPlayer2\n"),
    ],
    ids=range(4),
)
def test_a_plain_file_is_read_in_silence(reader, text):
    assert read(reader, text)[1] == ""


def test_a_test_in_wide_spaces_is_not_lost_to_a_wrong_encoding():
    tests, account = read(MATCH_READER, (PASTED / "kept" / "wide-spaces-gbk.txt").read_bytes())
    assert tests[1:] == [(read_instance(HARDEST), None)]
    assert account == ""


@pytest.mark.parametrize(
    "line",
    ["1-2-2", "N=3 K=2", "# 3 2", "limit: 7", "7x", "so Rock won", "石头剪刀布", "보 먼저"],
)
@pytest.mark.parametrize(("reader", "text"), [(MATCH_READER, MATCH), (WINNERS_READER, ROUNDS)])
def test_a_line_with_numbers_or_a_hand_is_named(reader, text, line):
    assert read(reader, f"{line}\nInput\n{text}")[1].endswith("passed over values on line 1")


def test_the_answer_of_a_test_that_was_passed_over_is_not_given_to_another():
    numbered = "".join(f"{n}. {line}\n" for n, line in enumerate(MATCH.splitlines(), 1))
    tests, account = read(MATCH_READER, f"{MATCH}Next\n{numbered}0\n")
    assert tests == [(read_instance(MUST_LOSE), None)]
    assert account.endswith("passed over values on lines 8-14")


def test_a_round_does_not_hide_in_the_label_of_an_answer():
    account = read(WINNERS_READER, "1\nRock Rock\nPaper Paper -> Tie\n")[1]
    assert account.endswith("passed over values on line 3")


def test_rounds_without_a_count_are_named_among_rounds_with_one():
    account = read(WINNERS_READER, f"{ROUNDS}Player2\nTie\nRock Rock\nTie\n")[1]
    assert "no count of rounds for test 2" in account


def test_many_rounds_keep_their_line_numbers():
    text = "Input\n30000\n" + "Rock Paper\n\nRock Rock\n" * 15_000 + "\n" * 20_000 + "5 5\n"
    assert read(WINNERS_READER, text)[1] == (
        f"1 test, on lines 2-45002; {UNANSWERED}; passed over values on line 65003"
    )


def test_a_long_list_is_abridged():
    account = read(MATCH_READER, MATCH + "word\n7 7 7\n" * 1000)[1]
    assert account.endswith(", 24, 26, 28, 30, (987 more) and 2006")


def test_an_answer_file_counts_as_a_stated_answer():
    save("tests/1.in", f"Input\n{MATCH}")
    save("tests/1.out", "1\n")
    assert cli("solve", "tests", "-s", "dfs")[2] == "rps-cp: tests/1.in: 1 test, on lines 2-7\n"


def test_json_is_accounted_for_by_its_cases():
    entries = [{"input": MATCH, "expected": 0}, {"input": MATCH + "0\n3 2"}, {"input": MATCH}]
    tests, account = read(MATCH_READER, json.dumps(entries))
    assert [str(answer) for _, answer in tests] == ["None", "no", "None"]
    assert account == (
        'case 1: no stated answer under "output"; '
        "case 2: 1 test, on lines 1-6; an answer on line 7; passed over values on line 8"
    )


@pytest.mark.parametrize(
    "command",
    [
        "solve t -s dfs",
        "compare t -s dfs -s matching",
        "replay t 1",
        "verify t proof.json",
        "export t -s cnf -o t.cnf",
        "export t -o exported/",
        "draw t -o t.svg",
        "profile t -s unrolled",
        "bench t -s dfs -o results.jsonl",
        "stress PROGRAM t --runs 0",
        "stress PROGRAM r --runs 0 --rounds",
        "rounds r",
    ],
)
def test_each_command_gives_the_account_once(command):
    lost = save("lost.in", Instance([[1]], 1, [1] * 20, [1] * 20))
    save("t", "7 7 7\nInput\n" + Path(lost).read_text())
    save("r", "7 7 7\nInput\n1\nRock Rock\n")
    assert cli("solve", lost, "-s", "matching", "--proof", "proof.json")[0] == 0
    solution = program("print('Tie')" if "--rounds" in command else "print(0)")
    status, _, err = cli(*(solution if word == "PROGRAM" else word for word in command.split()))
    assert status == 0, err
    assert err.count(f"{UNANSWERED}; passed over values on line 1\n") == 1


# For each problem, its reader, some inputs with an answer, and what a typing error may put in.
SMALL = [Instance([[1]], 1, [1] * 20, [1] * 20), Instance([[1, 0], [2, 1]], 1, [1] * 20, [2] * 20)]
PROBLEMS = [
    (MATCH_READER, [(MATCH, "1"), *((format_instance(each), "0") for each in SMALL)]),
    (
        WINNERS_READER,
        [(ROUNDS, "Player2\nTie"), ("1\nR S\n", "Player1"), ("2\n布 布\n보 보\n", "Tie\nTie")],
    ),
]
FORMS = ["{0}\n", "{0}{1}\n", "Input\n{0}Output\n{1}\n", "```\n{0}```\n{1}\n", "{0}-> {2}\n"]


@st.composite
def slip(draw, line):
    """Return the lines that a slip makes of one line, and whether the file is cut off there."""
    word = draw(st.sampled_from(list(re.finditer(r"\w+", line))))
    at = draw(st.integers(word.start(), word.end() - 1))
    typed = draw(st.sampled_from("lOx.-:=#/é"))
    slips = [
        [],
        [line, line],
        [line[: word.start()] + line[word.end() :]],
        [f"{line[: word.end()]} {line[word.start() :]}"],
        [line[:at] + typed + line[at + 1 :]],
        [line[:at] + typed + line[at:]],
        [line[: word.start()].rstrip() + line[word.start() :]],
    ]
    return draw(st.tuples(st.sampled_from(slips), st.just(False)) | st.just(([line[:at]], True)))


@settings(max_examples=600)
@given(st.data())
def test_after_any_slip_each_test_is_read_as_before_or_refused_or_named(data):
    reader, samples = data.draw(st.sampled_from(PROBLEMS))
    form = data.draw(st.sampled_from(FORMS))
    chosen = data.draw(st.lists(st.sampled_from(samples), min_size=1, max_size=3))
    parts = [form.format(text, answer, answer.replace("\n", " ")) for text, answer in chosen]
    lines, before = "".join(parts).splitlines(), read(reader, "".join(parts))[0]
    assert len(before) == len(chosen)
    with_words = [n for n, line in enumerate(lines) if re.search(r"\w", line)]
    place = data.draw(st.sampled_from(with_words))
    changed, is_cut = data.draw(slip(lines[place]))
    try:
        after, account = read(
            reader, "\n".join(lines[:place] + changed + ([] if is_cut else lines[place + 1 :]))
        )
    except InputError:
        return

    # No slip makes a test that was not there, and the tests away from it keep their answers.
    owner = [n for n, part in enumerate(parts) for _ in part.splitlines()][place]
    later = [] if is_cut else before[owner + 1 :]
    assert after[: max(0, owner - 1)] == before[: max(0, owner - 1)]
    assert [test for test, _ in after[:owner]] == [test for test, _ in before[:owner]]
    assert after[len(after) - len(later) :] == later
    own = after[owner : len(after) - len(later)]
    if own == [before[owner]]:
        return
    passed_over = named_after("passed over values on line", account)
    if not own:
        remains = [n for n in range(place + 1) if lines[n] in chosen[owner][0].splitlines()]
        is_cut_above = is_cut and place <= len("".join(parts[:owner]).splitlines()) + 1
        assert passed_over & {n + 1 for n in remains} or is_cut_above, account
    else:
        assert own == [(before[owner][0], None)], account
        is_told = owner + 1 in named_after("no stated answer for test", account)
        is_gone = is_cut or not re.search(r"\w", "".join(changed))  # which leaves a plain file
        assert is_told or (is_gone and not account), account


def calls_to_read(reader, text):
    """Count the calls of functions, which measures the work on any machine."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    path, earlier = save("t", text), sys.getprofile()
    sys.setprofile(count)
    try:
        with suppress(InputError):
            reader.read_path(path)
    finally:
        sys.setprofile(earlier)
    return calls


@pytest.mark.parametrize(
    "piece",
    [
        "{n}\n",
        "{{400, 1}},\n{{1}},\n",
        "size: 400 5\n",
        "400\nword\n",
        "3 2\n#\nword\n",
        "TEST",
    ],
)
@pytest.mark.parametrize(("reader", "test"), [(MATCH_READER, MATCH), (WINNERS_READER, ROUNDS)])
def test_twice_the_text_takes_twice_the_work(reader, test, piece):
    def text(copies):
        pieces = (piece.format(n=n).replace("TEST", test) for n in range(1, copies))
        return "".join(pieces) + "Input\n" + test

    calls_to_read(reader, text(30))  # which loads what is loaded only once
    assert calls_to_read(reader, text(600)) < 2.2 * calls_to_read(reader, text(300))


def test_many_plain_rounds_cost_less_than_a_call_each():
    assert calls_to_read(WINNERS_READER, "200000\n" + "Rock Paper\n" * 200_000) < 200_000
