"""Measure how the time of building divides among the groups.

Tracing slows some code down far more than other code. So these builds are not traced: a second
thread looks at their stack from time to time.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from threading import Thread, get_ident
from time import process_time, sleep, thread_time
from traceback import walk_stack

from rps_cp.inspection.groups import GroupedModel, Path

_SECONDS_BETWEEN_SAMPLES = 0.0002


def seconds_by_group(
    model: GroupedModel, build: Callable[[], object], least_seconds: float
) -> dict[Path, float]:
    """Return the processor time that one build spends at each path. A short one is repeated."""
    seconds, builder, is_building = defaultdict[Path, float](float), get_ident(), True

    def sample() -> None:
        before = process_time() - thread_time()
        while is_building:
            sleep(_SECONDS_BETWEEN_SAMPLES)
            now = process_time() - thread_time()  # the builder's time, even on a busy machine
            frames = [*walk_stack(sys._current_frames()[builder])][::-1]
            running = [(model.recorder.function_of(frame), line) for frame, line in frames]
            stack = tuple((function, line) for function, line in running if function)
            seconds[model.path(stack)] += now - before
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
    return {path: total / builds for path, total in seconds.items()}
