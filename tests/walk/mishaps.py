"""Operations of the walk that are no edits: forks, and changes to what surrounds a session."""

import shutil

import yaml
from support.wire import Chat, strip_parent
from walk.operations import drop, operation
from walk.walker import Session

from dsh_shears.dsh.host import DshHost
from dsh_shears.session.cleaning import clean
from dsh_shears.session.workspace import Workspace
from dsh_shears.settings import Settings

MODELS = {"small": 64_000, "huge": 10_000_000}  # the host never compacts in a huge one
BAD_SETTINGS = ("autopilot: on", "cachePriceRatio: 0", "maxChars: -1", "recall: sometimes", "autopilotTarget: [1]")
YEAR = 365 * 86_400


# Forks


@operation(4)
def fork(walk):
    number = walk.rng.randint(1, len(walk.record.turns))
    print(f"fork at {number}")
    chat = Chat(walk.host, walk.model, walk.host.fork(walk.chat.id, number))
    may_write = walk.record.turns[number - 1].may_write
    walk.enter(Session(chat, walk.record.fork(number), walk.session.autopilot, may_write))
    return True


@operation(3)
def go_back_to_a_relative(walk):
    before = walk.session
    walk.enter(walk.rng.choice(walk.family))
    return walk.session is not before


def _prompt_an_orphan(walk, ancestor):
    """If it could stem from either of two sessions, it may stop rather than guess. The walk then leaves it."""
    walk.host.start()
    if walk.prompt(may_stop=len(walk.family) > 2):
        return True
    walk.family.remove(walk.session)
    walk.enter(ancestor)
    return False


@operation(0.4)
def fork_twice_and_delete_the_middle(walk):
    first = walk.session
    fork(walk)
    middle = walk.session
    if walk.rng.random() < 0.5:
        drop(walk)
    fork(walk)
    walk.host.stop()
    shutil.rmtree(middle.chat.log_path.parent)
    walk.family.remove(middle)
    if walk.rng.random() < 0.5:
        print("  clean", clean(Workspace(DshHost(walk.host.home), Settings())).words)
    return _prompt_an_orphan(walk, first)


@operation(0.4)
def fork_without_a_parent(walk):
    """As later hosts write it."""
    parent = walk.session
    fork(walk)
    walk.host.stop()
    strip_parent(walk.chat.log_path)
    return _prompt_an_orphan(walk, parent)


# Surroundings


@operation(3)
def skew_the_clock_of_the_cli(walk):
    walk.skew = walk.rng.choice([0, 3600, -3600, YEAR, -YEAR])
    walk.clocks_agreed = False
    return True


@operation(0.4)
def restart_with_a_skewed_clock(walk):
    walk.host.env["CLOCK_SKEW"] = str(walk.rng.choice([0, 3600, -3600, 86_400]))
    walk.host.restart()
    walk.clocks_agreed = False
    return True


@operation(0.4)
def restart_with_other_settings(walk):
    """Bad ones, or good ones again."""
    walk.bad_settings = not walk.bad_settings
    line = walk.rng.choice(BAD_SETTINGS) if walk.bad_settings else "maxChars: 20000"
    print(line)
    walk.host.stop()
    path = walk.host.profile / "cordis.patch.yml"
    others = (
        [row for row in yaml.safe_load(path.read_text()) or () if row.get("id") != "shears"] if path.exists() else []
    )
    path.write_text(f"- id: shears\n  config:\n    {line}\n" + (yaml.safe_dump(others) if others else ""))
    return walk.host.start()


@operation(2)
def switch_model(walk):
    """To any whose window holds the session. The host alone cannot rescue one that it does not."""
    size = sum(walk.prompt()[-1].sizes)
    name = walk.rng.choice(["deepseek-flash", "deepseek-flash", "small"])
    if size > walk.model.windows[name] * 0.6:
        return False
    print(f"switch to {name}")
    walk.host.select_model(walk.chat.id, name)
    walk.session.model = name
    return True


@operation(3)
def switch_permission(walk):
    preset = "read-only" if walk.session.may_write else walk.rng.choice(["workspace-write", "danger-full-access"])
    assert walk.chat.command(f"/permission {preset}")["kind"] == "success"
    walk.session.may_write ^= True
    return True
