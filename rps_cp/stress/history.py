"""Remember every run of the subject, and ration the runs that do not count for the verdict."""

from collections import Counter, defaultdict

from rps_cp.stress.findings import Fault, Trial
from rps_cp.stress.problems import Input
from rps_cp.stress.subjects import InputGroup, Subject

_MOST_REMEMBERED = 2000
_SECONDS_IN_ALL, _SECONDS_A_COSTLY_GROUP, _COSTLY_SECONDS = 90, 5, 0.5


class History:
    """All runs go through here, so that no statement overlooks one that was only made to shrink."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.trials: dict[Input, Trial] = {}
        self.words: set[str] = set()  # those of all its answers
        self.runs = 0
        self.unanswered = Counter[Fault]()
        self.first_with: dict[Fault, Trial] = {}
        self._costs = defaultdict[InputGroup, list[float]](list)

    def run(self, given: Input, is_own: bool = False) -> Trial:
        """Run the subject on a generated input, or on one of the user's own."""
        trial = self._subject.try_on(given, is_own)
        self.runs += 1
        self.words.update(trial.answer or ())
        if not trial.answer:
            self.unanswered.update(list(trial.faults)[:1])
        for fault in trial.faults:
            self.first_with.setdefault(fault, trial)
        has_room = len(self.trials) < _MOST_REMEMBERED * (2 if trial.faults else 1)
        if has_room and (trial.faults or given not in self.trials):
            self.trials[given] = trial._replace(errors="")  # which may be a megabyte
        return trial

    def ask(self, given: Input) -> Trial | None:
        """Do a run to shrink or to explain, unless such runs have proved too costly."""
        alike = self._costs[self._subject.group_of(given)]
        is_costly = sum(alike) > max(_SECONDS_A_COSTLY_GROUP, _COSTLY_SECONDS * len(alike))
        if is_costly or sum(map(sum, self._costs.values())) > _SECONDS_IN_ALL:
            return None
        trial = self.run(given)
        # A program that sleeps until it is stopped has used no CPU time.
        alike.append(trial.cpu_seconds + _SECONDS_A_COSTLY_GROUP * trial.hit_a_limit)
        return trial
