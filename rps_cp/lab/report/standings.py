"""Score the records as a solver competition would."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import NamedTuple

from rps_cp.errors import InputError
from rps_cp.lab.report.competitors import competitor_names, conditions_of
from rps_cp.lab.report.metrics import Metric, advice_on_counter, metric_named
from rps_cp.lab.report.selection import configurations_meant, selected
from rps_cp.lab.report.starvation import starvation_warning
from rps_cp.lab.results.audit import audit
from rps_cp.lab.results.grouping import grouped
from rps_cp.lab.results.records import Record, Skip, duplicates_warning
from rps_cp.messages import Warn
from rps_cp.result import Cause

VIRTUAL_BEST = "virtual best"
PENALTY = 2  # PAR-2: an unsolved run counts as twice its limit


class Run(NamedTuple):
    """A record with its competitor, and with the fault that the audit has found in it, if any.

    A run that `--give-up` skipped has a `skip`, and its record has neither an answer nor times.
    An answer that `is_unconfirmed` does not score.
    """

    record: Record
    competitor: str
    fault: str
    skip: Skip | None = None
    is_unconfirmed: bool = False
    metric: Metric = Metric()

    @property
    def outcome(self) -> str:
        """One of yes, no, time-out, other limit, failure, wrong, unconfirmed and skipped."""
        result = self.record.result
        if self.fault:
            return "wrong"
        if self.is_unconfirmed:
            return "unconfirmed"
        if self.skip:
            return "skipped"
        if not result.cause:
            return str(result.verdict)
        if result.cause.is_limit:
            return "time-out" if result.cause is Cause.TIME else "other limit"
        return "failure"

    @property
    def family(self) -> str:
        """The family of its instance, as a row or a panel is named."""
        return self.record.info.family or "other files"

    @property
    def solved(self) -> bool:
        return self.outcome in ("yes", "no")

    @property
    def par2(self) -> float:
        if not self.solved:
            return float(PENALTY * self.metric.limit(self.record))
        return float(self.metric.of(self.record) or 0)


class Entry(NamedTuple):
    """A competitor on one instance: its median run over the repeats, and the extremes of PAR-2."""

    median: Run
    best: float
    worst: float


class Standings(NamedTuple):
    """The scores of a benchmark.

    Attributes:
        runs: Every run that counts.
        entries: By competitor, the winner first and the virtual best last, and then by instance.
        warnings: What a reader should know about how the runs were grouped and measured.
        doubts: Those of the warnings that concern the scores of single runs.
        metric: What the runs are scored by.
        conditions: The limits, the machine and the versions of the libraries, in words.
        labels: The names that the user has given to some competitors.
    """

    runs: list[Run]
    entries: dict[str, dict[tuple[str, str], Entry]]
    warnings: list[str]
    doubts: list[str]
    metric: Metric
    conditions: Mapping[str, Sequence[str]]
    labels: Mapping[str, str] = {}

    @property
    def competitors(self) -> list[str]:
        return [name for name in self.entries if name != VIRTUAL_BEST]

    @property
    def faults(self) -> list[str]:
        return [
            f"{run.record.info.instance}: {run.competitor}: {run.fault}"
            for run in self.runs
            if run.fault
        ]

    @property
    def key_to_names(self) -> list[str]:
        """A line for each name that the user has given, which says what it stands for."""
        return [f"{name} stands for {own}" for own, name in self.labels.items() if name != own]

    def label(self, competitor: str) -> str:
        """Return what every table and figure calls this competitor."""
        return self.labels.get(competitor, competitor)

    def medians(self, competitor: str) -> list[Run]:
        """Return, for each instance, the run of this competitor that counts."""
        return [entry.median for entry in self.entries[competitor].values()]

    def pairs(self, first: str, second: str) -> list[tuple[Run, Run]]:
        """Return the two competitors' runs on each instance that both have run."""
        ones, others = self.entries[first], self.entries[second]
        return [(ones[key].median, others[key].median) for key in ones if key in others]

    def competitor(self, pattern: str) -> str:
        """Return the one competitor that a name or a pattern means."""
        named = [competitor for competitor, name in self.labels.items() if name == pattern]
        return (named or self.meant_by(pattern, [run.record for run in self.runs]))[0]

    def meant_by(self, pattern: str, records: Sequence[Record]) -> list[str]:
        """Look a strategy up among these records. Return its competitor, or none if it has none."""
        if pattern in self.entries:
            return [pattern]
        wanted = configurations_meant(records, [pattern])
        meant = (run.competitor for run in self.runs if run.record.configuration in wanted)
        if len(names := list(dict.fromkeys(meant))) > 1:
            raise InputError(f"{pattern!r} could mean {' or '.join(names)}; name one")
        return names


def standings(
    records: Sequence[Record],
    strategies: Sequence[str] = (),
    families: Sequence[str] = (),
    wins: Sequence[int] = (),
    metric_name: str = "",
    trust_unconfirmed: bool = False,
) -> Standings:
    """Audit all records, and rank those of these strategies, families and K; by default, all."""
    runs = [
        Run(record, "", fault, is_unconfirmed=is_unconfirmed)
        for record, (fault, is_unconfirmed) in zip(records, audit(records), strict=True)
        if not record.is_check
    ]
    runs += [Run(r.in_place_of(skip), "", "", skip) for r in records for skip in r.skipped]
    runs = list(compress(runs, selected([run.record for run in runs], strategies, families, wins)))
    records = [run.record for run in runs]
    names, warnings = competitor_names(records)
    runs = _distinct([run._replace(competitor=n) for run, n in zip(runs, names, strict=True)])
    doubts = list(_doubts(runs, trust_unconfirmed))
    if trust_unconfirmed:
        runs = [run._replace(is_unconfirmed=False) for run in runs]
    if not metric_name and len(clocks := {record.limits.clock for record in records}) == 1:
        (metric_name,) = clocks
    metric = metric_named(metric_name, [run.record for run in runs if run.solved])
    runs = _measured(runs, metric, warnings.append)
    repeats: dict[tuple[str, tuple[str, str]], dict[object, Run]] = defaultdict(dict)
    for run in runs:  # of two records of the same run, the later counts
        repeats[run.competitor, run.record.info.key][run.record.run_key, run.fault] = run
    entries: dict[str, dict[tuple[str, str], Entry]] = defaultdict(dict)
    entries_by_instance = defaultdict(list)
    for (competitor, instance), own in repeats.items():
        entries[competitor][instance] = entry = _entry(own.values())
        entries_by_instance[instance].append(entry)
    if any(len(own) < len(entries_by_instance) for own in entries.values()):
        warnings.append("not every strategy ran every instance; PAR-2 is over each one's own runs")
    ranked = dict(sorted(entries.items(), key=lambda item: _rank(item[1].values())))
    ranked[VIRTUAL_BEST] = {
        instance: min(own, key=lambda entry: _best_first(entry.median))
        for instance, own in entries_by_instance.items()
    }
    warnings += [*_grouping_warnings(records), *doubts]
    return Standings(runs, ranked, warnings, doubts, metric, conditions_of(records))


def _doubts(runs: Sequence[Run], trust_unconfirmed: bool) -> Iterator[str]:
    if counts := Counter(run.competitor for run in runs if run.is_unconfirmed):
        listed = ", ".join(f"{count:,} of {name}" for name, count in counts.most_common())
        effect = "are taken on trust" if trust_unconfirmed else "do not score"
        yield f"answers that no play, answer file or built-in strategy confirms {effect}: {listed}"
    if len({run.record.limits.clock for run in runs}) > 1:
        yield "some runs were limited by CPU time and some by the wall clock"
    if starved := starvation_warning([r.record for r in runs], [r.competitor for r in runs]):
        yield starved


def _measured(runs: Sequence[Run], metric: Metric, warn: Warn) -> list[Run]:
    """Score the runs by this metric, and leave out the competitors that lack it."""
    having = {run.competitor for run in runs if metric.is_time or metric.of(run.record) is not None}
    having -= {run.competitor for run in runs if run.solved and metric.of(run.record) is None}
    if lacking := ", ".join(sorted({run.competitor for run in runs} - having)):
        if not having:
            raise InputError(f"no strategy has recorded {metric.unit} for all its solved runs")
        left_out = [run.record for run in runs if run.competitor not in having]
        advice = advice_on_counter(metric.name, left_out)
        warn(f"left out, as some or all of their runs have no {metric.unit}: {lacking}{advice}")
    return [run._replace(metric=metric) for run in runs if run.competitor in having]


def _distinct(runs: Sequence[Run]) -> list[Run]:
    """Drop repeated records, as from overlapping files, and skips of runs that were also done."""
    done = {(run.competitor, run.record.run_key) for run in runs if not run.skip}
    distinct = {}
    for run in runs:
        record, task = run.record, (run.competitor, run.record.run_key)
        if not (run.skip and task in done):
            distinct[task, record.result.strategy, record.info.instance, run.fault] = run
    return list(distinct.values())


def _grouping_warnings(records: Sequence[Record]) -> Iterator[str]:
    """Warn about what the ranking counts as one, or as two, although a reader might not."""
    hosts = sorted({str(record.provenance.machine.get("host")) for record in records})
    if len(hosts) > 1:
        yield (
            f"results come from several machines ({', '.join(hosts)}); "
            "those with the same hardware are ranked together"
        )
    files = dict.fromkeys((record.info.instance, record.info.key) for record in records)
    if len(files) > len({path for path, _ in files}):
        yield "an instance file changed between runs; each version counts as an instance"
    copies = grouped(files, lambda file: file[1]).values()
    if duplicates := [[path for path, _ in own] for own in copies if len(own) > 1]:
        yield duplicates_warning(duplicates)


def _entry(repeats: Iterable[Run]) -> Entry:
    """Of two middle runs the worse is the median, and one wrong answer counts for all repeats."""
    runs = sorted(repeats, key=_best_first)
    median = next((run for run in runs if run.fault), runs[len(runs) // 2])
    return Entry(median, runs[0].par2, runs[-1].par2)


def _best_first(run: Run) -> tuple[bool, bool, float, bool]:
    return not run.solved, bool(run.fault), run.par2, bool(run.skip)


def _rank(entries: Iterable[Entry]) -> tuple[int, float]:
    runs = [entry.median for entry in entries]
    return -sum(run.solved for run in runs), fmean(run.par2 for run in runs)
