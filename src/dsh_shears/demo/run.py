"""The real host in a scratch home, with the plugin and the sample sessions. Leaving the block removes all of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dsh_shears.demo.host import Host, model_row
from dsh_shears.demo.loopback import Model
from dsh_shears.demo.samples import WINDOW, StandIn, seed
from dsh_shears.install.install import install
from dsh_shears.locale.errors import ShearsError


@contextmanager
def running(*, use_key: bool) -> Iterator[Host]:
    """The samples always come from the scripted model. With `use_key`, what the user then sends goes to DeepSeek."""
    if use_key and not os.environ.get("DEEPSEEK_API_KEY", "").strip():
        raise ShearsError("no-key")
    with TemporaryDirectory(prefix="shears-demo-", ignore_cleanup_errors=True) as scratch, Model() as model:
        root = Path(scratch)
        home, workspace = root / "home", root / "samples"
        env = {"DSH_AGENTS_HOME": str(root / "agents")}  # keeps the user's own skills and instructions out
        host = Host(home, workspace, model.url, patches=[model_row(WINDOW)], env=env)
        install(home, "web")
        with host:
            seed(host, model)
            if not use_key:
                model.script = StandIn()
                yield host
                return
        with Host(home, workspace, None, env=env) as host:
            yield host
