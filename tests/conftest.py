import gc
import os
import sys
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from itertools import chain
from threading import Lock
from types import SimpleNamespace

import pytest
from hypothesis import settings

from rps_cp.process import tree
from rps_cp.process.connection import WorkerConnection
from rps_cp.strategies import neighbours

from jobs import run_in_folder
from warm_python import WarmPython

# Tests start hundreds of Pythons, and each would compile what it imports anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000)  # as in the command: models make many objects, and few cycles
neighbours.compile = cache(compile)  # each run loads its model anew, which is mostly compiling

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _with_a_cache_of_their_own(tmp_path_factory):
    """Tests share it, which is safe: what it remembers is by path, and each has its own folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["fork", "no fork"])
def any_platform(request, monkeypatch, tmp_path):
    """Run a test again as on Windows: no process that it starts can fork."""
    if request.param == "no fork" and hasattr(os, "fork"):
        (tmp_path / "site").mkdir()
        code = "import os\nvars(os).pop('fork', None)\n"
        (tmp_path / "site" / "sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
        monkeypatch.delattr(os, "fork", raising=False)


def pytest_collection_modifyitems(items):
    """Skip the cases that run on Exact, which cannot be installed everywhere."""
    if find_spec("exact"):
        return
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        labels = [value for value in parameters if isinstance(value, str)]
        if any(map(_runs_on_exact, labels)):
            item.add_marker(pytest.mark.skip(reason="Exact is not installed"))


def pytest_collection_finish():
    gc.freeze()  # the libraries and the tests stay to the end, so no collection need look at them


def _runs_on_exact(label):
    name, _, options = label.partition(":")
    return name == "linear" and ("solver=exact" in options or "solver=" not in options)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Elsewhere a test may skip for want of a program; CI installs them all."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"a skip is a failure in CI: {report.longrepr}"
    return report


IN_EVERY_WORKER = [
    "email.parser",  # for the versions of packages
    "jobs",
    "rps_cp.answering.evidence",
    "rps_cp.engines.minizinc",
    "rps_cp.engines.sat",
    "rps_cp.lab.bench.machine",
    "rps_cp.search.matching.stages",
    "rps_cp.strategies.auto",
    "rps_cp.stress.api",
]
CP_SAT = ["rps_cp.engines.cpsat", "rps_cp.engines.cpsat_listing"]
_CONNECTING = Lock()  # the threads of one test may start workers at once


@pytest.fixture(scope="session")
def _warm_python():
    """Return one with CP-SAT or one without, which forks faster and leaves its jobs more memory."""
    started = {}

    def get(with_cp_sat):
        with _CONNECTING:
            if with_cp_sat not in started:
                started[with_cp_sat] = WarmPython(IN_EVERY_WORKER + CP_SAT * with_cp_sat)
        return started[with_cp_sat]

    yield get
    for python in started.values():
        python.close()


@pytest.fixture(scope="session")
def _idle_workers(_warm_python):
    idle = defaultdict(list)
    yield idle
    for worker in chain(*idle.values()):
        WorkerConnection.close(worker)


@pytest.fixture
def warm_workers(_warm_python, _idle_workers, monkeypatch):
    """Spare tests the start of a Python and the loading of a solver, which take longer than most.

    A worker is forked from a warm Python, and tests share the workers that fork. Each job runs in
    a fresh fork, so it sees nothing of an earlier test. Tests of the processes themselves do
    without this, and a test that sets PYTHONPATH gets a new Python.
    """

    class Forked(WorkerConnection):
        def __init__(self, setup):
            python = _warm_python(any("ortools" in module for module in setup.imports))
            with _CONNECTING, pytest.MonkeyPatch.context() as patch:
                patch.setattr("rps_cp.process.connection.tree", forking_from(python))
                super().__init__(setup)

    class Shared(Forked):
        def run(self, job, *limits):
            return super().run((run_in_folder, (os.getcwd(), *job)), *limits)

        def close(self):
            if not self.is_idle:
                super().close()
            elif self not in _idle_workers[self.key]:
                _idle_workers[self.key].append(self)

    def connect(setup):
        if not hasattr(os, "fork") or "PYTHONPATH" in os.environ:
            return WorkerConnection(setup)
        if not setup.forks:
            return Forked(setup)
        environment = os.environ | {"PYTEST_CURRENT_TEST": ""}
        key = setup, tuple(sys.path), frozenset(environment.items())
        worker = _idle_workers[key].pop() if _idle_workers[key] else Shared(setup)
        worker.key = key
        return worker

    monkeypatch.setattr("rps_cp.process.pool.WorkerConnection", connect)


def forking_from(python):
    """Stand in for the module `tree`, but start `python -c ...` as a fork."""
    return SimpleNamespace(**vars(tree) | {"start": lambda line, **_: python.start(*line[2:])})
