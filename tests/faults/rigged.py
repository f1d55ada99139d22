"""Stands in for the interpreter: runs the real engine or CLI, and dies at the stage that the file `fault` names.

`fault` holds "STAGE VICTIM" and is used once. While the file `down` exists, the engine exits as it starts.
`pid-HOST` gets the engine's process id, and `sockets` any use of a socket. `constants` overrides those that it names.
"""

import importlib
import json
import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
IS_ENGINE = "dsh_shears.engine" in sys.argv


def watch(event, args):
    if event.startswith("socket."):
        (HERE / "sockets").write_text(event)


sys.addaudithook(watch)


def reach(stage):
    fault = HERE / "fault"
    if fault.exists() and (words := fault.read_text().split())[0] == stage:
        fault.unlink()
        os.kill(os.getppid() if words[1] == "host" else os.getpid(), signal.SIGKILL)


def around(owner, name, before, after):
    original = getattr(owner, name)

    def wrapped(*args, **options):
        reach(before)
        result = original(*args, **options)
        reach(after)
        return result

    setattr(owner, name, wrapped)


def rig():
    from dsh_shears.bridge import live, rpc
    from dsh_shears.store.flags import Flags
    from dsh_shears.store.store import Store

    transaction, write = Store.transaction, rpc.Peer.write

    @contextmanager
    def committing(self):
        with transaction(self):
            yield
        reach("committed")

    def writing(self, message):
        write(self, message)
        reach(f"sent-{message.get('method')}")

    around(Flags, "set", "planned", "")
    around(Store, "save", "flagged", "uncommitted")
    around(live, "append", "", "flushed")
    Store.transaction, rpc.Peer.write = committing, writing

    if (HERE / "constants").exists():
        for path, value in json.loads((HERE / "constants").read_text()).items():
            module, _, name = path.rpartition(".")
            owner = importlib.import_module(module)
            assert hasattr(owner, name), path
            setattr(owner, name, value)


if IS_ENGINE:
    if (HERE / "down").exists():
        sys.exit("ModuleNotFoundError: No module named 'dsh_shears'")
    (HERE / f"pid-{os.getppid()}").write_text(str(os.getpid()))
    from dsh_shears.engine import main
else:
    from dsh_shears.cli.main import main
rig()
main()
