"""What a shared worker runs. It imports little, as each job loads it anew."""

import os


def run_in_folder(folder, job, arguments):
    os.chdir(folder)
    yield from job(*arguments)
