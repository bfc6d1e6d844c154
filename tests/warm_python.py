"""A Python that has imported the slow modules once, and forks where a test would start a Python."""

import gc
import os
import pickle
import socket
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from threading import Thread


class WarmPython:
    def __init__(self, modules):
        self._requests, theirs = socket.socketpair()
        with theirs:
            self._server = subprocess.Popen([sys.executable, __file__, *modules], stdin=theirs)

    def start(self, code, *arguments):
        """Like `python -c` in a new session, with pipes for its input and its output."""
        (stdin, to_stdin), (from_stdout, stdout) = os.pipe(), os.pipe()
        channel, theirs = socket.socketpair()
        with channel, theirs:
            descriptors = [stdin, stdout, sys.__stderr__.fileno(), theirs.fileno()]
            socket.send_fds(self._requests, [b"."], descriptors)
            os.close(stdin)
            os.close(stdout)
            channel.sendall(pickle.dumps((code, arguments, os.getcwd(), dict(os.environ))))
            reports = channel.makefile("rb")
        return Fork(os.fdopen(to_stdin, "wb"), os.fdopen(from_stdout, "rb"), reports)

    def close(self):
        self._requests.close()
        self._server.wait()


class Fork:
    """As much of a `Popen` as a worker's connection uses. It is told its id, then its status."""

    def __init__(self, stdin, stdout, reports):
        self.stdin, self.stdout, self._status = stdin, stdout, None
        self.pid = int(reports.readline())
        self._waiting = Thread(target=self._read_status, args=[reports], daemon=True)
        self._waiting.start()

    def _read_status(self, reports):
        with reports:
            self._status = int(reports.readline())

    def poll(self):
        return self._status

    def wait(self):
        self._waiting.join()
        return self._status


def serve(modules):
    gc.disable()  # imports make many objects, and hardly any garbage
    for module in modules:
        import_module(module)
    gc.freeze()
    gc.enable()
    requests = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if not os.fork():
            requests.close()
            run_and_report(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        reap()
    reap()


def reap():
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def run_and_report(stdin, stdout, stderr, channel):
    """Only a parent learns how a process has ended, so this fork forks again and waits."""
    streams = stdin, stdout, stderr
    with open(channel, "rb", closefd=False) as request:
        code, arguments, folder, environment = pickle.load(request)
    if pid := os.fork():
        for stream in streams:
            os.close(stream)
        with suppress(BrokenPipeError):  # the tests have ended
            os.write(channel, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    os.setsid()
    os.write(channel, b"%d\n" % os.getpid())
    os.close(channel)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["-c", *arguments]
    exec(code, {"__name__": "__main__"})
    sys.exit()


if __name__ == "__main__":
    serve(sys.argv[1:])
