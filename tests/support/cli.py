"""Running the real command."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "valet_docs"]


class Ran(NamedTuple):
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


def run(*args, env=None, cwd=None, input=None):
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        cwd=cwd,
        input=input,
        timeout=300,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Ran(done.returncode, done.stdout, done.stderr)


def succeed(*args, **options):
    """The JSON that a command prints, which must exit 0."""
    ran = run(*args, **options)
    assert ran.code == 0, ran.stderr
    return ran.json
