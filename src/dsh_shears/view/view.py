"""What the model reads: the log's surface with every edit applied.

The log says which edits have landed and the store says which are wanted. The difference is pending. Nothing records
that a commit happened, so a crash at any point can neither lose an edit nor apply it twice.

It is also the one door to a session's text. `messages`, `entries`, `text`, `title`, `pins` and `rewrites` have passed
every replacement once, and `effects` holds the originals. `tests/test_one_door.py` lists who may go round it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import takewhile

from msgspec.structs import replace

from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange, unfolded
from dsh_shears.conversation.item import Item, Key
from dsh_shears.conversation.model import Filter, Message, Node
from dsh_shears.conversation.protection import standing
from dsh_shears.locale.words import Language, render
from dsh_shears.replacing.replacements import Replacements
from dsh_shears.replacing.restoring import Tracer, to_store
from dsh_shears.settings import Settings
from dsh_shears.view import apply, attempts, content, definitions, fold_tool, pinning, recall_tool, reminders
from dsh_shears.view.authorship import Authorship, perhaps_by_model
from dsh_shears.view.effects import Edits, Effects, Pinned, Rewritten
from dsh_shears.view.layout import Layout, Placed, beneath, walk
from dsh_shears.view.recalled import outdated
from dsh_shears.view.repeats import without_repeats

HEAD = -1  # the slot of a pin that no message precedes
LANGUAGE_PROMPTS = 20  # the latest ones decide


class View:
    """A snapshot, of now or of the log `through` an event. Build a new one when the log or the edits change."""

    def __init__(self, layout: Layout, edits: Edits, settings: Settings, through: int | None = None) -> None:
        self.layout, self.edits, self.settings, self.through = layout, edits, settings, through
        self.log = layout.log if through is None else layout.log.at(through)
        self.effects = effects = edits.effects() if settings.enabled else Effects()
        self.questions, failures = attempts.drop_unchosen(effects, self.log)
        self.attempts = {turn: question for question in self.questions.values() for turn in question.turns}
        for failure in failures:
            attempts.undo_checkpoints(failure, effects, edits, layout)
        self.undone, self.dropped = effects.undone, effects.dropped
        self.replacements = effects.replacements
        self._showing = self.replacements  # what texts are shown with; a view of the past adds later ones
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
        """The view that the answer at `seq` came from, with that answer; this very view if nothing has changed."""
        edits = self.edits.before(self.log.nodes[seq].asked)
        changed = max(next(reversed(each), -1) for each in (self.layout.replacements, self.log.unanswered.values()))
        switched = reminders.switched_off(self) or self.offers_fold != fold_tool.is_among(self.log.tools)
        if edits is self.edits and changed <= seq and not (self.pins_move or switched):
            return self
        return View(self.layout, edits, self.settings, through=seq)

    def sent(self, answer: Node, settings: Settings) -> "View":
        """Exactly the request that this answer came from, given the settings of that time."""
        view = View(self.layout, self.edits.before(answer.asked), settings, through=answer.asked)
        later = (step for step in self._showing.steps if step not in view.replacements.steps)
        view._showing = Replacements((*view.replacements.steps, *later))  # they may hide a secret
        view.offers_recall = recall_tool.is_among(view.log.tools)
        return view

    def effects_before(self, seq: int) -> Effects:
        """Of the edits that were made before that event."""
        effects = self.edits.before(seq).effects()
        attempts.drop_unchosen(effects, self.log)
        return effects

    def is_dropped(self, item: Item) -> bool:
        return item.turn in self.dropped and not item.is_checkpoint and not standing(item)

    def edited(self, item: Item) -> Item:
        """The item with the text that the model reads for it."""
        if item.id in self.effects.rewrites and self.settings.rewrite_in_context:
            rewrite = self.effects.rewrites[item.id]
            item = replace(item, op="rewrite", edit=rewrite.edit, blocks=(rewrite.text,))
        elif item.key in self.outdated_recalls:
            item = replace(item, op="outdated", blocks=(render("en", "model.outdated-recall"),))
        if self.effects.images:
            lines = tuple(each.lines for each in self.effects.images.values() if item.origin in each.seqs)
            item = replace(item, filters=lines) if lines else item
        return self._replaced(item, self.replacements)

    def _replaced(self, item: Item, replacements: Replacements, tracer: Tracer | None = None) -> Item:
        if not replacements:
            return item
        if under := self._authorship.written_under(item):
            replacements = replace(replacements, written_under=under, perhaps=perhaps_by_model(self.log, item))
        last = partial(tracer.block, replacements) if tracer else replacements
        return replace(item, filters=(*_without_replacements(item), last))

    @cached_property
    def _authorship(self) -> Authorship:
        return Authorship(self.log, self.edits, self.effects.substitutions)

    def messages(self, items: Iterable[Item]) -> list[Message]:
        """Of items as `edited` gives them, or of original ones: a replaced text is kept out of those too."""
        return content.messages(self.log, [self._replaced(item, self._showing) for item in items])

    def entries(self, items: Iterable[Item], tracer: Tracer | None = None) -> list[Entry]:
        """`messages`, with their places. Give a `tracer` if what is made from them will be stored."""
        return content.entries(self.log, [self._replaced(item, self._showing, tracer) for item in items])

    def work(self, items: Iterable[Item]) -> list[Exchange]:
        """Every tool call among the items with its result, those that a program made too."""
        work = [item for item in items if item.calls or item.role == "tool" or item.nature == "request"]
        return list(unfolded(self.log.exchanges(self.entries(work))))

    @property
    def all_work(self) -> list[Exchange]:
        return self.work(beneath(self.items))

    def text(self, original: str) -> str:
        """A text that the user typed or that we stored, as the model reads it."""
        return self._showing.shown(original)

    def text_again(self, text: str) -> str:
        """The same for a text that may have been shown already, and that must not be changed twice."""
        return self.text(self._showing.as_original(text))

    def to_store(self, edited: str, original: str | Item = "") -> str:
        """The original wording of a text that a person or a model made from how `original` is shown."""
        if not self.replacements:
            return edited
        return to_store(self.replacements, original if isinstance(original, str) else self.original(original), edited)

    def unreplaced(self, item: Item) -> Item:
        """An edited item with no replacement, for the host to log again."""
        return replace(item, filters=_without_replacements(item))

    def same(self, one: Item, other: Item) -> bool:
        """Whether the model reads the same for two items, each as its own view has edited it."""
        return content.same(self.log, one, other)

    def original(self, item: Item) -> str:
        """The text of an item with no replacement, to be stored. It is never to be shown."""
        return "\n".join(self.original_blocks(item))

    def original_blocks(self, item: Item) -> list[str]:
        under = self._authorship.written_under(item)
        (message,) = content.messages(self.log, [replace(item, filters=())])
        source = Replacements(written_under=under, perhaps=perhaps_by_model(self.log, item))
        return [source.shown(block.text) for block in message.content if block.type == "text"]

    @property
    def title(self) -> str:
        return self._showing.clipped(self.log.title)

    @cached_property
    def pins(self) -> dict[str, Pinned]:
        if not self._showing:
            return self.effects.pins
        return {
            name: replace(
                pin, text=self.text(pin.text), when=tuple(map(self.text, pin.when)), title=self.text(pin.title)
            )
            for name, pin in self.effects.pins.items()
        }

    @cached_property
    def rewrites(self) -> dict[str, Rewritten]:
        return {name: replace(each, text=self.text(each.text)) for name, each in self.effects.rewrites.items()}

    @cached_property
    def tool_definitions(self) -> dict[str, str]:
        """Those of the last request that the host made, and those that we had it leave out. As JSON text, by name."""
        known = definitions.known(self.log, self.edits, self.through)
        return {name: definitions.shown(text, self._showing) for name, text in known.items()}

    @cached_property
    def tool_names(self) -> list[str]:
        """One that was hidden from the start, as after a hand-off, is known only by the name or pattern that hid it."""
        names = list(self.tool_definitions)
        patterns = dict.fromkeys(switch.pattern for switch in self.effects.tools if switch.hidden)
        return names + [each for each in self.hidden_among(patterns) if not any(fnmatchcase(n, each) for n in names)]

    @cached_property
    def hidden_tools(self) -> list[str]:
        return self.hidden_among(self.tool_names) if self.effects.tools else []

    @property
    def offered_tools(self) -> dict[str, str]:
        return {name: text for name, text in self.tool_definitions.items() if name not in self.hidden_tools}

    @property
    def tool_changes(self) -> object:
        """What we add to the host's tools and take from them, to compare with another view's."""
        return self.offers_recall, self.hidden_tools

    def hidden_among(self, tools: Iterable[str]) -> list[str]:
        return self.effects.hidden_among(name for name in tools if name != recall_tool.NAME)

    def read(self, items: Iterable[Item]) -> list[Item]:
        """Those of the items that the model reads, as it reads them."""
        return [self.edited(item) for item in items if not item.empty and not self.is_dropped(item)]

    @cached_property
    def steady(self) -> Placed:
        """The next request's messages, but for the pins that move."""
        if not self.settings.enabled:  # with no overlay, our marks in the log go out as they are written
            written = {slot: item if item.seq == slot else self.layout.item(slot) for slot, item in self.logged}
            return [(slot, item) for slot, item in written.items() if not self.log.nodes[slot].empty]
        if self.dropped or self.effects.rewrites or self.effects.images or self.replacements or self.outdated_recalls:
            placed = [(s, self.edited(i)) for s, i in self.placed if not i.empty and not self.is_dropped(i)]
        else:
            placed = [entry for entry in self.placed if not entry[1].empty]
        if self.landed:
            placed = without_repeats(self.log, placed)
        if self.layout.reminders and not reminders.switched_off(self):
            placed = reminders.with_reminders(self, placed)
        for name, pin in self.effects.pins.items():
            if not pin.moves:  # it stays where it was made, so it moves only when the cache breaks anyway
                later = (at for at, (_, item) in enumerate(placed) if item.turn > pin.after and item.role != "system")
                self._insert(placed, next(later, len(placed)), name)
        return placed

    def _insert(self, placed: Placed, at: int, pin: str) -> None:
        item = self.edited(pinning.pin_item(pin, self.effects.pins[pin]))
        placed.insert(at, (placed[at - 1][0] if at else HEAD, item))

    @cached_property
    def pins_move(self) -> bool:
        return any(pin.moves for pin in self.effects.pins.values())

    @cached_property
    def _said(self) -> list[pinning.ChatMessage]:
        """A view of the past may end with the answer that came of it."""
        asked = takewhile(
            lambda item: (item.seq, item.role) != (self.through, "assistant"), (i for _, i in self.steady)
        )
        return pinning.leading_up(list(asked))

    @cached_property
    def moving(self) -> pinning.PinSelection:
        if not self.pins_move:
            return pinning.PinSelection()
        return pinning.choose(self.log, self._said, self.effects.pins, self.replacements.shown)

    @cached_property
    def request(self) -> Placed:
        """The next request's messages."""
        placed = list(self.steady) if self.moving.sent else self.steady
        depths = {name: pinning.depth_of(self.effects.pins[name]) for name in self.moving.sent}
        for inserted, name in enumerate(sorted(depths, key=lambda name: -depths[name])):
            self._insert(placed, pinning.position(self._said, depths[name]) + inserted, name)
        return placed

    @cached_property
    def shown(self) -> list[Item]:
        return [item for _, item in self.request]

    @cached_property
    def outdated_recalls(self) -> set[Key]:
        """The results of our recall tool that quote something which the user has since removed or changed."""
        return outdated(self) if self.log.recalls and self.settings.enabled else set()

    @cached_property
    def omitted(self) -> set[Key]:
        """The original messages that the user took away with an omit, or with another plugin."""
        folded = [item for item in self.items if item.covers]
        return {item.key for item in beneath(folded)} - {item.key for item in self.originals(folded)}

    @cached_property
    def folded(self) -> frozenset[int]:
        """The seqs of the original messages that the model can only recall."""
        return frozenset(item.origin for item in self.originals([top for top in self.items if top.covers]))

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
        return {item.id: top for top in self.items if top.is_checkpoint for item in beneath([top])}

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
        tops = (top for top in self.items if top.covers)
        found = {item.edit: top.edit for top in tops for item in walk(top.covers, lambda _: True) if item.covers}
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
                keys.update(key for fold in self.edits.plan(edit).folds if fold.is_omit for key in fold.covers)
        return keys

    def originals(self, items: Sequence[Item]) -> Iterator[Item]:
        """The logged messages at or beneath the items, but for those that the user took away."""
        found = walk(items, lambda top: top.group not in self.withheld and (not top.is_omit or top.edit in self.undone))
        return (item for item in found if not item.covers and item.group not in self.withheld)

    @property
    def prompts(self) -> list[Item]:
        """Those that the model reads or can recall, as edited."""
        return self.read(item for item in self.originals(self.items) if item.is_prompt)

    @cached_property
    def language(self) -> Language:
        from dsh_shears.condense.language import language  # late: listing turns has no need of its patterns

        prompts = [item for item in beneath(self.items) if item.is_prompt]
        return language(content.entries(self.log, prompts[-LANGUAGE_PROMPTS:]))

    @cached_property
    def offers_recall(self) -> bool:
        if self.settings.recall != "auto" or not self.settings.enabled:
            return self.settings.enabled and self.settings.recall == "always"
        return self.shortened or bool(self.effects.earlier_sessions)

    @cached_property
    def offers_fold(self) -> bool:
        """As the last request did. For a view of the next one, the session sets it."""
        return fold_tool.is_among(self.log.tools)

    @property
    def hides_fold(self) -> bool:
        return bool(self.hidden_among([fold_tool.NAME]))

    @cached_property
    def shortened(self) -> bool:
        """Whether we have folded any of the history, even if the host has since compacted that."""
        buried = (item for edit in self.buried for item in self.layout.made.get(edit, ()))
        return any(item.needs_recall for item in (*self.items, *buried))

    @cached_property
    def needs_engine(self) -> bool:
        """Whether a request sent without the overlay would show the model something that the user changed."""
        in_log = Effects(undone=self.undone, cuts=self.effects.cuts, substitutions=self.effects.substitutions)
        in_log.redone_compactions = self.effects.redone_compactions
        if self.effects != in_log or self.replacements or self.pending:
            return True
        return any(
            item.edit in self.undone or (slot != item.seq and not item.empty) or item.key in self.outdated_recalls
            for slot, item in self.logged
        )


def _without_replacements(item: Item) -> tuple[Filter, ...]:
    return tuple(each for each in item.filters if not isinstance(each, Replacements))
