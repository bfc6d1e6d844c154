"""Choose the simplest reason for a NO: one argument, then a few cases, then a certificate."""

from collections.abc import Callable

from rps_cp.explain.case_analysis import short_analysis, smallest_analysis
from rps_cp.explain.simplify import Pricing, as_case, simplify_certificate
from rps_cp.game.instance import Instance
from rps_cp.proofs.certificate_format import Certificate
from rps_cp.proofs.reason_format import NearestMiss, Reason


def choose_reason(
    instance: Instance, miss: NearestMiss | None, get_certificate: Callable[[], Certificate]
) -> tuple[Reason, Pricing | None]:
    """Return a reason, and the prices to show if it rests on just one list of them.

    A certificate is only asked for if no smallest case analysis is at hand.

    Raises:
        WinnableError: The answer is not NO after all.
    """
    if cases := smallest_analysis(instance):
        return Reason(cases, miss), None
    certificate, pricing = simplify_certificate(instance, get_certificate())
    if pricing and (case := as_case(instance, pricing)):
        return Reason((case,), miss), None
    if cases := short_analysis(instance):
        return Reason(cases, miss), None
    return Reason.certified(certificate, miss), pricing
