"""All the runs of one tuning, and what they show about each other's answers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from rps_cp.lab.bench.checks import as_check, checks_needed
from rps_cp.lab.bench.instances import InstanceText
from rps_cp.lab.bench.machine import LocalMachine, Task, carry_out
from rps_cp.lab.report.standings import Run
from rps_cp.lab.results.audit import audit
from rps_cp.lab.results.records import Record, RunLimits
from rps_cp.messages import Warn


class Trials:
    """Runs settings as `bench` does, and keeps every record.

    Attributes:
        records: All runs so far, the checks included.
        wrong: For each label that has given a wrong answer, the instance and the fault.
        failed: For each label that has crashed or was refused, the reason.
    """

    def __init__(
        self,
        machine: LocalMachine,
        instances: Sequence[InstanceText],
        limits: RunLimits,
        warn: Warn,
    ) -> None:
        self.machine, self.limits, self._instances, self.warn = machine, limits, instances, warn
        self.records: list[Record] = []
        self.wrong: dict[str, str] = {}
        self.failed: dict[str, str] = {}

    def run(self, tasks: Iterable[Task]) -> Iterator[Run]:
        """Yield each run as it ends. A task is only taken when there is a core for it."""
        with closing(self.machine.records(tasks)) as ended:
            for _, record in ended:
                self.records.append(record)
                run = Run(record, record.result.strategy, fault="")
                if run.outcome == "failure":
                    self.fail(run.competitor, f"{record.info.instance}: {record.result.detail}")
                yield run

    def fail(self, label: str, why: str) -> None:
        """The first failure is shown at once, as it may be a slip in the label."""
        if not self.failed:
            self.warn(f"{label}: {why}")
        self.failed.setdefault(label, why)

    def judged(self) -> list[Run]:
        """Confirm the answers so far, hold them against each other, and return all runs."""
        checks = checks_needed(self.records, self._instances, self.limits)
        self.records += map(as_check, carry_out(checks, self.machine, self.warn))
        runs = [
            Run(record, record.result.strategy, fault, is_unconfirmed=is_unconfirmed)
            for record, (fault, is_unconfirmed) in zip(
                self.records, audit(self.records), strict=True
            )
            if not record.is_check
        ]
        for run in runs:
            if run.fault:
                self.wrong.setdefault(run.competitor, f"{run.record.info.instance}: {run.fault}")
                self.failed.pop(run.competitor, None)
        return runs
