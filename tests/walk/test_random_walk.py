"""Random prompts, edits, undos, forks and mishaps on the real host, judged by a record that the test keeps itself.

Every model call, a subagent's too, must hold what the user kept and nothing else, and no file may lose its text. At the
end of each family of sessions, undoing everything must give the original messages, and every past request must then
still be reported as the model received it. At the very end each log must open without the plugin.

    SHEARS_WALK_OPERATIONS=2500 SHEARS_WALK_SEEDS=1,2 uv run pytest -n 2 --dist load -rP tests/walk

SHEARS_WALK_WITHOUT=fork,redo leaves operations out, to narrow a failure down.
"""

import os
import random
from collections import Counter
from itertools import chain

import pytest
from support.wire import NO_UPLOAD, remove_plugin
from walk import ending, handoffs, mishaps, moving, operations, subagents, turns  # noqa: F401 (each adds its operations)
from walk.walker import Walker

OPERATIONS = int(os.environ.get("SHEARS_WALK_OPERATIONS", "150"))
SEEDS = [int(seed) for seed in os.environ.get("SHEARS_WALK_SEEDS", "1").split(",")]
WITHOUT = os.environ.get("SHEARS_WALK_WITHOUT", "").split(",")
WEIGHTS = {each: weight for each, weight in operations.WEIGHTS.items() if each.__name__ not in WITHOUT}
PER_FAMILY = 150
CLOCK = """
const now = Date.now;
export function apply() { Date.now = () => now() + 1000 * Number(process.env.CLOCK_SKEW ?? 0); }
"""


def untried(done):
    """Every run must have each operation take effect, but for the rare ones with no prelude, which cost a restart."""
    return [each for each in WEIGHTS if (WEIGHTS[each] >= 1 or operations.PRELUDES[each]) and not done[each.__name__]]


def pick(rng, done):
    """One that has been tried in vain comes with its prelude."""
    if untried(done) and rng.random() < 0.6:
        chosen = rng.choice(untried(done))
        return [*operations.PRELUDES[chosen] * (chosen.__name__ in done), chosen]
    return rng.choices([*WEIGHTS], [*WEIGHTS.values()])


def wander(walk, done):
    """One family of sessions. Up to four operations pile up before each prompt; those that take effect are counted."""
    goal = done.total() + PER_FAMILY
    walk.begin_a_family()
    done["prompt"] += sum(bool(turns.prompt(walk)) for _ in range(3))
    while done.total() < goal or (goal >= OPERATIONS and untried(done) and done.total() < goal + PER_FAMILY):
        picked = (each for _ in range(walk.rng.randint(1, 4)) for each in pick(walk.rng, done))
        for operation in chain(picked, [turns.prompt]):
            print(operation.__name__)
            done[operation.__name__] += bool(operation(walk))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_model_reads_what_the_user_kept_and_nothing_else(make_host, model, seed, capsys):
    sizes = {"window": 100_000, "models": mishaps.MODELS, "compact_at": 34_000, "retain": 4_000}
    host = make_host(**sizes, lean=True, probes={"clock": CLOCK}, patches=[NO_UPLOAD])
    walk, done, chats, pruned = Walker(host, model, random.Random(seed)), Counter(), [], 0
    while done.total() < OPERATIONS:
        wander(walk, done)
        if walk.bad_settings:
            mishaps.restart_with_other_settings(walk)
        for session in walk.family:
            walk.enter(session)
            replaced = (event for event in host.events(walk.chat.id, "tool/result") if event["surfaceOp"] != "append")
            pruned += sum("middle pruned" in str(event["data"]) for event in replaced)
            ending.check_that_all_can_be_undone(walk)
            ending.check_past_requests(walk)
            chats.append(walk.chat)
        subagents.let_all_finish(walk)
        capsys.readouterr()  # only the steps of a family that fails are worth showing

    remove_plugin(host)
    for chat in chats:
        chat.ask()
        model.requests.clear()
    print(f"{done.total()} operations in {len(chats)} sessions: {dict(done)}")
    print(f"model calls checked: {dict(walk.calls)}; results that the host pruned: {pruned}")
    assert not [each.__name__ for each in untried(done)]
