"""`tune`. Its runs are real, but each is billed a time that the test sets, so no clock matters."""

import json
import signal
import subprocess
from functools import partial
from pathlib import Path
from random import Random
from typing import Literal

import pytest

import rps_cp
from rps_cp import Cause, InputError, Result, generate
from rps_cp.engines.base import Engine, Exhausted, Found
from rps_cp.lab.bench.instances import read_instances
from rps_cp.lab.bench.machine import LocalMachine
from rps_cp.lab.tuning.procedure import split_in_halves
from rps_cp.lab.tuning.space import space_of
from rps_cp.process.pool import WorkerPool
from rps_cp.search import dfs
from rps_cp.strategies.catalogue import find_strategy
from rps_cp.strategies.run import run

from support import COMMAND, cli, eventually, is_yes, posix_only, program, save

pytestmark = pytest.mark.usefixtures("warm_workers")

MODEL = """from typing import Literal
from rps_cp.engines.base import Engine, Exhausted, Found
from rps_cp.search import dfs

class Mine(Engine):
    def __init__(self, play):
        self.play = play
    def solve(self, options, settings):
        yield Found(self.play) if self.play else Exhausted()

def build(instance, *, fast=False, idle=False, form: Literal["a", "b", "c"] = "a", window=4,
          risk: str = "none"):
    if risk == "crash":
        1 / 0
    if risk == "bad play":
        return Mine([1])
    return Mine(None if risk == "tight" else next(dfs.plays(instance), None))
"""
TUNE = "tune", "sweep", "-s", "./mine.py"
INSTANCES = [generate("keys", 3, seed=seed) for seed in range(16)]


@pytest.fixture(autouse=True)
def _files():
    save("mine.py", MODEL)
    for seed, instance in enumerate(INSTANCES):
        save(f"sweep/keys-k3-n6-s{seed}.in", instance)


@pytest.fixture
def bill(monkeypatch):
    """Set the seconds of a run as a function of its options and its file. Return the runs' log."""

    def install(seconds_of):
        log = []

        def billed_run(_, task):
            strategy, limit = task.strategy, task.limits.time_limit
            instance = rps_cp.parse_instance(task.instance.text)
            if strategy.label == "auto":
                return rps_cp.solve(instance, "dfs")._replace(strategy="auto", cpu_seconds=0.0)
            seconds = seconds_of(strategy.given_options, task.instance.info.instance)
            log.append((strategy.label, task.instance.info.instance, min(seconds, limit)))
            if seconds > limit:
                return Result(strategy.label, cause=Cause.TIME, cpu_seconds=limit)
            (result,) = run(instance, strategy, rps_cp.events.Settings())
            return result._replace(cpu_seconds=seconds)

        monkeypatch.setattr(LocalMachine, "_run", billed_run)
        monkeypatch.setattr("rps_cp.lab.tuning.search._processor_seconds", lambda: 0)
        return log

    return install


def with_gains(options, _):
    return (0.5 if options.get("fast") == "on" else 1) * {"b": 0.5, "c": 8}.get(
        options.get("form"), 1
    )


def halves(seed=0):
    instances = read_instances(["sweep"], pytest.fail)
    return [
        {each.info.instance for each in half} for half in split_in_halves(instances, Random(seed))
    ]


def values_of(label):
    with WorkerPool() as pool:
        space = space_of(find_strategy(label), pool)
    return space.start.label, space.values


@pytest.mark.parametrize("flags", [(), ("--jobs", 2, "--seed", 7)])
def test_it_prints_only_the_changes_that_matter_and_stores_the_test(bill, flags):
    bill(with_gains)
    status, out, err = cli("tune", "sweep", "-s", "./mine.py", "-o", "r.jsonl", *flags)
    assert (status, out) == (0, "./mine.py:fast=on,form=b\n")
    assert "is 0.250 (95% interval 0.250 to 0.250, p 0.008)" in err
    assert "no gain" not in err
    assert cli("solve", "sweep", "-s", out.strip())[0] == 0
    runs = rps_cp.read_results("r.jsonl")
    assert runs.groupby("strategy").solved.sum().to_dict() == {"./mine.py": 8, out.strip(): 8}


def test_only_the_start_and_the_winner_see_the_instances_that_are_kept_back(bill):
    log = bill(with_gains)
    cli("tune", "sweep", "-s", "./mine.py")
    training, kept_back = halves()
    assert {instance for _, instance, _ in log[:-16]} == training
    assert {instance for _, instance, _ in log[-16:]} == kept_back
    assert not training & kept_back
    assert halves(seed=1) != halves()


def test_each_half_has_every_size_and_no_copy_of_the_other():
    for seed in range(2):
        save(f"sweep/keys-k4-n8-s{seed}.in", generate("keys", 4, seed=seed))
    save("sweep/copy.in", INSTANCES[0])
    for half in halves():
        assert len(half) == 9
        assert sum("-k4-" in name for name in half) == 1


def test_it_names_the_values_that_the_budget_did_not_reach(bill):
    bill(lambda *_: 1)
    assert "never tried: fast=on idle=on form=b form=c" in cli(*TUNE, "--budget", 1)[2]
    assert "never tried" not in cli(*TUNE, "--budget", 9999)[2]


def test_a_hopeless_setting_is_cut_off_in_its_first_run(bill):
    log = bill(with_gains)
    cli("tune", "sweep", "-s", "./mine.py:fast=off,idle=off,form=a|c")
    (seconds,) = (seconds for label, _, seconds in log if "form=c" in label)
    assert seconds == pytest.approx(2 / 1.1, abs=0.02)


@pytest.mark.parametrize("budget", [3, 30, 200])
def test_it_keeps_to_its_budget_in_a_space_that_is_too_large_to_list(bill, budget):
    log = bill(lambda options, _: 1)
    many = "|".join(map(str, range(5000)))
    status, out, _ = cli("tune", "sweep", "-s", f"./mine.py:window={many}", "--budget", budget)
    assert (status, out) == (0, "./mine.py\n")
    assert budget <= sum(seconds for *_, seconds in log[:-8]) < budget + 1  # one run more


@pytest.mark.parametrize(("later", "label"), [(1.5, "./mine.py"), (0.5, "./mine.py:fast=on")])
def test_a_gain_that_does_not_carry_over_is_not_claimed(bill, later, label):
    _, kept_back = halves()
    slow = sorted(kept_back)[:2]

    def seconds(options, instance):
        if options.get("fast") != "on":
            return 1
        return 3 if instance in slow else later if instance in kept_back else 0.5

    bill(seconds)
    status, out, err = cli("tune", "sweep", "-s", "./mine.py")
    assert (status, out) == (0, f"{label}\n")
    assert "no gain was shown" in err


@pytest.mark.parametrize("risk", ["tight", "bad play"])
def test_a_wrong_setting_never_wins_however_fast_it_is(bill, risk):
    bill(lambda options, name: 0.01 if options.get("risk") == risk else with_gains(options, name))
    status, out, err = cli("tune", "sweep", "-s", f"./mine.py:risk=none|{risk}", "--budget", 999)
    assert (status, out) == (1, "./mine.py:fast=on,form=b\n")
    assert f"dropped as wrong, all with risk={risk}:" in err
    assert f"risk={risk}: sweep/keys-k3-n6-s" in err


def test_a_winner_that_is_only_wrong_on_the_instances_kept_back_is_dropped_too(bill, monkeypatch):
    instances = read_instances(["sweep"], pytest.fail)
    parts = [
        [each for each in instances if is_yes(rps_cp.parse_instance(each.text)) == answer]
        for answer in (False, True)
    ]
    monkeypatch.setattr("rps_cp.lab.tuning.procedure.split_in_halves", lambda *_: parts)
    bill(lambda options, _: 0.01 if options.get("risk") == "tight" else 1)
    status, out, err = cli("tune", "sweep", "-s", "./mine.py:risk=none|tight")
    assert (status, out) == (1, "./mine.py\n")
    assert "./mine.py:risk=tight: sweep/" in err


@pytest.mark.parametrize(("values", "printed"), [("tight|safe", "risk=safe\n"), ("tight", "")])
def test_a_wrong_start_is_replaced_by_any_right_setting_or_by_none(bill, values, printed):
    bill(lambda options, _: 0.01 if options["risk"] == "tight" else 1)
    status, out, err = cli("tune", "sweep", "-s", f"./mine.py:risk={values}")
    assert (status, out.removeprefix("./mine.py:")) == (1, printed)
    assert "answers 0, but" in err
    assert err.index("the starting setting is wrong, and") < err.index("tried ")


def test_settings_that_crash_or_are_refused_are_counted(bill):
    bill(lambda options, _: 0.01 if options.get("risk") == "crash" else 1)
    label = "./mine.py:fast=on,idle=on,form=a,window=4|wide,risk=none|crash"
    status, out, err = cli("tune", "sweep", "-s", label)
    assert (status, out) == (0, "./mine.py:fast=on,idle=on,form=a\n")
    assert "3 settings dropped as crashed or refused" in err
    assert "window cannot be 'wide'" in err
    assert "ZeroDivisionError" in err


@pytest.mark.parametrize(("label", "status"), [("./mine.py", 3), ("./mine.py:risk=crash", 4)])
def test_it_is_no_success_if_nothing_is_solved(bill, label, status):
    bill(lambda options, _: 1 if "risk" in options else 99)
    assert cli("tune", "sweep", "-s", label)[0] == status


def test_changes_that_only_help_together_are_found_in_the_engines_preset(bill):
    together = {"presolve": "off", "probing": "0", "inprocessing": "off", "symmetry_level": "0"}
    bill(lambda options, _: 0.5 if together.items() <= options.items() else 1)
    out = cli("tune", "sweep", "-s", "flow:preset=stock", "--budget", 20)[1]
    assert out == "flow:preset=stock,presolve=off,probing=0,inprocessing=off,symmetry_level=0\n"


def test_what_it_varies_follows_from_the_signature_and_the_label():
    assert values_of("./mine.py:idle=on,window=0|4|7,risk=a|b") == (
        "./mine.py:idle=on,risk=a",
        {
            "fast": ["off", "on"],
            "form": ["a", "b", "c"],
            "window": ["4", "0", "7"],
            "risk": ["a", "b"],
        },
    )


def test_an_engine_adds_its_short_list_from_the_models_own_defaults():
    _, values = values_of("flow:linearization_level=0,variable_activity_decay=0.9|0.80")
    assert values["presolve"] == ["off", "on"]
    assert values["variable_activity_decay"] == ["0.8", "0.9"]
    assert not {"lp", "workers", "preset", "without"} & values.keys()
    assert "cadical195" in values_of("places")[1]["solver"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sweep/keys-k3-n6-s0.in", "-s", "dfs"], "`rps-cp gen keys -k 3 -n 6 --count"),
        (["sweep", "-s", "dfs:memo=on"], "nothing to vary"),
        (["sweep", "-s", "./mine.py:windo=1|2"], "did you mean window"),
        (["sweep", "-s", "dfs", "-o", "mine.py"], "--force"),
        (["sweep", "-s", "dfs", "--budget", "0"], "--budget"),
    ],
)
def test_bad_usage_is_refused_before_any_run(bill, arguments, message):
    log = bill(with_gains)
    status, out, err = cli("tune", *arguments)
    assert (status, out, log) == (2, "", [])
    assert message in err


def test_a_program_has_no_options():
    with pytest.raises(InputError, match="no options to tune"):
        rps_cp.tune("sweep", program("print(0)"))


def test_a_function_is_tuned_from_python(bill):
    class Mine(Engine):
        def solve(self, options, settings):
            yield Found(self.play) if self.play else Exhausted()

    def build(instance, *, fast=False, form: Literal["a", "b", "c"] = "a", window=4):
        engine = Mine()
        engine.play = next(dfs.plays(instance), None)
        return engine

    bill(lambda options, name: with_gains(options, name) / (1 + (options.get("window") == "7")))
    tuning = rps_cp.tune(INSTANCES, partial(build, window="4|7"), budget=999)
    assert tuning.label == "build:fast=on,form=b,window=7"
    assert tuning.options == {"fast": True, "form": "b", "window": 7}
    assert tuning.ratio.value == pytest.approx(1 / 8)
    assert tuning.has_gain


def test_real_runs_of_a_real_engine_give_a_label_that_solve_takes():
    status, out, _ = cli(
        "tune", "sweep", "-s", "flow", "--budget", 1, "--time-limit", 60, "-o", "r"
    )
    assert status == 0
    assert cli("solve", "sweep", "-s", out.strip())[0] == 0
    assert all(
        json.loads(line)["verdict"] != "unknown" for line in Path("r").read_text().splitlines()
    )


@posix_only
def test_ctrl_c_prints_the_best_so_far_as_untested():
    waits = (
        '    if instance.hand_count == 6:\n        open("began", "w")\n        time.sleep(999)\n'
    )
    save("mine.py", "import time\n" + MODEL.replace("    if risk", waits + "    if risk", 1))
    command = [*COMMAND, "tune", "sweep", "-s", "./mine.py", "--time-limit", "999"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as tune:
        eventually(Path("began").exists)
        tune.send_signal(signal.SIGINT)
        out, err = tune.communicate()
    assert (tune.returncode, out) == (-signal.SIGINT, "./mine.py\n")
    assert "untested" in err
    assert "Traceback" not in err
