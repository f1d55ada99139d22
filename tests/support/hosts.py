"""Real hosts for tests. The fixtures in conftest.py call `launch`; its keywords are those of `make_host`.

host = make_host(
    plugin=False,                   # default: installed
    lean=True,                      # without what serves only a browser or another provider: less CPU time
    settings={"maxChars": 50},      # our row in the profile's patch, which the CLI reads too
    window=128_000,                 # default 1,000,000; the model refuses a request that does not fit
    models={"small": 64_000},       # more models with their windows, for host.select_model(session, "small")
    compact_at=30_000, retain=1500, # the host compacts by itself from this many tokens; a first request is about 8k
    probes={"spy": "export function apply(ctx) {}"},   # extra plugins, which may import host packages
    patches=[{"id": "session-log-deepseek", "disabled": True}],
    env={"NAME": "value"},
    prepare=Rig,                    # called with the host before its first start
)
session = chat(host, "one", "two")  # a new session with these prompts answered
host.prompt(session, "Look", images=[png()])
uninstall(host.home, "web"); host.restart()

For realistic sessions see `dsh_shears.demo.samples.seed`. Script the `read`, `grep`, `glob`, `write` and `edit` tools
on files in `host.workspace`: `bash` needs a sandbox that not every machine has.
"""

import copy
import functools
import json
import os
import re
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

import yaml
from support.host import Host

from dsh_shears.demo.host import executable, model_row
from dsh_shears.install.install import install
from dsh_shears.install.profile import add_bundle

QUICK_START = {"insert": [{"id": "quick-start", "name": str(Path(__file__).with_name("quick_start.js"))}]}
# By default the host takes up a changed patch file once it has been still for two seconds.
QUICK_RELOAD = {
    "id": "hmr",
    "config": {"root": [], "awaitWriteFinish": {"stabilityThreshold": 150, "pollInterval": 50}},
}
# Beside the `ui-` rows, what a lean host lacks. None of these adds to a request or to a session's settings.
UNUSED_WHEN_LEAN = (
    *("client-hmr", "cordis-client-runner", "locale", "shortcuts", "resources", "open-in-app", "plugin-inventory"),
    *("terminal-controller", "job-controller", "workspace-files", "workspace-changes", "session-log-download"),
    *("message-feedback", "command-feedback", "session-projection-cache", "llm-pi-ai"),
    *("preset-minimal", "preset-cordis", "cordis-host-runner", "cordis-inspect-providers"),
)


def launch(
    home,
    model,
    *,
    plugin=True,
    lean=False,
    settings=None,
    window=1_000_000,
    models=None,
    compact_at=None,
    retain=1500,
    probes=None,
    patches=(),
    env=None,
    prepare=None,
    start=True,
):
    model.windows = {"deepseek-flash": window, **(models or {})}
    rows = [QUICK_START, QUICK_RELOAD, *(lean_rows(patches) if lean else ()), model_row(window, models)]
    rows += [compaction_row(window, compact_at, retain), *patches]
    host = Host(home, home.parent / "workspace", model.url, patches=filter(None, rows), env=env)
    if plugin:
        install(home, "web")
    if settings is not None:
        configure(home, settings)
    for name, source in (probes or {}).items():
        add_probe(host, name, source)
    if prepare:
        prepare(host)
    return host.start() if start else host


def configure(home, settings):
    """Save our settings where the host's form does, for a host that has not started."""
    patch = home / "profiles" / "web" / "cordis.patch.yml"
    patch.write_text(yaml.safe_dump([{"id": "shears", "config": settings}]), encoding="utf-8")


def add_probe(host, name, source):
    manifest = {
        "name": name,
        "version": "0.0.0",
        "type": "module",
        "exports": "./index.js",
        "dsh": {"bundle": {"patch": "./cordis.patch.yml"}},
        "peerDependencies": dict.fromkeys(re.findall(r"@deepseek-ai/[\w-]+", source), "*"),
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "package.json").write_text(json.dumps(manifest))
        (folder / "cordis.patch.yml").write_text(json.dumps([{"insert": [{"id": name, "name": name}]}]))
        (folder / "index.js").write_text(source, encoding="utf-8")
        add_bundle(host.profile, folder)


def compaction_row(window, threshold, retain):
    """In `web`, compaction is a row inside the agent preset, which a patch can only replace whole."""
    if threshold is None and window >= 200_000:
        return None
    config = {"headroomTokens": window // 16}  # the default, 64k, leaves a small window no room
    if threshold is not None:
        config |= {"thresholdRatio": threshold / window, "retainTokens": retain}
    preset = copy.deepcopy(_default_rows()["preset-standard"]["config"])
    group = next(row for row in preset["plugins"] if row["id"] == "compaction")
    next(row for row in group["config"] if row["id"] == "compaction-basic")["config"] = config
    return {"id": "preset-standard", "config": preset}


def lean_rows(patches):
    """A row that the test configures stays."""
    unused = [row for row in _default_rows() if row.startswith("ui-") or row in UNUSED_WHEN_LEAN]
    return [{"id": row, "disabled": True} for row in unused if all(patch.get("id") != row for patch in patches)]


@functools.cache
def _default_rows():
    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:js", lambda _, node: {"__jsExpr": node.value})
    with tempfile.TemporaryDirectory() as home:
        command = [executable(), "--profile", "web", "--dump-default-config"]
        dump = subprocess.run(command, env=os.environ | {"DSH_HOME": home}, capture_output=True, check=True).stdout
    return {row["id"]: row for row in yaml.load(dump, Loader)}


def chat(host, *prompts, title=None):
    session = host.create_session(title)
    for prompt in prompts:
        end = host.prompt(session, prompt)
        assert end.kind == "completed", end
    return session


def png(colour=(200, 40, 40), size=32, *, noisy=False):
    """One colour; or noise, which does not compress and so takes three bytes a pixel."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0))
    rows = (b"\0" + (os.urandom(3 * size) if noisy else bytes(colour) * size) for _ in range(size))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(rows), 1))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")
