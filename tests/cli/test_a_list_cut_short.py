"""`--all` exits 0 only if it has printed every play."""

import json

import pytest

from rps_cp import all_plays, read_instance

from support import MUST_LOSE, cli, match, save

pytestmark = pytest.mark.usefixtures("warm_workers")

# Any twelve of nineteen hands win, in any order.
COUNTLESS = match(20, 12, [(hand, 20) for hand in range(1, 20)], [20] * 24, [20] * 24)


@pytest.mark.parametrize("strategy", ["matching", "unrolled", "csp"])
def test_all_exits_3_at_its_time_limit(strategy):
    """The limit grows until a play fits in it, so that a busy machine cannot fail this."""
    path = save("x.in", COUNTLESS)
    for limit in (0.3, 1, 4, 30):
        status, out, err = cli("solve", path, "-s", strategy, "--all", "--time-limit", limit)
        assert (status, "time" in err) == (3, True)
        if out:
            return
    pytest.fail("no play was listed")


def one_play_and_then(line):
    source = f"""import os
from rps_cp.engines.base import Engine, Exhausted, Found
class Mine(Engine):
    def solve(self, options, settings):
        yield Found([2, 1, 3])
        {line}
def build(instance):
    return Mine()
"""
    return "./" + save("mine.py", source)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("raise TimeoutError", 3, "time"),
        ("raise MemoryError", 3, "memory"),
        ("raise RuntimeError", 4, "crash"),
        ("return", 4, "crash"),
        ("yield from [Found([1]), Found([2, 3, 1]), Exhausted()]", 4, "wrong play"),
    ],
)
def test_a_list_that_ends_early_says_so_in_every_form(line, status, cause):
    mine = one_play_and_then(line)
    assert cli("solve", MUST_LOSE, "-s", mine, "--all")[:2] == (status, "2 1 3\n")
    actual, out, _ = cli("solve", MUST_LOSE, "-s", mine, "--all", "--json")
    lines = [(each["verdict"], each["cause"]) for each in map(json.loads, out.splitlines())]
    assert (actual, lines) == (status, [("yes", None), ("unknown", cause)])
    with pytest.raises(RuntimeError, match="incomplete"):
        list(all_plays(read_instance(MUST_LOSE), mine))


def test_a_process_that_exits_0_in_the_middle_of_a_list_has_failed():
    mine = one_play_and_then("os._exit(0)")
    assert cli("solve", MUST_LOSE, "-s", mine, "--all", "--time-limit", 60)[:2] == (4, "2 1 3\n")
