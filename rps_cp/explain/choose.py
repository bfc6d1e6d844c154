"""Choose the simplest reason for a NO: one argument, then a few cases, then a certificate."""

from collections.abc import Callable

from rps_cp.explain.case_analysis import short_analysis, smallest_analysis
from rps_cp.explain.simplify import LeafExample, as_case, simplify_certificate
from rps_cp.game.instance import Instance
from rps_cp.proofs.certificate_format import Certificate
from rps_cp.proofs.reason_format import NearestMiss, Reason


def choose_reason(
    instance: Instance, miss: NearestMiss | None, get_certificate: Callable[[], Certificate]
) -> tuple[Reason, list[LeafExample]]:
    """Return a reason, and the leaves to show if it rests on a certificate.

    A certificate is only asked for if no smallest case analysis is at hand.

    Raises:
        WinnableError: The answer is not NO after all.
    """
    if cases := smallest_analysis(instance):
        return Reason(cases, miss), []
    certificate, examples = simplify_certificate(instance, get_certificate())
    if len(certificate.steps) == 1 and (case := as_case(instance, examples[0])):
        return Reason((case,), miss), []
    if cases := short_analysis(instance):
        return Reason(cases, miss), []
    return Reason.certified(certificate, miss), examples
