"""All that `stress` needs to know about each of the two problems, the match and the rounds."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count, islice
from typing import Any, NamedTuple

from rps_cp.answering.rounds import misstatement
from rps_cp.errors import InputError
from rps_cp.events import Settings
from rps_cp.formats.match import MATCH_READER, format_instance
from rps_cp.formats.rounds import Rounds, RoundsReader, Winners, format_rounds
from rps_cp.game.instance import JUDGE_SCRIPT, Instance
from rps_cp.game.judge import JUDGE_ROUNDS, JUDGE_ROUNDS_MEGABYTES, JUDGE_ROUNDS_SECONDS
from rps_cp.game.rounds import HANDS, WINNER
from rps_cp.lab.families.stable_random import StableRandom
from rps_cp.messages import plural
from rps_cp.process.pool import WorkerPool
from rps_cp.process.watcher import Limits
from rps_cp.result import Verdict
from rps_cp.strategies.catalogue import CERTIFIER, find_strategy
from rps_cp.strategies.run import run
from rps_cp.stress.features import MATCH_FEATURES, ROUNDS_FEATURES, Feature
from rps_cp.stress.inputs import aimed_inputs, extreme_matches, is_largest_match
from rps_cp.stress.neighbours import nearby_match, nearby_rounds
from rps_cp.stress.shrink import simpler_matches, simpler_rounds
from rps_cp.stress.simulator import MOST_HANDS, can_win

Input = Instance | Rounds
OutputLines = tuple[str, ...]
"""The lines of an output."""

_PATIENCE_SECONDS = 60


class Problem(NamedTuple):
    """The rest of `stress` treats both problems alike, and finds their differences here."""

    name: str  # in this module
    words: tuple[str, ...]  # one of which is on each line of an answer
    limits: Limits  # before any allowance for a language
    judge: str  # whose limits those are
    read: Callable[..., Iterable[tuple[str, Any, Any]]]  # a path's tests, with their stated answers
    misstatement: Callable[[str, Any, Any], str]  # how such an answer is wrong, if it is
    text: Callable[[Any], str]
    size: Callable[[Any], str]
    answer: Callable[[Any], OutputLines]
    inputs: Callable[[StableRandom, int], Iterator[Input]]
    extremes: Callable[[StableRandom], Iterator[Input]]  # the smallest, largest and longest inputs
    is_largest: Callable[[Any], bool]
    simpler: Callable[[Any], Iterator[Any]]
    nearby: Callable[[StableRandom, Any], Input]
    features: Sequence[Feature]
    samples: tuple[Input, ...]  # easy, and with different answers
    hint: str  # for a solution to this problem that is taken for one to the other

    def __reduce__(self) -> str:
        """It is the same object in another process."""
        return self.name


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


def _rounds_misstatement(name: str, rounds: Rounds, stated: Winners | None) -> str:
    remark = misstatement(stated, _rounds_answer(rounds))
    return remark and f"{name}: {remark}"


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
    """All nine pairs, the fewest and the most rounds of each pair, and the most mixed rounds."""
    yield tuple(WINNER)
    yield from ((pair,) * length for length in (1, 2, JUDGE_ROUNDS) for pair in WINNER)
    yield _mixed_rounds(random, JUDGE_ROUNDS)


MATCH = Problem(
    name="MATCH",
    words=("0", "1"),
    limits=Limits(seconds=2, megabytes=512),
    judge="Baekjoon 16986",
    read=MATCH_READER.read_path,
    misstatement=_match_misstatement,
    text=format_instance,
    size=_match_size,
    answer=true_answer,
    inputs=aimed_inputs,
    extremes=extreme_matches,
    is_largest=is_largest_match,
    simpler=simpler_matches,
    nearby=nearby_match,
    features=MATCH_FEATURES,
    samples=tuple(Instance([[1, 2], [0, 1]], 1, *[[hand] * JUDGE_SCRIPT] * 2) for hand in (1, 2)),
    hint="seems to solve the match: leave out --rounds",
)
ROUNDS = Problem(
    name="ROUNDS",
    words=("Player1", "Player2", "Tie"),
    limits=Limits(JUDGE_ROUNDS_SECONDS, JUDGE_ROUNDS_MEGABYTES),
    judge="OpenJudge NOI 1.7 04",
    read=RoundsReader({pair: pair for pair in WINNER}).read_path,
    misstatement=_rounds_misstatement,
    text=format_rounds,
    size=lambda rounds: plural(len(rounds), "round"),
    answer=_rounds_answer,
    inputs=_rounds_inputs,
    extremes=_extreme_rounds,
    is_largest=lambda rounds: len(rounds) == JUDGE_ROUNDS,
    simpler=simpler_rounds,
    nearby=nearby_rounds,
    features=ROUNDS_FEATURES,
    samples=((("Rock", "Paper"),), (("Paper", "Paper"),)),
    hint="seems to solve the rounds problem: add --rounds",
)
