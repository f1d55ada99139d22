"""The real `shears` command, as a process, on one home. SHEARS_COMMAND names another installation to test."""

import json
import os
import shutil
import subprocess
import sysconfig

COMMAND = os.environ.get("SHEARS_COMMAND") or shutil.which("shears", path=sysconfig.get_path("scripts"))


class Shears:
    def __init__(self, home):
        self.home = home

    def __call__(self, *args, check=True, input="", env=None):
        """Returns the finished process: `.returncode`, `.stdout`, `.stderr`."""
        done = subprocess.run(
            [COMMAND, *map(str, args)],
            env=os.environ | {"DSH_HOME": str(self.home), "PYTHONUTF8": "1"} | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)
