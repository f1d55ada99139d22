"""The options of the two hosts that most of these modules share, and ways to leave such a host as it was found."""

from contextlib import contextmanager
from pathlib import Path

from faults.rig import patch, status, until

from dsh_shears.demo.host import model_row


def _probe(name):
    return {name: Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8")}


def _models():
    row = model_row(others={"other": 1_000_000})
    row["config"]["models"].append(row["config"]["models"][0] | {"id": "text-only", "inputModalities": ["text"]})
    return row


USUAL = {
    "group": "usual",
    "lean": True,
    "patches": [_models(), {"id": "subagent", "config": {"maxDepth": 2}}],
    "probes": _probe("rewind"),
}
SMALL_WINDOW = {
    "group": "small-window",
    "lean": True,
    "window": 64_000,
    "models": {"small": 44_000},
    "probes": _probe("person"),
    "env": {"DSH_PERMISSION_MODE": "danger-full-access"},  # the shell's sandbox is not on every machine
}


def select_model(chat, name):
    """For this session alone. The host also makes it the default, so that is set back."""
    chat.host.select_model(chat.id, name)
    chat.host.select_model(chat.host.create_session(), "deepseek-flash")


def apply_settings(host, **settings):
    """These, and the defaults of all others. They must differ from those in force."""
    before = status(host).json
    patch(host, config=settings)
    until(lambda: (now := status(host)).status == 200 and now.json != before)


@contextmanager
def with_settings(host, **settings):
    apply_settings(host, **settings)
    try:
        yield
    finally:
        apply_settings(host)


def running(host):
    return {item["sessionId"] for item in host.call("session/list", _request={})["items"] if item["running"]}


def let_subagents_finish(chat):
    """Or a late report would take a reply of the next test. While a report is on its way, no session is running."""
    chat.model.script = None
    chat.model.release_held()
    until(lambda: "Background subagent" in chat.last.text)
    chat.host.wait(chat.id)
