"""What every edit must pass, undo and redo too. A check sees the views before and after, and refuses or warns."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from dsh_shears.conversation.item import Item
from dsh_shears.conversation.protection import standing
from dsh_shears.edits import pin
from dsh_shears.edits.edit import Change
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.session import copy_warnings, removal_warnings
from dsh_shears.session.outcome import Outcome
from dsh_shears.session.session import Session
from dsh_shears.view import pinning, ranges
from dsh_shears.view.view import View


class Trial(Struct):
    session: Session
    change: Change
    before: View
    after: View
    outcome: Outcome


def _size(trial: Trial) -> None:
    outcome, target = trial.outcome, trial.change.target
    before, after, window = outcome.tokens_before, outcome.tokens_after, outcome.window
    if trial.change.must_shrink and after >= before:
        raise ShearsError("not-smaller", before=before, after=after)
    if target and after > target:
        outcome.warn("over-target", phrase("caution.over-target", target=target))
    if after > before:
        if window and after > window:
            raise ShearsError("over-window", tokens=after, window=window)
        limits = trial.session.policy.limits(trial.session.log)
        if limits and after >= limits[0]:
            outcome.warn("compacts-again", phrase("caution.compacts-again", tokens=after, threshold=limits[0]))


def _images(trial: Trial) -> None:
    """The real limit depends on the route, so this only warns. The bridge keeps each request within it."""
    if trial.outcome.tokens_after <= trial.outcome.tokens_before:
        return

    def size(items: Iterable[Item]) -> int:
        return trial.session.host.image_bytes(trial.after.messages([i for i in items if i.role != "assistant"]))

    was = {item.key for item in trial.before.shown}
    back = size(item for item in trial.after.shown if item.key not in was)
    if back and (total := size(trial.after.shown)) > trial.session.host.max_image_bytes:
        trial.outcome.warn("too-many-images", phrase("caution.too-many-images", size=round(total / 10**6)))


def _hidden(trial: Trial) -> None:
    for code, words in removal_warnings.cautions(trial.session, trial.change, trial.before, trial.after):
        trial.outcome.warn(code, words)


def _pin_limit(trial: Trial) -> None:
    before, after = (sum(len(each.text) for each in view.effects.pins.values()) for view in (trial.before, trial.after))
    if after > max(before, pin.MAX_CHARS):
        raise ShearsError("pins-too-large", chars=after, limit=pin.MAX_CHARS)


def _pins_leave_room(trial: Trial) -> None:
    """No compaction can make room among pins, so those that are always sent may have half of the window."""

    def always(view: View) -> int:
        return sum(trial.session.measure.text(each.text) for each in view.pins.values() if not each.when)

    window = trial.outcome.window
    tokens = always(trial.after) if trial.after.pins != trial.before.pins else 0
    if window and tokens > window // 2 and tokens > always(trial.before):
        raise ShearsError("pins-too-large", "window", tokens=tokens, window=window)


def _moving_pins(trial: Trial) -> None:
    """Their cost in the cache comes with every turn, and not with the edit."""
    before, after, measure = trial.before, trial.after, trial.session.measure
    new = [each for name, each in after.effects.pins.items() if each.moves and before.effects.pins.get(name) != each]
    if not new:
        return
    own = sum(measure.text(pinning.pin_text(each)) for each in new) // len(new)
    more = measure.tokens(pinning.displaced([item for _, item in after.steady], max(map(pinning.depth_of, new))))
    trial.outcome.warn("moves", phrase("caution.moves", n=len(new), own=own, more=more))
    if crowded := [name for name in after.moving.crowded if name not in before.moving.crowded]:
        trial.outcome.warn("crowded", phrase("caution.crowded", pins=crowded))


def _pinned_copies(trial: Trial) -> None:
    """A pin is a copy, so it outlives any change to the message that it came from."""

    def fate(view: View, turn: int, message: str) -> object:
        checkpoint = view.over.get(message)
        return turn in view.dropped, view.effects.rewrites.get(message), bool(checkpoint and checkpoint.is_omit)

    copies = [
        name
        for name, each in trial.after.pins.items()
        if each.source and fate(trial.before, *each.source) != fate(trial.after, *each.source)
    ]
    if copies:
        trial.outcome.warn("pinned", phrase("caution.pinned", n=len(copies), pins=copies))


def _one_attempt(trial: Trial) -> None:
    """A checkpoint holds the attempt that was chosen when it was made, and a running turn needs its own prompt."""
    before, after, session = trial.before, trial.after, trial.session
    for first in before.questions.keys() | after.questions.keys():
        swapped = {view.questions[first].chosen if first in view.questions else first for view in (before, after)}
        if len(swapped) > 1:
            if session.answering in swapped:
                raise ShearsError("busy", "answering", turn=session.answering)
            if trial.change.kind != "import":  # its merge has brought the choices and the checkpoints into line
                ranges.require_uncovered(after, sorted(swapped))


def _answers_without_prompts(trial: Trial) -> None:
    """A turn that carries on a failed one has no prompt of its own."""
    if trial.change.must_shrink:
        return
    gone = {item.turn for item in trial.change.removed}
    following = {turn + 1 for turn in gone} - gone
    said = [item for item in trial.after.shown if item.turn in following and not standing(item)]
    if orphans := {item.turn for item in said} - {item.turn for item in said if item.role == "user"}:
        trial.outcome.warn("no-prompt", phrase("caution.no-prompt", turn=min(orphans)))


def _other_sessions(trial: Trial) -> None:
    for code, words in copy_warnings.cautions(trial.session, trial.change, trial.before, trial.after):
        trial.outcome.warn(code, words)


def _log_upload(trial: Trial) -> None:
    added = len(trial.after.replacements.steps) > len(trial.before.replacements.steps)
    if added and (upload := trial.session.host.log_upload()) != "off":
        trial.outcome.warn("log-upload", phrase("caution.upload-held" if upload == "held" else "caution.upload-on"))


CHECKS: list[Callable[[Trial], None]] = [
    _one_attempt,
    _pin_limit,
    _size,
    _pins_leave_room,
    _moving_pins,
    _images,
    _hidden,
    _pinned_copies,
    _answers_without_prompts,
    _other_sessions,
    _log_upload,
]
