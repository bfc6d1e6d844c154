"""The shortest play: it is the shortest, and nothing but a finished search says so."""

import json
import pickle
import random
import signal
import subprocess
from functools import cache
from itertools import combinations, count, islice
from pathlib import Path

import pytest

from rps_cp import (
    Cause,
    InputError,
    Result,
    Verdict,
    format_instance,
    generate,
    read_instance,
    replay,
    shortest_play,
    solve,
)
from rps_cp.answering import shortest as shortest_module
from rps_cp.game.instance import renumbered
from rps_cp.strategies.catalogue import AUTO, built_in_names, find_strategy

from support import (
    COMMAND,
    HARDEST,
    ROOT,
    cli,
    eventually,
    match,
    posix_only,
    program,
    save,
    true_plays,
    tutorial_model,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

FOUR_HANDS = str(ROOT / "examples" / "four-hands.in")


def random_instance(seed, share_of_draws, size=6):
    chance = random.Random(seed)
    pairs = [p for p in combinations(range(1, size + 1), 2) if chance.random() >= share_of_draws]
    beats = [pair[:: chance.choice((1, -1))] for pair in pairs]
    scripts = (chance.choices(range(1, size + 1), k=20) for _ in range(2))
    return match(size, chance.randint(3, 4), beats, *scripts)


@cache
def cases():
    """Instances and their fewest games. Each has plays of several lengths, and most need a loss."""
    chosen = []
    for share_of_draws in (0, 0.4):
        instances = (random_instance(seed, share_of_draws) for seed in count())
        lengths = ((each, set(map(len, true_plays(each)))) for each in instances)
        varied = ((each, min(own)) for each, own in lengths if len(own) > 1)
        chosen += islice(((each, n) for each, n in varied if n > each.wins_needed), 3)
        chosen.append(next(varied))
    return chosen


def with_idle_hands(instance):
    """The same match above the judge's N. The further hands draw with everything."""
    more = 10 - instance.hand_count
    return instance.changed(
        matrix=[[*row] + [1] * more for row in instance.matrix] + [[1] * 10] * more
    )


def changed_tutorial_model(first_line):
    path = Path(tutorial_model())
    start = "    grid, model ="
    return "./" + save(path, path.read_text().replace(start, f"    {first_line}\n{start}"))


@pytest.mark.parametrize("name", [*built_in_names(), AUTO, "matching:patience=0", "tutorial"])
def test_every_strategy_finds_as_few_games_as_listing_all_plays_does(name):
    label = tutorial_model() if name == "tutorial" else name
    if missing := find_strategy(label).describe().missing:
        pytest.skip(missing)
    for index, (instance, fewest) in enumerate(cases()):
        found = shortest_play(instance, label, seed=index % 2)
        assert (len(found.hands), found.lower_bound, found.proved_shortest) == (
            fewest,
            fewest,
            True,
        )
        assert replay(instance, found.hands).won


def test_the_bound_survives_pickling_and_renumbering():
    instance, _ = cases()[0]
    limited = instance.changed(turn_bound=3)
    copies = pickle.loads(pickle.dumps(limited)), renumbered(limited, instance.hands)
    assert [(each.most_turns, each == limited) for each in copies] == [(3, True)] * 2
    assert len({instance, limited, instance.changed(turn_bound=4), *copies}) == 3
    assert format_instance(limited) == format_instance(instance)


def test_the_command_prints_the_play_after_the_answer():
    expected = "1\nshortest play (3 won, 1 lost): 3 2 1 4\n"
    assert cli("solve", FOUR_HANDS, "--shortest") == (0, expected, "")
    arguments = "--shortest", "-s", "matching"
    assert cli("solve", HARDEST, *arguments, "--check", "--proof", "no.json") == (0, "0\n", "")
    assert cli("verify", HARDEST, "no.json")[0] == 0
    status, out, _ = cli("solve", FOUR_HANDS, *arguments, "--explain", "--time-limit", 600)
    assert (status, out.startswith(expected), "takes the match" in out) == (0, True, True)
    data = json.loads(cli("solve", FOUR_HANDS, *arguments, "--json", "--check")[1])
    assert (data["proved_shortest"], data["lower_bound"], data["confirmed_by"]) == (True, 4, "dfs")


@pytest.mark.parametrize(
    ("error", "cause", "status"), [("TimeoutError", Cause.TIME, 3), ("KeyError", Cause.CRASH, 4)]
)
def test_a_limit_or_a_failure_leaves_the_best_play_unproved(error, cause, status):
    mine = changed_tutorial_model(f"if instance.most_turns < 4: raise {error}")
    arguments = "solve", FOUR_HANDS, "--shortest", "--check", "-s", mine
    ended, out, err = cli(*arguments)
    assert (ended, out) == (
        status,
        "1\nbest play so far, not proved shortest (3 won, 1 lost): 3 2 1 4\n",
    )
    assert f"at most 3 games, {mine}: {cause}" in err
    data = json.loads(cli(*arguments, "--json")[1])
    assert (data["proved_shortest"], data["lower_bound"], data["check"]) == (False, 3, "unchecked")


def test_the_time_limit_is_for_all_runs_together(monkeypatch):
    limits, real_run = [], shortest_module.run

    def run_of_ten_seconds(instance, strategy, settings, pool):
        limits.append(settings.time_limit)
        (result,) = real_run(instance, strategy, settings._replace(time_limit=None))
        yield result._replace(build_seconds=4, solve_seconds=6)

    monkeypatch.setattr(shortest_module, "run", run_of_ten_seconds)
    found = shortest_play(cases()[0][0], "dfs", 100)
    assert len(limits) > 1
    assert limits == [100, 90, 80][: len(limits)]
    assert (found.result.verdict, found.result.seconds) == (Verdict.YES, 10 * len(limits))


def test_what_cannot_respect_the_bound_is_refused():
    ignoring = changed_tutorial_model("instance = instance.changed(turn_bound=None)")
    status, out, err = cli("solve", FOUR_HANDS, "--shortest", "-s", ignoring)
    assert (status, out, "gave 4 games where instance.most_turns was 3" in err) == (2, "1\n", True)
    for arguments, message in [
        (["-s", program("print(1)")], "no place for a bound"),
        (["-s", ROOT / "models" / "unrolled.mzn"], "no place for a bound"),
        (["--all"], "do not go together"),
    ]:
        status, out, err = cli("solve", FOUR_HANDS, "--shortest", *arguments)
        assert (status, out, message in err) == (2, "", True)
    with pytest.raises(InputError):
        shortest_play(FOUR_HANDS)


@pytest.mark.parametrize("is_large", [False, True])
def test_the_check_finds_the_shorter_play_that_a_model_misses(is_large):
    instance, fewest = cases()[0]
    file = save("a.in", with_idle_hands(instance) if is_large else instance)
    status, _, err = cli("solve", file, "--shortest", "--check", "-s", "matching")
    assert (status, "second solver, which finds no shorter play" in err) == (0, is_large)

    path = Path(tutorial_model())
    too_tight = f"    model.add(sum(moves.values()) > {fewest})\n    def plays"
    mine = "./" + save(path, path.read_text().replace("    def plays", too_tight))
    arguments = "solve", file, "--shortest", "--check", "-s", mine
    status, out, err = cli(*arguments)
    assert (status, out, "finds no play of fewer than" in err) == (1, "1\n", True)
    assert json.loads(cli(*arguments, "--json")[1])["proved_shortest"] is False


def test_an_option_that_may_drop_plays_is_off():
    instance, fewest = cases()[0]
    source = Path(tutorial_model()).read_text().replace("redundant=True", "symmetry=True")
    drops = f"symmetry:\n        model.add(sum(moves.values()) > {fewest})"
    mine = save("mine.py", source.replace("if redundant:", f"if {drops}"))
    assert len(solve(instance, mine).hands) > fewest
    assert len(shortest_play(instance, mine).hands) == fewest


@posix_only
@pytest.mark.parametrize("as_json", [False, True])
def test_the_1_comes_at_once_and_ctrl_c_keeps_the_best_play(as_json):
    """The bounded run is deaf to signals, as a compiled search may be."""
    stall = "import signal, time; signal.signal(2, signal.SIG_IGN); open('stalled', 'w')"
    mine = changed_tutorial_model(f"if instance.most_turns < 4: {stall}; time.sleep(600)")
    arguments = ["solve", FOUR_HANDS, "--shortest", "-s", mine, *["--json"] * as_json]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *arguments], **pipes) as command:
        assert as_json or command.stdout.readline() == "1\n"
        eventually(Path("stalled").exists)
        command.send_signal(signal.SIGINT)
        out, err = command.stdout.read(), command.stderr.read()
    assert (command.returncode, err) == (-signal.SIGINT, "")
    if as_json:
        assert (json.loads(out)["hands"], json.loads(out)["lower_bound"]) == ([3, 2, 1, 4], 3)
    else:
        assert out == "best play so far, not proved shortest (3 won, 1 lost): 3 2 1 4\n"


def test_ctrl_c_in_python_leaves_a_note_of_the_best_play():
    mine = changed_tutorial_model("if instance.most_turns < 4: raise KeyboardInterrupt")
    with pytest.raises(KeyboardInterrupt) as raised:
        shortest_play(read_instance(FOUR_HANDS), mine)
    assert raised.value.__notes__ == ["the best play so far is (3, 2, 1, 4)"]


def test_a_check_that_runs_out_of_time_does_not_confirm_the_shortest_play(monkeypatch):
    def run_out_of_time(instance, strategy, *_):
        yield Result(strategy.label, cause=Cause.TIME, detail="not finished")

    monkeypatch.setattr("rps_cp.answering.cross_check.run", run_out_of_time)
    instance, _ = cases()[0]
    for file in (save("small.in", instance), save("large.in", with_idle_hands(instance))):
        status, out, err = cli("solve", file, "--shortest", "--check", "-s", "matching", "--json")
        shown = json.loads(out)
        assert (status, shown["check"], shown["confirmed_by"]) == (3, "unchecked", None)
        assert "unchecked that none is shorter" in err


@pytest.mark.parametrize("fewest_losses", range(10))
def test_the_bisection_passes_over_no_length(fewest_losses, monkeypatch):
    """This strategy always gives the longest play that the bound allows, up to nine losses."""

    def longest_allowed(instance, strategy, *_):
        if instance.most_turns < 10 + fewest_losses:
            yield Result("longest", Verdict.NO)
        else:
            yield Result("longest", Verdict.YES, (0,) * instance.most_turns)

    monkeypatch.setattr(shortest_module, "run", longest_allowed)
    found = shortest_play(generate("random", 10, 19), "dfs")
    assert (len(found.hands), found.lower_bound) == (10 + fewest_losses, 10 + fewest_losses)
