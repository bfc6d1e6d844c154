"""Run work in other processes, under limits of time and memory. Nothing here knows the game.

A *worker* is a Python process that has imported the slow libraries, and a *job* is a generator
function that a worker runs. `pool.py` is the way in: it hands jobs to workers, which `worker.py`
implements and `connection.py` relays. `command.py` runs an outside program. `watcher.py` holds both
to their limits, and `clock.py` tells the time inside a job. `termination.py` and `failures.py` say
how something ended. `tree.py` and `windows.py` measure and kill a process together with its
descendants. `listener/` logs the files that a job reads.
"""
