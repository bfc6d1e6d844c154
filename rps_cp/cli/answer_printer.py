"""Print what `solve` has found out about one instance, as text or as JSON."""

from typing import Any, TextIO

from rps_cp.answering.steps import Answer
from rps_cp.cli.remarks import DISAGREEMENT, FAILURE, LIMIT, OK, print_error, status_erased
from rps_cp.formats.match import MatchTest
from rps_cp.game.instance import Play
from rps_cp.game.judge import has_judge_size
from rps_cp.messages import printable, spaced
from rps_cp.result import Cause, Result


class AnswerPrinter:
    """Answers go to `stream`, and remarks on them go to standard error.

    Attributes:
        so_far: In the search for a shortest play, the answer with the best play until now.
    """

    def __init__(
        self,
        stream: TextIO,
        named: MatchTest,
        show_name: bool,
        as_json: bool,
        lists_plays: bool,
    ) -> None:
        self.stream, self.named, self.as_json = stream, named, as_json
        self.lists_plays = lists_plays
        self._prefix = f"{printable(named.name)}: " if show_name else ""
        self.so_far: Answer | None = None

    def print_progress(self, answer: Answer) -> None:
        """Print each play of a list, or else the 1 at once, as the shortest play may take long."""
        if self.lists_plays:
            self._print(answer.result, [self._prefix + spaced(answer.result.hands or ())], {})
        elif answer.result.hands:
            is_first, self.so_far = self.so_far is None, answer
            if is_first and not self.as_json:
                self._print(answer.result, [self._prefix + answer.result.verdict.digit], {})

    def print_answer(self, answer: Answer) -> None:
        """Print 1 or 0 with its explanation. An answer that is known to be wrong is left out."""
        result, check, explanation, shortest = answer
        if self.lists_plays and result.hands:
            return  # it was printed as the last of the plays
        lines = [] if result.cause or self.so_far else [self._prefix + result.verdict.digit]
        keys: dict[str, Any] = {} if self.named.answer is None else {"stated": self.named.answer}
        if shortest:
            is_proved = shortest.proved_shortest and not answer.fault
            lower_bound = None if answer.fault else shortest.lower_bound
            keys |= {"proved_shortest": is_proved, "lower_bound": lower_bound}
            if result.hands:
                lines.append(self._prefix + self._describe_best_play(result.hands, is_proved))
        if check:
            keys |= {"check": check.status, "confirmed_by": check.confirmed_by}
            if check.confirmed_by == "second solver":
                keys["second_solver"] = check.detail
        if explanation:
            lines.append(explanation.text)
            keys |= explanation.data
        self._print(result, [] if self.lists_plays or answer.fault else lines, keys)

    def print_remark(self, answer: Answer) -> int:
        """Print the most important remark on the answer, if any, and return the exit status."""
        remark, status = self._remark(answer)
        return print_error(self._prefix + remark, status) if remark else status

    def _describe_best_play(self, play: Play, is_proved: bool) -> str:
        title = "shortest play" if is_proved else "best play so far, not proved shortest"
        wins = self.named.instance.wins_needed
        return f"{title} ({wins} won, {len(play) - wins} lost): {spaced(play)}"

    def _print(self, result: Result, lines: list[str], keys: dict[str, Any]) -> None:
        """Print the lines, or with --json the result and the further keys."""
        if self.as_json:
            import json

            lines = [json.dumps({**result.as_dict(), "instance": self.named.name, **keys})]
        with status_erased():
            for line in lines:
                print(line, file=self.stream, flush=True)

    def _remark(self, answer: Answer) -> tuple[str, int]:
        (result, check, explanation, shortest), stated = answer, self.named.answer
        if result.cause:
            return result.why_unknown, _status_of(result.cause)
        if answer.fault:
            return answer.fault, DISAGREEMENT
        if stated is not None and stated is not result.verdict:
            is_sure = result.hands or (check and check.confirmed_by)
            ours = "the true one is" if is_sure else f"{result.strategy} answers"
            remark = f"the stated answer is {stated.digit}, but {ours} {result.verdict.digit}"
            return remark, DISAGREEMENT
        if shortest and shortest.cause:
            return f"the play is not proved shortest: {shortest.detail}", _status_of(shortest.cause)
        if explanation and explanation.stopped and explanation.stopped.cause is not Cause.TIME:
            return f"no reason: {explanation.stopped.detail}", _status_of(explanation.stopped.cause)
        if not check:
            return "", OK
        if not check.confirmed_by:
            return check.detail, LIMIT
        if self.as_json or has_judge_size(self.named.instance):  # where a check is routine
            return "", OK
        from rps_cp.answering.cross_check import CONFIRMATIONS, CONFIRMATIONS_OF_SHORTEST

        wording = CONFIRMATIONS_OF_SHORTEST if shortest and shortest.hands else CONFIRMATIONS
        remark = f"confirmed by {wording[check.confirmed_by]}: {check.detail}"
        return remark.removesuffix(": "), OK


def _status_of(cause: Cause) -> int:
    return LIMIT if cause.is_limit else FAILURE
