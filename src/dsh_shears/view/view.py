"""What the model reads: the log's surface with every edit applied.

The log says which edits have landed and the store says which are wanted. The difference is pending. Nothing records
that a commit happened, so a crash at any point can neither lose an edit nor apply it twice.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from msgspec import json
from msgspec.structs import replace

from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.model import Block, Filter, Node, filtered
from dsh_shears.conversation.protection import standing
from dsh_shears.locale.words import Language, render
from dsh_shears.settings import Settings
from dsh_shears.view import apply, attempts, content, pinning, recall_tool
from dsh_shears.view.effects import Edits, Effects
from dsh_shears.view.layout import Layout, Placed
from dsh_shears.view.repeats import recalled, without_repeats

HEAD = -1  # the slot of a pin that no message precedes
LANGUAGE_PROMPTS = 20  # the latest ones decide


class View:
    """A snapshot, of now or of the log `through` an event. Build a new one when the log or the edits change."""

    def __init__(self, layout: Layout, edits: Edits, settings: Settings, through: int | None = None) -> None:
        self.layout, self.edits, self.settings, self.through = layout, edits, settings, through
        self.log = layout.log if through is None else layout.log.at(through)
        self.effects = effects = edits.effects() if settings.enabled else Effects()
        self.questions, setbacks = attempts.settle(effects, self.log)
        self.attempts = {turn: question for question in self.questions.values() for turn in question.turns}
        for setback in setbacks:
            attempts.undo_checkpoints(setback, effects, edits, layout)
        self.undone, self.dropped = effects.undone, effects.dropped
        self.rewrites, self.pins = effects.rewrites, effects.pins
        self.landed = {edit for edit, seq in layout.landed.items() if through is None or seq <= through}
        self.logged: Placed = layout.place(self.log.surface if through is None else layout.surface_at(through))

        self.placed = apply.unfold(self.logged, self.undone) if self.undone else self.logged
        self.pending: list[str] = []
        self.misfits: list[str] = []  # edits whose range changed before they reached the log
        for edit in effects.cuts:
            if edit in self.landed:
                continue
            if apply.fits(self.placed, plan := edits.plan(edit)):
                self.placed = apply.applied(self.placed, edit, plan)
                self.pending.append(edit)
            else:
                self.misfits.append(edit)
        self.items = [item for _, item in self.placed]

    def at(self, seq: int) -> "View":
        """The view that the answer at `seq` came from, with that answer. If nothing has changed since, it goes on."""
        edits = self.edits.before(self.log.nodes[seq].asked)
        changed = max(next(reversed(each), -1) for each in (self.layout.replacements, self.log.unanswered.values()))
        if edits is self.edits and changed <= seq and not self.pins_move:
            return self
        return View(self.layout, edits, self.settings, through=seq)

    def sent(self, answer: Node, settings: Settings) -> "View":
        """Exactly the request that this answer came from, given the settings of that time."""
        view = View(self.layout, self.edits.before(answer.asked), settings, through=answer.asked)
        view.offers_recall = f'"{recall_tool.NAME}"' in view.log.tools
        return view

    def is_dropped(self, item: Item) -> bool:
        return item.turn in self.dropped and not item.is_checkpoint and not standing(item)

    def edited(self, item: Item) -> Item:
        """The item with the text that the model reads for it."""
        if item.id in self.rewrites and self.settings.rewrite_in_context:
            rewrite = self.rewrites[item.id]
            item = replace(item, op="rewrite", edit=rewrite.edit, blocks=(rewrite.text,))
        elif item.key in self.outdated_recalls:
            item = replace(item, op="outdated", blocks=(render("en", "model.outdated-recall"),))
        filters = self.effects.filters and self._filters_for(item.origin)
        return replace(item, filters=filters) if filters else item

    def _filters_for(self, seq: int) -> tuple[Filter, ...]:
        return tuple(each for each in self.effects.filters.values() if each.concerns(seq))

    @cached_property
    def everywhere(self) -> tuple[Filter, ...]:
        """The filters that concern any text, which reports apply even to originals: they may hide a secret."""
        return self._filters_for(-1)

    def filtered(self, text: str) -> str:
        return filtered(Block("text", text), self.everywhere).text

    @cached_property
    def tool_definitions(self) -> dict[str, str]:
        """Those of the last request that the host made, as JSON text by name. Hidden ones are among them."""
        return {tool["name"]: json.encode(tool).decode() for tool in json.decode(self.log.tools or "[]")}

    @cached_property
    def hidden_tools(self) -> list[str]:
        names = (name for name in self.tool_definitions if name != recall_tool.NAME) if self.effects.tools else ()
        return self.effects.hidden_among(names)

    def read(self, items: Iterable[Item]) -> list[Item]:
        """Those of the items that the model reads, as it reads them."""
        return [self.edited(item) for item in items if not item.empty and not self.is_dropped(item)]

    @cached_property
    def steady(self) -> Placed:
        """The next request's messages, but for the pins that move."""
        if not self.settings.enabled:  # with no overlay, our marks in the log go out as they are written
            written = {slot: item if item.seq == slot else self.layout.item(slot) for slot, item in self.logged}
            return [(slot, item) for slot, item in written.items() if not self.log.nodes[slot].empty]
        if self.dropped or self.rewrites or self.effects.filters or self.outdated_recalls:
            placed = [(s, self.edited(i)) for s, i in self.placed if not i.empty and not self.is_dropped(i)]
        else:
            placed = [entry for entry in self.placed if not entry[1].empty]
        if self.landed:
            placed = without_repeats(self.log, placed)
        for name, pin in self.pins.items():
            if not pin.moves:  # it stays where it was made, so it moves only when the cache breaks anyway
                later = (at for at, (_, item) in enumerate(placed) if item.turn > pin.after and item.role != "system")
                self._insert(placed, next(later, len(placed)), name)
        return placed

    def _insert(self, placed: Placed, at: int, pin: str) -> None:
        placed.insert(at, (placed[at - 1][0] if at else HEAD, self.edited(pinning.pin_item(pin, self.pins[pin]))))

    @cached_property
    def pins_move(self) -> bool:
        return any(pin.moves for pin in self.pins.values())

    @cached_property
    def _said(self) -> list[pinning.Said]:
        """A view of the past may end with the answer that came of it."""
        asked = takewhile(
            lambda item: (item.seq, item.role) != (self.through, "assistant"), (i for _, i in self.steady)
        )
        return pinning.leading_up(list(asked))

    @cached_property
    def moving(self) -> pinning.Choice:
        return pinning.choose(self.log, self._said, self.pins, self.filtered) if self.pins_move else pinning.Choice()

    @cached_property
    def request(self) -> Placed:
        """The next request's messages."""
        placed = list(self.steady) if self.moving.sent else self.steady
        depths = {name: pinning.depth_of(self.pins[name]) for name in self.moving.sent}
        for inserted, name in enumerate(sorted(depths, key=lambda name: -depths[name])):
            self._insert(placed, pinning.position(self._said, depths[name]) + inserted, name)
        return placed

    @cached_property
    def shown(self) -> list[Item]:
        return [item for _, item in self.request]

    @cached_property
    def outdated_recalls(self) -> set[Key]:
        """The results of our recall tool that quote a message which the user has since removed or rewritten."""
        outdated: set[Key] = set()
        if self.log.recalls and self.settings.enabled:
            for result, quoted in recalled(self.layout).items():
                then = self.edits.before(result).effects()
                attempts.settle(then, self.log)
                if any(self._changed(item, then) for item in quoted):
                    outdated.add(result)
        return outdated

    def _changed(self, item: Item, then: Effects) -> bool:
        if item.key in self.omitted or (item.turn in self.dropped and item.turn not in then.dropped):
            return True
        old, new = then.rewrites.get(item.id), self.rewrites.get(item.id)
        return (old and old.text) != (new and new.text)

    @cached_property
    def omitted(self) -> set[Key]:
        """The original messages that the user took away with an omit, or with another plugin."""
        folded = [item for item in self.items if item.covers]
        kept = {item.key for item, _ in self.originals(folded, omitted=False)}
        return {item.key for item, _ in self.originals(folded, omitted=True)} - kept

    @cached_property
    def covering(self) -> dict[int, Item]:
        """For each turn that a checkpoint covers, in whole or in part, a piece of that checkpoint."""
        return {
            turn: item
            for item in self.items
            if item.is_checkpoint and not all(map(standing, item.covers))
            for turn in range(item.turn, item.last_turn + 1)
        }

    @cached_property
    def over(self) -> dict[str, Item]:
        """For the id of each message inside a checkpoint, a piece of that checkpoint."""
        checkpoints = (item for item in self.items if item.is_checkpoint)
        return {item.id: top for item, top in self.originals(checkpoints, omitted=True)}

    @cached_property
    def muted(self) -> set[int]:
        """The dropped turns that the log's own text leaves out too."""
        return {turn for slot, _ in self.logged for turn in self.layout.muted.get(slot, ())}

    @cached_property
    def turn_sizes(self) -> Counter[int]:
        """How many messages each turn was logged with."""
        return Counter(node.turn for node in self.log.nodes.values() if not node.replaces and node.role != "system")

    @cached_property
    def on_top(self) -> set[str]:
        """The edits whose checkpoints and stubs the model reads."""
        return {item.edit for item in self.items if item.covers}

    @cached_property
    def buried(self) -> dict[str, str]:
        """For each edit that a later one covers, the outermost such edit."""
        found: dict[str, str] = {}
        for top in self.items:
            stack = [top] if top.covers else []
            while stack:
                for item in stack.pop().covers:
                    if item.covers:
                        found[item.edit] = top.edit
                        stack.append(item)
        for edit in self.misfits:
            cut = self.effects.cuts[edit]
            if cut.served and cut.turn in self.covering:
                found[edit] = self.covering[cut.turn].edit
        return {edit: top for edit, top in found.items() if edit not in self.undone}

    @cached_property
    def withheld(self) -> set[Key]:
        """What the user took away without an omit checkpoint of its own standing over it."""
        keys = {key for cut in self.effects.cuts.values() for key in cut.withheld}
        keys.update(key for edit in self.landed - self.undone for key in self.layout.sealed.get(edit, ()))
        for edit in self.misfits:
            if self.effects.cuts[edit].served:
                keys.update(key for fold in self.edits.plan(edit).folds if fold.op == "omit" for key in fold.covers)
        return keys

    def originals(self, items: Iterable[Item], *, omitted: bool) -> Iterator[tuple[Item, Item]]:
        """Each logged message at or beneath the items, with the item that it lies under. Omitted ones on request."""
        withheld = set() if omitted else self.withheld
        for top in items:
            stack = [top]
            while stack:
                item = stack.pop()
                if item.group in withheld or (not omitted and item.op == "omit" and item.edit not in self.undone):
                    continue
                if item.covers:
                    stack.extend(reversed(item.covers))
                else:
                    yield item, top

    @cached_property
    def language(self) -> Language:
        from dsh_shears.condense.language import language  # late: listing turns has no need of its patterns

        prompts = [item for item, _ in self.originals(self.items, omitted=True) if item.is_prompt]
        return language(content.entries(self.log, prompts[-LANGUAGE_PROMPTS:]))

    @cached_property
    def offers_recall(self) -> bool:
        if self.settings.recall != "auto" or not self.settings.enabled:
            return self.settings.enabled and self.settings.recall == "always"
        buried = (item for edit in self.buried for item in self.layout.made.get(edit, ()))
        folded = any(item.op in ("trim", "summarize", "shrink") for item in (*self.items, *buried))
        return folded or bool(self.effects.earlier_sessions)

    @cached_property
    def needs_engine(self) -> bool:
        """Whether a request sent without the overlay would show the model something that the user changed."""
        if self.effects != Effects(undone=self.undone, cuts=self.effects.cuts) or self.pending:
            return True
        return any(
            item.edit in self.undone or (slot != item.seq and not item.empty) or item.key in self.outdated_recalls
            for slot, item in self.logged
        )
