"""Both problems are pasted in the same forms, so each test here runs for both."""

import json
from pathlib import Path

import pytest

from rps_cp import InputError, Verdict
from rps_cp.formats.match import MATCH_READER
from rps_cp.formats.rounds import WINNERS_READER

from support import MUST_LOSE, cli, save

ROUNDS, WINNERS = "2\nScissors Paper\nRock Rock\n", "Player1\nTie\n"
PROBLEMS = {
    "match": (MATCH_READER.read_path, Path(MUST_LOSE).read_text(), "1\n", Verdict.YES),
    "rounds": (WINNERS_READER.read_path, ROUNDS, WINNERS, ("Player1", "Tie")),
}
both_problems = pytest.mark.parametrize(
    ("read", "given", "answer", "stated"), PROBLEMS.values(), ids=PROBLEMS
)
STATEMENT = (
    "1132:题目\n时间限制: 1000 ms\n描述\n两人猜拳。\n输入\n第一行\n100\n输出\n每行一个结果。\n"
)
FORMS = [
    "{given}{answer}",
    "样例输入\n{given}样例输出\n{answer}",
    "【输入样例】\n{given}【输出样例】\n{answer}【提示】\n无\n",
    "输入 #1\n{given}输出 #1\n{answer}",
    "예제 입력 1 복사\n{given}예제 출력 1 복사\n{answer}힌트\n예제 입력 1의 경우\n3\n하나\n둘\n",
    "Input\n{given}Output\n{answer}Note\nThe output of the first sample is clear.\n",
    "## Input\n```\n{given}```\n## Output\n```\n{answer}```\n## Hint\nThink twice.\n",
    "Entrada\n{given}Salida\n{answer}",
    "{given}ans: {one_line}\n",
    "{given}답:{one_line}\n",
    "{given}Expected output = {answer}",
    "{given}=> {one_line}\n",
]


def filled(form, given, answer):
    return form.format(given=given, answer=answer, one_line=" ".join(answer.split()))


def slashed(text):
    return "".join(f"// {line}\n" for line in text.splitlines())


@both_problems
@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_alone_repeated_and_in_comments(read, given, answer, stated, form):
    expected, text = (read(save("plain.in", given))[0][1], stated), filled(form, given, answer)
    for copies, content in ((1, text), (2, text * 2), (2, slashed(text * 2))):
        assert [test[1:] for test in read(save("t.txt", content))] == [expected] * copies


@both_problems
@pytest.mark.parametrize("form", [*FORMS[1:4], STATEMENT + FORMS[1] + "提示\n请注意大小写。\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_chinese_pages_read_even_if_they_are_short(read, given, answer, stated, form, encoding):
    (test,) = read(save("t.txt", filled(form, given, answer).encode(encoding)))
    assert test.answer == stated


@both_problems
@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_input_is_refused_in_each_form(read, given, answer, stated, form):
    whole, rows = filled(form, given, answer), given.splitlines(keepends=True)
    shortened = rows[-1].rpartition(" ")[0] + "\n"
    for last in ("", shortened, rows[-1] * 2, "// " + rows[-1], "xx " + shortened):
        damaged = filled(form, "".join(rows[:-1]) + last, answer)
        for text in (damaged + whole, whole + damaged):
            with pytest.raises(InputError, match=r"^t.txt: line \d+: "):
                read(save("t.txt", text))


@both_problems
def test_an_empty_test_is_passed_over_with_a_warning(read, given, answer, stated):
    tests = [{"input": " \n", "output": ""}, {"input": given, "output": answer}]
    for name, text in {"1.in": "", "1.out": "\n", "2.in": given, "2.out": answer}.items():
        save(f"folder/{name}", text)
    for path in (save("t.prob", json.dumps({"tests": tests})), "folder"):
        warnings = []
        assert [test.answer for test in read(path, warn=warnings.append)] == [stated]
        assert ["the test is empty" in warning for warning in warnings] == [True]
    for refused in (tests[:1], [{"input": "", "output": answer}, *tests]):
        with pytest.raises(InputError, match="empty"):
            read(save("t.prob", json.dumps(refused)))


@both_problems
def test_an_answer_above_its_input_is_not_given_to_the_one_before(read, given, answer, stated):
    warnings, text = [], filled("ans: {one_line}\n{given}" * 2, given, answer)
    tests = read(save("t.txt", text), warn=warnings.append)
    assert [test.answer for test in tests] == [None, None]
    assert "no stated answer for tests 1-2; passed over values on lines 1 and " in warnings[0]


def test_rounds_names_its_tests_and_a_wrong_stated_answer():
    status, out, err = cli("rounds", save("t", f"{ROUNDS}{WINNERS}1\nR P\nTie\n"))
    assert (status, out) == (1, "t case 1: Player1\nt case 1: Tie\nt case 2: Player2\n")
    assert "t case 2: the stated answer of round 1 is Tie, but the true one is Player2" in err


@pytest.mark.parametrize("strict", [[], ["--strict"]])
def test_rounds_reads_the_answer_files_of_a_folder(strict):
    save("folder/1.in", ROUNDS)
    for status, answer in ((0, WINNERS), (1, "Tie\nTie\n"), (2, "Tie\n"), (2, WINNERS + "more")):
        save("folder/1.ans", answer)
        assert cli("rounds", "folder", *strict)[0] == status


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROUNDS + "Output\nPlayer1\n", "line 5: expected 2 answers"),
        (ROUNDS + WINNERS + "Tie\n", "line 6: more answers than the 2 rounds"),
        (ROUNDS + "Tie\nPlayr1\n", "line 5: expected Player1, Player2 or Tie, found 'Playr1'"),
        ("Input\n1\nRokc Papr\nOutput\nTie\nInput\n" + ROUNDS, "line 2: expected 1 round"),
        ("1 Rock Paper\n2 Rock Rock\n", "line 2: expected 2 hands, found 3"),
        ("3 Paper Rock Rock Rock\n", "line 1: expected 2 hands, found 5"),
        ("Rock Paper Rock Paper\n", "line 1: expected 2 hands, found 4"),
        ("R P\nRP\nR R\n", "line 2: expected 2 hands, found 1"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_damaged_rounds_say_why(text, message):
    with pytest.raises(InputError, match=message):
        WINNERS_READER.read_path(save("t.txt", text))


def test_stress_refuses_more_rounds_than_the_judge_gives():
    path = save("t.txt", "101\n" + "R P\n" * 101)
    status, _, err = cli("stress", save("a.py", "print('Tie')"), path, "--rounds")
    assert status == 2
    assert "the judge gives 1 to 100 rounds" in err


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("2 Scissors Paper Rock Rock\nPlayer1 Tie", ("Player1", "Tie")),
        ("2\nScissors Paper Rock Rock", None),
        ("Scissors Paper\nRock Rock\nPlayer1\nTie", ("Player1", "Tie")),
        ("2\nScissors Paper # Player1\nRock Rock # Tie", None),
        ('text = "2\\nScissors Paper\\nRock Rock\\n"', None),
        ('String text = "2\\n" +\n"Scissors Paper\\n" +\n"Rock Rock";', None),
    ],
)
def test_rounds_however_they_lie_on_their_lines(text, stated):
    assert WINNERS_READER.read_path(save("t", text)) == [("t", ["Player1", "Tie"], stated)]


@both_problems
@pytest.mark.parametrize("separator", "\u3000\uff0c\u3001\uff1b\u00b7")
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "cp949"])
def test_any_symbol_outside_ascii_separates(read, given, answer, stated, separator, encoding):
    text = (given + answer).replace(" ", separator)
    assert read(save("t", text.encode(encoding))) == read(save("t", given + answer))
