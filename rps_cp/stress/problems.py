"""All that `stress` needs to know about each of the two problems, the match and the rounds."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, count, islice
from typing import Any, NamedTuple

from rps_cp.errors import InputError
from rps_cp.events import Settings
from rps_cp.files.reading import OnBadFile
from rps_cp.formats.inputs import read_inputs
from rps_cp.formats.lines import Warn
from rps_cp.formats.match import format_instance
from rps_cp.formats.rounds import Rounds, Winners, format_rounds
from rps_cp.formats.rounds_inputs import misstatement, read_judge_rounds
from rps_cp.game.instance import JUDGE_SCRIPT, Instance
from rps_cp.game.judge import JUDGE_ROUNDS, JUDGE_ROUNDS_MEGABYTES, JUDGE_ROUNDS_SECONDS
from rps_cp.game.rounds import HANDS, WINNER
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.process.command import CommandLimits
from rps_cp.process.pool import WorkerPool
from rps_cp.result import Verdict
from rps_cp.strategies.catalogue import CERTIFIER, find_strategy
from rps_cp.strategies.run import run
from rps_cp.stress.features import MATCH_FEATURES, ROUNDS_FEATURES, Feature
from rps_cp.stress.inputs import aimed_inputs, extreme_matches
from rps_cp.stress.neighbours import nearby_match, nearby_rounds
from rps_cp.stress.shrink import simpler_matches, simpler_rounds
from rps_cp.stress.simulator import MOST_HANDS, can_win

Input = Instance | Rounds
OutputLines = tuple[str, ...]
"""The lines of an output."""

_PATIENCE_SECONDS = 60


class FileTest(NamedTuple):
    """A test from a user's file. `misstatement()` says how its stated answer is wrong, if it is.

    That is a function, because the true answer of a large match may take long to find.
    """

    name: str
    given: Input
    misstatement: Callable[[], str]


class Problem(NamedTuple):
    """The rest of `stress` treats both problems alike, and finds their differences here."""

    name: str  # in this module
    words: tuple[str, ...]  # one of which is on each line of an answer
    limits: CommandLimits  # before any allowance for a language
    judge: str  # whose limits those are
    read: Callable[[str, Warn, OnBadFile], list[FileTest]]  # the tests under a path
    text: Callable[[Any], str]
    size: Callable[[Any], str]
    answer: Callable[[Any], OutputLines]
    inputs: Callable[[StableRandom, int], Iterator[Input]]
    extremes: Callable[[StableRandom], Iterator[Input]]  # the largest and the longest inputs
    simpler: Callable[[Any], Iterator[Any]]
    nearby: Callable[[StableRandom, Any], Input]
    features: Sequence[Feature]
    has_features: Callable[[Any], bool]  # whether an input is small enough to work them out
    samples: tuple[Input, ...]  # easy, and with different answers
    hint: str  # for a solution to this problem that is taken for one to the other

    def __reduce__(self) -> str:
        """It is the same object in another process."""
        return self.name


def _read_matches(path: str, warn: Warn, on_bad_file: OnBadFile) -> list[FileTest]:
    return [
        FileTest(name, instance, partial(_match_misstatement, name, instance, stated))
        for name, instance, stated in read_inputs(path, warn=warn, on_bad_file=on_bad_file)
    ]


def _match_misstatement(name: str, instance: Instance, stated: Verdict | None) -> str:
    if stated is None or (stated.digit,) == (true := true_answer(instance)):
        return ""
    return f"{name} states {stated.digit}, but the true answer is {true[0]}"


def _match_size(instance: Instance) -> str:
    return f"N={instance.hand_count}, K={instance.wins_needed}"


@lru_cache(maxsize=8)
def true_answer(instance: Instance, pool: WorkerPool | None = None) -> OutputLines:
    """Return the simulator's answer or, above its size, that of a replayed play or a certificate.

    A `pool` saves starting a worker for each large instance.
    """
    if instance.hand_count <= MOST_HANDS:
        return (str(int(can_win(instance))),)
    from rps_cp.proofs.api import verify

    settings = Settings(_PATIENCE_SECONDS, proof=True)
    (result,) = run(instance, find_strategy(CERTIFIER), settings, pool)
    fault = result.why_unknown if result.verdict is Verdict.UNKNOWN else None
    if result.verdict is Verdict.NO:
        fault = verify(instance, json.loads(result.proof or "{}")).fault
    if fault:
        raise InputError(f"no true answer for {_match_size(instance)}: {fault}")
    return (result.verdict.digit,)


def _read_rounds(path: str, warn: Warn, on_bad_file: OnBadFile) -> list[FileTest]:
    return [
        FileTest(name, rounds, partial(_rounds_misstatement, name, rounds, stated))
        for name, rounds, stated in read_judge_rounds(path, warn, on_bad_file)
    ]


def _rounds_misstatement(name: str, rounds: Rounds, stated: Winners | None) -> str:
    remark = misstatement(stated, _rounds_answer(rounds))
    return remark and f"{name}: {remark}"


def _rounds_size(rounds: Rounds) -> str:
    return f"{len(rounds)} round{'s' * (len(rounds) > 1)}"


def _rounds_answer(rounds: Rounds) -> OutputLines:
    return tuple(WINNER[pair] for pair in rounds)


def _rounds_inputs(random: StableRandom, total: int) -> Iterator[Rounds]:
    """Each pair alone, all nine together, the most rounds, and then any."""
    pairs, most = tuple(WINNER), _mixed_rounds(random, JUDGE_ROUNDS)
    # Among these three, each round has each answer, so that a slip in one round cannot hide.
    longest = (tuple((first, second) for first, _ in most) for second in HANDS)
    others = (_mixed_rounds(random, random.pick(range(2, JUDGE_ROUNDS + 1))) for _ in count())
    return islice(chain(zip(pairs), [pairs], longest, others), total)


def _mixed_rounds(random: StableRandom, length: int) -> Rounds:
    pairs = tuple(WINNER)
    return tuple(pairs[random.pick(range(len(pairs)))] for _ in range(length))


def _extreme_rounds(random: StableRandom) -> Iterator[Rounds]:
    """All nine pairs, and the most rounds: of each pair, for the longest texts, and mixed."""
    yield tuple(WINNER)
    yield from ((pair,) * JUDGE_ROUNDS for pair in WINNER)
    yield _mixed_rounds(random, JUDGE_ROUNDS)


MATCH = Problem(
    name="MATCH",
    words=("0", "1"),
    limits=CommandLimits(seconds=2, megabytes=512),
    judge="Baekjoon 16986",
    read=_read_matches,
    text=format_instance,
    size=_match_size,
    answer=true_answer,
    inputs=aimed_inputs,
    extremes=extreme_matches,
    simpler=simpler_matches,
    nearby=nearby_match,
    features=MATCH_FEATURES,
    has_features=lambda instance: instance.hand_count <= MOST_HANDS,
    samples=tuple(Instance([[1, 2], [0, 1]], 1, *[[hand] * JUDGE_SCRIPT] * 2) for hand in (1, 2)),
    hint="seems to solve the match: leave out --rounds",
)
ROUNDS = Problem(
    name="ROUNDS",
    words=("Player1", "Player2", "Tie"),
    limits=CommandLimits(JUDGE_ROUNDS_SECONDS, JUDGE_ROUNDS_MEGABYTES),
    judge="OpenJudge NOI 1.7 04",
    read=_read_rounds,
    text=format_rounds,
    size=_rounds_size,
    answer=_rounds_answer,
    inputs=_rounds_inputs,
    extremes=_extreme_rounds,
    simpler=simpler_rounds,
    nearby=nearby_rounds,
    features=ROUNDS_FEATURES,
    has_features=lambda _: True,
    samples=((("Rock", "Paper"),), (("Paper", "Paper"),)),
    hint="seems to solve the rounds problem: add --rounds",
)
