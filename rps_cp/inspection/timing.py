"""Measure how the time of building divides among the groups.

Tracing slows some code down far more than other code. So these builds are not traced: a second
thread looks at their stack from time to time.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from threading import Thread, get_ident
from time import process_time, sleep, thread_time

from rps_cp.inspection.groups import Groups

_SECONDS_BETWEEN_SAMPLES = 0.0002


def seconds_by_group(
    groups: Groups, build: Callable[[], object], least_seconds: float
) -> dict[str, float]:
    """Return each group's processor time in one build. A short build is repeated for accuracy."""
    seconds, builder, is_building = defaultdict[str | None, float](float), get_ident(), True

    def sample() -> None:
        before = process_time() - thread_time()
        while is_building:
            sleep(_SECONDS_BETWEEN_SAMPLES)
            now = process_time() - thread_time()  # the builder's time, even on a busy machine
            seconds[groups.origin(sys._current_frames()[builder])] += now - before
            before = now

    sampler, usual_interval = Thread(target=sample), sys.getswitchinterval()
    sys.setswitchinterval(_SECONDS_BETWEEN_SAMPLES)
    builds, started = 0, thread_time()
    sampler.start()
    try:
        while not builds or thread_time() - started < least_seconds:
            build()
            builds += 1
    finally:
        is_building = False
        sampler.join()
        sys.setswitchinterval(usual_interval)
    return {name: total / builds for name, total in seconds.items() if name}
