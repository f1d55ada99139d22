"""Plans that free context with no model call: trim, shrink, and fit, which uses both."""

from collections.abc import Container, Sequence, Set
from contextlib import nullcontext
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.condense import notes as note_text
from dsh_shears.condense.digest import Digest, Size, digest
from dsh_shears.condense.notes import Note
from dsh_shears.condense.stubs import stub
from dsh_shears.conversation.exchange import forget_output
from dsh_shears.conversation.item import Item, Key, RangeOp
from dsh_shears.conversation.protection import extent, standing, steps
from dsh_shears.conversation.tokens import parse_amount, text_tokens
from dsh_shears.conversation.turns import TurnRange
from dsh_shears.locale.errors import ShearsError
from dsh_shears.replacing.restoring import Tracer
from dsh_shears.view import ranges, recall_tool, sources
from dsh_shears.view.keys import stub_text
from dsh_shears.view.layout import walk
from dsh_shears.view.measure import RECALL_TOKENS, Measure
from dsh_shears.view.plan import Plan
from dsh_shears.view.unlocked import Unlocked
from dsh_shears.view.view import View

MODES = {"normal": (0.3, 6_000), "deep": (0.1, 2_500)}  # the share kept word for word, and the least
DIGEST_SHARE = 0.15  # of the tokens that it replaces
DIGEST_OF_WINDOW = 0.2  # the most that a digest takes by default
DIGEST_OF_TARGET = 1 / 3  # the most that a fit sets aside for a digest
SMALL_DIGEST = 600  # tokens; a short history may take this much, whatever its share
LEAST_DIGEST = 200  # tokens; less holds little but the headings
LINE_TOKENS = 12  # about what a digest adds for each message: a label, or a line of work
LEAST_TRIM = 0.03  # of the conversation
LEAST_SAVING = 50  # tokens; a smaller result is not worth a stub


class Cut(Struct):
    """A plan, with the items that it takes and the notes that go with each range."""

    plan: Plan
    items: list[Item]
    notes: dict[int, list[Note]] = {}
    digest: Digest | None = None


class Stub(Struct):
    item: Item
    text: str
    saving: int


def recall_name(view: View) -> str | None:
    return None if view.settings.recall == "never" else recall_tool.NAME


def kept_output(view: View, items: Sequence[Item]) -> str:
    """The tool output among the items, word for word and as an original text."""
    from dsh_shears.condense import summary  # late: a trim has no need of it

    tracer = Tracer(view.replacements)
    return tracer.original(summary.kept_output(sources.for_summary(view, items, tracer), view.language))


def digest_of(
    view: View,
    items: Sequence[Item],
    size: Size,
    through: int | None = None,
    *,
    tool_output: bool = True,
    handoff: bool = False,
    recall: bool = True,
    unlocked: Unlocked = nullcontext,
) -> Digest:
    """A digest of the items up to seq `through`, as an original text. It is refused if `size` holds nothing of them."""
    tracer = Tracer(view.replacements)
    entries = sources.for_digest(view, items, through, tracer)
    last = entries[-1] if entries else None
    cut_short = last and any(
        n.turn == last.turn and n.seq > last.seq and not n.replaces for n in view.log.nodes.values()
    )
    endings = {
        number: turn.reason
        for number, turn in view.log.turns.items()
        if turn.reason and not (last and cut_short and number == last.turn)
    }
    calls = view.log.exchanges(entries)
    if not tool_output:
        forget_output(entries, calls)
    tool = recall_name(view) if recall else None
    spans, opens = _summary_spans(items), sources.opens_session(view, items)
    with unlocked():
        made = digest(
            entries, calls, size, endings=endings, spans=spans, recall_tool=tool, opens=opens, handoff=handoff
        )
        made.text, made.page = tracer.original(made.text), tracer.original(made.page)
    if not (made.text or made.page) and any(
        block.type != "reasoning" for each in entries for block in each.message.content
    ):
        raise ShearsError("invalid-amount", "digest")
    return made


def _summary_spans(items: Sequence[Item]) -> dict[int, TurnRange]:
    checkpoints: dict[Key, list[Item]] = {}
    for item in walk(items, lambda _: True):
        if item.is_checkpoint:
            checkpoints.setdefault(item.group, []).append(item)
    return {piece.origin: extent(pieces) for pieces in checkpoints.values() for piece in pieces}


def default_digest(view: View, items: Sequence[Item], *, tool_output: bool = True) -> Digest:
    """What would stand for the items, at the default size."""
    return _nonempty_digest(view, items, default_size(view, items), tool_output=tool_output)


def _nonempty_digest(
    view: View, items: Sequence[Item], size: Size, *, tool_output: bool = True, unlocked: Unlocked = nullcontext
) -> Digest:
    made = digest_of(view, items, size, tool_output=tool_output, unlocked=unlocked)
    if not made.text:
        raise ShearsError("nothing-to-do", "nothing-to-digest")
    return made


def default_size(view: View, items: Sequence[Item], *, replacing: bool = True) -> Size:
    """A share of the items' tokens, plus those of any digest or summary among them.

    A digest that is `replacing` a short history gets only half of it, since it has to come out smaller.
    """
    read = view.read(items)
    weights = Measure(view.log).each(read)
    wanted = sum(each if item.is_checkpoint else each * DIGEST_SHARE for item, each in zip(read, weights, strict=True))
    least = max(LEAST_DIGEST, min(SMALL_DIGEST, sum(weights) // 2)) if replacing else SMALL_DIGEST
    most = DIGEST_OF_WINDOW * view.log.window if view.log.window else wanted
    limit = int(max(least, min(wanted, most)))
    return Size(limit, text_tokens, limit // 2 if replacing else limit)


def chosen_size(measure: Measure, view: View, items: Sequence[Item], amount: str | None) -> Size:
    """`amount` is tokens, or a share of the items."""
    if amount is None:
        return default_size(view, items)
    return Size(int(parse_amount(amount, measure.tokens(view.read(items))) / measure.scale), text_tokens)


def digested(view: View, items: list[Item], size: Size, unlocked: Unlocked = nullcontext) -> Cut:
    made = _nonempty_digest(view, items, size, unlocked=unlocked)
    return replace(standing_in(view, items, "trim", [made.text]), digest=made)


def standing_in(view: View, items: list[Item], op: RangeOp, blocks: list[str]) -> Cut:
    """The blocks take the place of the items. The user's notes on those follow them."""
    notes = sources.carried_notes(view, items)
    plan = Plan([ranges.fold(view, items, op, [*blocks, *note_blocks(view, notes)])])
    return Cut(plan, items, {0: notes} if notes else {})


def note_blocks(view: View, notes: Sequence[Note]) -> list[str]:
    return [note_text.block(note, view.language) for note in notes]


class Trimmer:
    """The steps of one view that may be cut, oldest first, and what each weighs."""

    def __init__(
        self, view: View, measure: Measure, long_above: int | None = None, kept: Set[Key] | None = None
    ) -> None:
        """`kept` stays as it is. By default that is what `keepOutput` lists."""
        self.view, self.measure = view, measure
        self.protected = set(ranges.protection(view, measure, long_above))
        self.protected |= ranges.kept_by_setting(view) if kept is None else kept
        read = view.read(view.items)
        self.weights = dict(zip((item.key for item in read), measure.each(read), strict=True))
        self.steps = steps([item for item in view.items if item.key not in self.protected])
        self.talk = self.weigh([item for item in view.items if not standing(item)])

    def weigh(self, items: Sequence[Item]) -> int:
        return sum(self.weights.get(item.key, 0) for item in items)

    def mode_keep(self, mode: str) -> int:
        share, least = MODES[mode]
        return max(least, round(share * min(self.talk, self.view.log.window or self.talk)))

    def older_than(self, keep: int) -> list[Item]:
        """All that may be cut but the latest `keep` tokens."""
        left = [self.talk - cut for cut in accumulate(map(self.weigh, self.steps), initial=0)]
        count = sum(tokens >= keep for tokens in left[1:])
        if count < len(self.steps) and left[count] > 2 * keep + MODES["normal"][1]:
            count += 1  # one huge step lies across the line, and keeping it would free too little
        if self.talk - left[count] < LEAST_TRIM * self.talk:
            count = 0  # it would cost the whole cache and free next to nothing
        return self._oldest(count)

    def shrink(self, seqs: Container[int] | None = None) -> Cut:
        return with_stubs([s for s in self.stubs() if seqs is None or s.item.origin in seqs])

    def fit(self, target: int, spare: int = 0, slack: int = 0) -> Cut:
        """Stub old tool output until the request is under `target`; digest the oldest steps only if that fails.

        The latest `spare` tokens keep their output. It goes up to `slack` over, rather than squeeze the digest.
        """
        over = self.measure.total(self.view) - target
        if over <= 0:
            raise ShearsError("nothing-to-do", "under-target", target=target)
        if recall_name(self.view) and not self.view.offers_recall:
            over += round(RECALL_TOKENS * self.measure.scale) + 1
        newest = self.view.items[::-1]
        behind = accumulate(self.weights.get(item.key, 0) for item in newest)
        spared = {item.key for item, tokens in zip(newest, behind, strict=True) if tokens <= spare}
        stubs = [each for each in self.stubs() if each.item.key not in spared]
        cut = Cut(Plan(), [])
        short = over - sum(each.saving for each in stubs)
        if short > 0:  # a digest comes first, so it ends every reminder
            lapsing = self.measure.tokens([item for item in self.view.shown if item.is_reminder])
            cut = self._digest_oldest(short - lapsing, {each.item.key: each.saving for each in stubs}, target, slack)
            over -= lapsing + self.weigh(cut.items) - self._weigh_text(cut)
            taken = {item.key for item in cut.items}
            stubs = [each for each in stubs if each.item.key not in taken]
        return with_stubs(_just_enough(stubs, over), cut)

    def stubs(self) -> list[Stub]:
        """A stub for each old tool result that did not fail and is worth one."""
        items = self.view.read([item for part in self.steps for item in part if item.calls or item.role == "tool"])
        results = {item.origin: item for item in items if item.role == "tool" and not item.is_stub}
        tracer = Tracer(self.view.replacements)
        found = []
        for exchange in self.view.log.exchanges(self.view.entries(items, tracer)):
            item = results.get(exchange.result.seq) if exchange.result else None
            if item and not (exchange.failed or exchange.keep):
                text = tracer.original(stub(exchange, self.view.language, recall_name(self.view)))
                saving = self.weights[item.key] - self.measure.text(stub_text("000000", self.view.text(text)))
                if saving >= LEAST_SAVING:
                    found.append(Stub(item, text, saving))
        return found

    def _digest_oldest(self, short: int, savings: dict[Key, int], target: int, slack: int) -> Cut:
        """Digest as few steps as free `short` tokens beyond what their stubs would, with room for all their talk."""
        gains = list(accumulate(self.weigh(part) - sum(savings.get(i.key, 0) for i in part) for part in self.steps))
        notes = self.measure.text("".join(note_blocks(self.view, sources.carried_notes(self.view, self.view.items))))
        most = max(SMALL_DIGEST, DIGEST_OF_TARGET * target)
        wanted = [min(most, talk) for talk in accumulate(map(self._talk_tokens, self.steps), initial=SMALL_DIGEST)][1:]
        count = next((i + 1 for i, gain in enumerate(gains) if gain - wanted[i] - notes >= short), len(gains))
        items = self._oldest(count)
        room = gains[count - 1] - notes - short
        room = max(room, int(min(wanted[count - 1], room + slack)))
        if room < LEAST_DIGEST:  # the target is out of reach, and a tiny digest would not bring it much nearer
            room = int(min(most, default_size(self.view, items).limit))
        return digested(self.view, items, Size(int(room / self.measure.scale) - 1, text_tokens, LEAST_DIGEST // 2))

    def _talk_tokens(self, step: Sequence[Item]) -> float:
        spoken = self.view.read([item for item in step if item.role != "tool"])
        return sum(parts[0] + LINE_TOKENS for parts in self.measure.parts(spoken)) * self.measure.scale

    def _weigh_text(self, cut: Cut) -> int:
        return sum(self.measure.text(self.view.text(block)) for fold in cut.plan.folds for block in fold.blocks)

    def _oldest(self, count: int) -> list[Item]:
        groups = {item.group for part in self.steps[:count] for item in part}
        items = [item for item in self.view.items if item.group in groups]
        if all(item.is_digest or item.is_omit or standing(item) for item in items):
            raise ShearsError("nothing-to-do", "too-little-history")
        return items


def _just_enough(stubs: list[Stub], over: int) -> list[Stub]:
    """Stubs that save `over` tokens: the oldest ones, and last the smallest that suffices, to land just under."""
    chosen = []
    for index, each in enumerate(stubs):
        if over <= 0:
            break
        if each.saving >= over:
            each = min((later for later in stubs[index:] if later.saving >= over), key=lambda later: later.saving)
        chosen.append(each)
        over -= each.saving
    return chosen


def with_stubs(stubs: list[Stub], cut: Cut | None = None) -> Cut:
    cut = cut or Cut(Plan(), [])
    if not stubs and not cut.items:
        raise ShearsError("nothing-to-do", "nothing-to-shrink")
    plan = Plan(cut.plan.folds, [(each.item.key, each.text) for each in stubs])
    return Cut(plan, cut.items + [each.item for each in stubs], cut.notes, cut.digest)
