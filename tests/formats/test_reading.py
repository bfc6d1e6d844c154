import re
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rps_cp import (
    InputError,
    answer_rounds,
    format_instance,
    generate,
    parse_instance,
    read_instance,
)

from support import MUST_LOSE, cli, match, save

MATCH = Path(MUST_LOSE).read_text()
HEAD, SCRIPTS = MATCH[:22], MATCH[22:]
ROUNDS, WINNERS = "3\nRock Scissors\nPaper Paper\nScissors Rock\n", "Player1\nTie\nPlayer2\n"
CODE = "int A[10][10], S[3][20];\nint d[2][3] = {\n{0, 1, 2},\n{1, 0},\n};\nputs(s);\n"
TITLE = "예제 입력 1\n"

FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "repeated and trailing spaces": lambda text: text.replace(" ", "   ").replace("\n", " \n"),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "full-width spaces": lambda text: text.replace(" ", "\u3000"),
    "commas": lambda text: text.replace(" ", ", "),
    "semicolons": lambda text: text.replace(" ", ";"),
    "colours": lambda text: "\x1b[1;32m" + text.replace(" ", "\x1b[0m "),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: (TITLE + text).replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "CP949": lambda text: (TITLE + text.replace(" ", "\u3000")).encode("cp949"),
    "title": lambda text: "Sample Input 1\n\n" + text,
    "comments": lambda text: "# 3 2\n" + text.replace("\n", " # Rock 1\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_read_like_the_clean_file(form):
    assert read_instance(save("m.in", FORMS[form](MATCH))) == parse_instance(MATCH)
    status, out, err = cli("rounds", save("r.in", FORMS[form](ROUNDS)))
    assert (status, out) == (0, WINNERS)
    has_prose = form in ("UTF-16", "CP949", "title", "comments")
    assert err.startswith("rps-cp: r.in: 1 test, on lines ") if has_prose else err == ""


@pytest.mark.parametrize("form", FORMS)
def test_strict_refuses_each_of_them(form):
    for command, text in (("solve", MATCH), ("rounds", ROUNDS)):
        status, out, err = cli(command, "--strict", save("x.in", FORMS[form](text)))
        assert (status, out) == (2, "")
        assert err.startswith("rps-cp: x.in: line ")


@pytest.mark.parametrize(
    "text",
    [" ".join(MATCH.split()), "\n".join(MATCH.split()), HEAD + SCRIPTS.replace(" 3 ", " 3\n")],
)
def test_a_match_may_be_wrapped(text):
    assert parse_instance(text) == parse_instance(MATCH)


@pytest.mark.parametrize(
    "text",
    [
        ROUNDS.upper(),
        "r s\nP p\ns R",
        "바위 가위\n보 보\n가위 바위".encode("cp949"),
        normalize("NFD", "3\n바위 가위\n보 보\n가위 바위"),
    ],
)
def test_rounds_in_other_spellings(text):
    assert cli("rounds", save("r.in", text)) == (0, WINNERS, "")


def test_a_late_mistake_in_many_rounds_has_its_line_and_prints_nothing():
    status, out, err = cli("rounds", save("r.in", "R P\n\n" * 50_000 + "R Q\n"))
    assert (status, out) == (2, "")
    assert "line 100001: unknown word 'Q'" in err


def test_large_instances_have_a_line_for_each_script():
    instance = generate("random", 12)
    text = format_instance(instance)
    assert parse_instance(text) == instance
    with pytest.raises(InputError, match="has 24 hands, expected 23, as in Kyunghee's"):
        parse_instance(text.rstrip() + " 1")
    with pytest.raises(InputError, match="expected 2 lines of at least 23 hands"):
        parse_instance(text.rstrip().rpartition("\n")[0])


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("solve", "", "empty"),
        ("rounds", "# nothing\n", "empty"),
        ("solve", b"\x7fELF\x02\x01\x00\x00", "binary"),
        ("rounds", b"\xff\xfe1\x00\x00\xd8", "binary"),
        ("solve", "3 2\n1 2 2\n", "expected 9 numbers in the matrix, found 3"),
        (
            "solve",
            MATCH[:-1] + " 1\n",
            "line 6: Minho's script has 21 hands, expected 20",
        ),
        ("solve", HEAD + SCRIPTS[:40], "expected 40 hands"),
        (
            "solve",
            HEAD + SCRIPTS[2:-1] + " 1",
            "line 5: Kyunghee's script has 19 hands, expected 20",
        ),
        (
            "solve",
            MATCH.replace("0 2 1\n1", "0 2\n1 1"),
            "line 4: expected 3 numbers in matrix row 3",
        ),
        ("solve", MATCH.replace("3 2", "3 2 1 1", 1), "line 1: expected 2 numbers"),
        ("solve", MATCH[:-2] + "4", "line 6: Minho's script has hand 4 in place 20"),
        (
            "solve",
            MATCH.replace("0 1 0", "2 1 0"),
            "line 3: the matrix contradicts itself: A[1][2] is 2 and A[2][1] is 2",
        ),
        ("solve", MATCH.replace("0 1 0", "0 0 0"), "A[2][2] is 0"),
        ("solve", MATCH.replace("0 1 0", "0 1 x"), "line 3: 'x' is not a whole number"),
        ("solve", "1001 2\nnever read", "line 1: N is 1001, but must be from 1 to 1000"),
        ("solve", "3 501\n", "K is 501"),
        ("solve", "9" * 5000 + " 2\n", "far too large"),
        ("solve", ROUNDS, "use `rps-cp rounds`"),
        ("solve", ROUNDS[2:], "use `rps-cp rounds`"),
        ("rounds", MATCH, "use `rps-cp solve`"),
        ("rounds", "4" + ROUNDS[1:], "line 1: expected 4 rounds, as this line says, but found 3"),
        ("rounds", "2" + ROUNDS[1:], "expected 2 rounds"),
        ("rounds", "Rokc Papr\nRock Rock\n", "line 1: unknown word 'Rokc' (did you mean Rock?)"),
        ("rounds", "Rock Papr\nRock Rock\n", "line 1: unknown word 'Papr'"),
        ("rounds", "2\nLizard Spock\nRock Rock\n", "line 2: unknown word 'Lizard'"),
        ("solve", "3 2\n1 2 2\n" + CODE, "line 2: expected 9 numbers in the matrix"),
        ("solve", HEAD + SCRIPTS[:40] + CODE, "line 5: expected 40 hands"),
        ("solve", "1. 3 2\n2. 1 2 2\n" + CODE, "line 1: '1.' is not a whole number"),
        ("solve", HEAD + "l" + SCRIPTS[1:] + SCRIPTS[:40], "line 5: 'l' is not a whole number"),
        ("solve", HEAD + "1.2.2\n" + SCRIPTS, "line 5: '1.2.2' is not a whole number"),
        ("rounds", "1\nPiedra Papel\n" + CODE, "line 2: unknown word 'Piedra'"),
        ("rounds", "# 1\n# Rock Papr\n" + CODE, "line 2: unknown word 'Papr'"),
        ("rounds", "2\n" + CODE, "line 1: expected 2 rounds"),
        ("rounds", "Player2,Player1\nRock,Paper\n", "line 1: the first column has to be"),
        ("solve", '// mine\n[{"input": "3 2"}]', "line 2: JSON is read only if"),
        ("rounds", "1\nRock\n", "line 2: expected 2 hands, found 1"),
    ],
)
def test_bad_input_gets_one_line_and_no_answer(command, text, message):
    status, out, err = cli(command, save("bad.in", text))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("rps-cp: bad.in: ")
    assert message in err


def test_a_missing_file():
    assert cli("solve", "no.in") == (
        2,
        "",
        "rps-cp: no.in: cannot read it: No such file or directory\n",
    )


def test_strict_accepts_the_judges_form():
    assert cli("solve", "--strict", "-s", "dfs", MUST_LOSE) == (0, "1\n", "")
    assert cli("rounds", "--strict", save("r.in", ROUNDS)) == (0, WINNERS, "")


def test_strict_names_each_breach():
    text = format_instance(match(10, 7, [], [1], [1])).rstrip() + "1"
    err = cli("solve", "--strict", save("m.in", text))[2]
    for breach in ("N is 10", "K is 7", "hands 1 and 2 draw", "hand 11", "no final newline"):
        assert breach in err
    err = cli("rounds", "--strict", save("r.in", "101\n" + "Rock Rock\n" * 99 + "R paper\n"))[2]
    for breach in ("allows 1 to 100", "expected 101 rounds", "writes Rock", "writes Paper"):
        assert breach in err
    assert "no count line" in cli("rounds", "--strict", save("r.in", ROUNDS[2:]))[2]


@st.composite
def mangled(draw):
    data = draw(st.sampled_from([MATCH, ROUNDS])).encode()
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        junk = draw(
            st.binary(max_size=3) | st.text("0123-9 \n\r#,R²보", max_size=4).map(str.encode)
        )
        data = data[:start] + junk + data[start + draw(st.integers(0, 30)) :]
    return data


@settings(max_examples=120)
@given(mangled())
def test_mangled_text_gets_an_answer_or_a_clear_error(data):
    save("x.in", data)
    for command in (["solve", "-s", "matching"], ["rounds"]):
        for strict in ([], ["--strict"]):
            status, out, err = cli(*command, *strict, "x.in")
            if status:
                assert (status, out, err[:14]) == (2, "", "rps-cp: x.in: ")
            else:
                assert re.fullmatch(r"(rps-cp: x.in: \d+ tests?, on .*\n)?", err)


@given(st.text())
def test_any_text_is_read_or_refused(text):
    with suppress(InputError):
        assert set(answer_rounds(text)) <= {"Player1", "Player2", "Tie"}
    with pytest.raises(InputError):
        parse_instance(text[:40])
