"""The real `shears` command on one home."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import threading

from click.testing import CliRunner

COMMAND = shutil.which("shears", path=sysconfig.get_path("scripts"))


class Shears:
    def __init__(self, home, command=COMMAND):
        self.home, self.command = home, command

    def __call__(self, *args, check=True, input="", env=None):
        """Returns the finished process: `.returncode`, `.stdout`, `.stderr`."""
        done = self._run([*map(str, args)], input, env)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def _run(self, args, input, env):
        return subprocess.run(
            [self.command, *args],
            env=os.environ | {"DSH_HOME": str(self.home), "PYTHONUTF8": "1"} | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )


class InProcess(Shears):
    """Saves the start of an interpreter. A call with `env`, or from another thread, still gets a process."""

    def _run(self, args, input, env):
        from dsh_shears.cli.main import run  # late, since it takes its language as it loads

        if env or threading.current_thread() is not threading.main_thread():
            return super()._run(args, input, env)
        with CliRunner().isolation(input, {"DSH_HOME": str(self.home)}) as (out, err, _):
            code = run(args)
            sys.stderr.flush()
            return subprocess.CompletedProcess(args, code, out.getvalue().decode(), err.getvalue().decode())
