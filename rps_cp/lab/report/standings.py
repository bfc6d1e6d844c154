"""Score the records as a solver competition would."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from rps_cp.lab.audit import audit
from rps_cp.lab.records import Record, instance_key
from rps_cp.result import Cause, Verdict

VIRTUAL_BEST = "virtual best"
PENALTY = 2  # PAR-2: an unsolved run counts as twice its time limit


class Run(NamedTuple):
    """A record, with the name that it competes under and the audit's objection to it."""

    record: Record
    entrant: str
    objection: str

    @property
    def outcome(self) -> str:
        """One of yes, no, time-out, other limit, failure and wrong."""
        cause = self.record["cause"]
        if self.objection or not cause:
            return "wrong" if self.objection else str(self.record["verdict"])
        if Cause(cause).is_limit:
            return "time-out" if cause == Cause.TIME else "other limit"
        return "failure"

    @property
    def solved(self) -> bool:
        return not self.objection and self.record["verdict"] != Verdict.UNKNOWN

    @property
    def seconds(self) -> float:
        return float(self.record["build_seconds"] + self.record["solve_seconds"])

    @property
    def par2(self) -> float:
        return self.seconds if self.solved else float(PENALTY * self.record["time_limit"])


class Entry(NamedTuple):
    """An entrant on one instance: its median run over the repeats, and the extremes of PAR-2."""

    median: Run
    best: float
    worst: float


class Standings(NamedTuple):
    runs: list[Run]
    entries: dict[str, list[Entry]]  # by entrant, the winner first and the virtual best last
    warnings: list[str]

    @property
    def entrants(self) -> list[str]:
        return [name for name in self.entries if name != VIRTUAL_BEST]

    @property
    def objections(self) -> list[str]:
        return [
            f"{run.record['instance']}: {run.entrant}: {run.objection}"
            for run in self.runs
            if run.objection
        ]

    def table(self) -> list[list[str]]:
        """The ranking, headings first. The spread is only there if there were repeats."""
        outcomes = ("yes", "no", "time-out", "other limit", "failure", "wrong")
        rows = [
            ["strategy", "solved", "YES", "NO", "time-outs", "other limits", "failures", "wrong"]
        ]
        rows[0] += ["PAR-2 (s)", "spread (s)"]
        for name, entries in self.entries.items():
            counts = [sum(entry.median.outcome == kind for entry in entries) for kind in outcomes]
            best, worst = fmean(e.best for e in entries), fmean(e.worst for e in entries)
            rows.append([name, f"{counts[0] + counts[1]}/{len(entries)}", *map(str, counts)])
            rows[-1] += [f"{_par2(entries):.3f}", f"{best:.3f} to {worst:.3f}"]
        repeated = any(run.record["seed"] != self.runs[0].record["seed"] for run in self.runs)
        return rows if repeated else [row[:-1] for row in rows]


def standings(records: Sequence[Record]) -> Standings:
    """Audit and rank. A run that is there twice counts once."""
    names, warnings = _entrant_names(records)
    latest = {
        (run.entrant, instance_key(run.record), run.record["seed"], run.objection): run
        for run in map(Run, records, names, audit(records))
    }
    repeats = defaultdict(list)
    for (entrant, instance, *_), run in latest.items():
        repeats[entrant, instance].append(run)
    entries, by_instance = defaultdict(list), defaultdict(list)
    for (entrant, instance), runs in repeats.items():
        entries[entrant].append(entry := _entry(runs))
        by_instance[instance].append(entry)
    if any(len(own) < len(by_instance) for own in entries.values()):
        warnings.append("not every strategy ran every instance; PAR-2 is over each one's own runs")
    paths = {(record["instance"], record["instance_hash"]) for record in records}
    if len(paths) > len({path for path, _ in paths}):
        warnings.append("an instance file changed between runs; each version counts as an instance")
    ranked = dict(sorted(entries.items(), key=lambda item: (-_solved(item[1]), _par2(item[1]))))
    ranked[VIRTUAL_BEST] = [
        min(rivals, key=lambda e: _merit(e.median)) for rivals in by_instance.values()
    ]
    return Standings(list(latest.values()), ranked, warnings)


def _entry(runs: list[Run]) -> Entry:
    """Of two middle runs the worse is the median, and one wrong answer spoils all repeats."""
    runs.sort(key=_merit)
    median = next((run for run in runs if run.objection), runs[len(runs) // 2])
    return Entry(median, runs[0].par2, runs[-1].par2)


def _merit(run: Run) -> tuple[bool, bool, float]:
    return not run.solved, bool(run.objection), run.par2


def _solved(entries: Iterable[Entry]) -> int:
    return sum(entry.median.solved for entry in entries)


def _par2(entries: Iterable[Entry]) -> float:
    return fmean(entry.median.par2 for entry in entries)


def limits_of(record: Record) -> str:
    return f"{record['time_limit']:g} s and {record['memory_limit']:g} MB a run"


def hardware_of(record: Record) -> str:
    get = record["machine"].get
    return f"{get('processor')}, {get('cores')} cores, {get('memory_gb')} GB, {get('system')}"


def versions_of(record: Record) -> str:
    return ", ".join(f"{name} {version}" for name, version in record["versions"].items())


_CONDITIONS: dict[str, Callable[[Record], str]] = {
    "limits": limits_of,
    "machine": hardware_of,
    "versions": versions_of,
}


def _entrant_names(records: Sequence[Record]) -> tuple[list[str], list[str]]:
    """A strategy competes once for each set of conditions that it ran under, and says which."""
    tags: list[list[str]] = [[] for _ in records]
    warnings = []
    for condition, describe in _CONDITIONS.items():
        values = list(map(describe, records))
        if len(distinct := dict.fromkeys(values)) > 1:
            short = {value: f"{condition} {number}" for number, value in enumerate(distinct, 1)}
            key = "; ".join(f"{tag} = {value}" for value, tag in short.items())
            warnings.append(
                f"these results differ in their {condition}, and are ranked apart: {key}"
            )
            for own, value in zip(tags, values, strict=True):
                own.append(short[value])
    codes = defaultdict(set)
    for record in records:
        codes[record["strategy"]].add(record["code_hash"])
    for own, record in zip(tags, records, strict=True):
        if len(codes[record["strategy"]]) > 1:
            own.append(f"code {record['code_hash'][:7]}")
    if changed := [strategy for strategy, hashes in codes.items() if len(hashes) > 1]:
        warnings.append(f"the code of {', '.join(changed)} changed; its versions are ranked apart")
    hosts = sorted({str(record["machine"].get("host")) for record in records})
    if len(hosts) > 1:
        warnings.append(
            f"results come from several machines ({', '.join(hosts)}); "
            "those with the same hardware are ranked together"
        )
    names = [
        f"{record['strategy']} [{', '.join(own)}]" if own else record["strategy"]
        for record, own in zip(records, tags, strict=True)
    ]
    return names, warnings
