"""The size of each tool, instruction, skill, file and image in a request, with the edit that removes it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct, json

from dsh_shears.conversation.entry import Entry
from dsh_shears.conversation.exchange import Exchange
from dsh_shears.conversation.model import Block, Message
from dsh_shears.conversation.tokens import TOOL_CALL_TOKENS, message_tokens
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.reports.offers import Offer
from dsh_shears.session import past_requests
from dsh_shears.session.session import Session
from dsh_shears.view import recall_tool
from dsh_shears.view.measure import Measure
from dsh_shears.view.view import View


class Thing(Struct, kw_only=True):
    name: str | Phrase
    tokens: int  # in this one request
    detail: Phrase  # how often it was called, read or sent, or an image's size
    uses: int  # a tool's calls in the whole session; else the messages or calls that it is in
    server: str | None = None  # the MCP server that a tool comes from
    seqs: list[int] = []  # of its messages
    offer: Offer | None = None
    why_not: Phrase | None = None  # when there is no offer


class Breakdown(Struct, kw_only=True):
    """Largest first. An image that a tool read counts for its file too."""

    at: int | None  # the request, by its answer; None for the next one
    tools: list[Thing]
    instructions: list[Thing]  # the system prompt, each instruction file, and what else the host or a plugin put in
    skills: list[Thing]
    files: list[Thing]
    images: list[Thing]


def _images(entry: Entry) -> list[Block]:
    return [block for block in entry.message.content if block.type == "image" and not block.offloaded]


class _Request:
    """The sizes are those of `view`, which may be past. What can be removed is judged by the next request."""

    def __init__(self, session: Session, view: View, measure: Measure) -> None:
        from dsh_shears.view.trimming import Trimmer  # late: `context` without `--each` has no need of the digest

        self.session, self.view, self.measure = session, view, measure
        self.entries = view.entries(view.shown)
        self.sizes = dict(zip((entry.seq for entry in self.entries), measure.each(view.shown), strict=True))
        self.exchanges = view.log.exchanges(self.entries)
        now = session.view
        self.live = {item.origin: item for item in now.shown}
        self.shrinkable = {stub.item.origin for stub in Trimmer(now, session.measure).stubs()}

    def _why_not(self, seqs: Iterable[int], reason: Phrase) -> Phrase:
        return reason if any(seq in self.live for seq in seqs) else phrase("thing.gone")

    def _offer_shrink(self, thing: Thing, otherwise: Phrase) -> Thing:
        if seqs := [seq for seq in thing.seqs if seq in self.shrinkable]:
            thing.offer = Offer(phrase("offer.shrink", n=len(seqs)), "shrink", {"seqs": seqs})
        else:
            thing.why_not = self._why_not(thing.seqs, otherwise)
        return thing

    def tools(self) -> Iterable[Thing]:
        now = self.session.view.offered_tools
        for name, definition in self.view.offered_tools.items():
            calls, server = self.session.log.tool_calls[name], self.session.host.server_of(name)
            detail = phrase("thing.calls", n=calls) if calls else phrase("thing.never-called")
            thing = Thing(name=name, tokens=self.measure.text(definition), detail=detail, uses=calls)
            thing.server = server[0] if server else None
            if name == recall_tool.NAME or name not in now:
                thing.why_not = phrase("thing.recall-tool" if name in now else "thing.gone")
            else:
                thing.offer = Offer(phrase("offer.hide"), "tools/switch", {"hide": [name]})
            yield thing

    def _in_messages(self, name: str | Phrase, found: Sequence[tuple[int, int]], reason: Phrase) -> Thing:
        """`found` has the seq of each message that holds the thing, and its tokens there."""
        seqs, tokens = [seq for seq, _ in found], sum(size for _, size in found)
        detail, why_not = phrase("thing.messages", n=len(seqs)), self._why_not(seqs, reason)
        return Thing(name=name, tokens=tokens, detail=detail, uses=len(seqs), seqs=seqs, why_not=why_not)

    def instructions(self) -> Iterable[Thing]:
        found: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        for entry in self.entries:
            sections, whole = self.session.host.sections(entry), (entry.seq, self.sizes[entry.seq])
            if entry.message.role == "system":
                found["system", ""].append(whole)
            elif files := [each for each in sections if each.kind == "file"]:
                for each in files:
                    found["file", each.name].append((entry.seq, self.measure.text(each.text)))
            elif entry.nature in ("instructions", "snapshot", "context") and not sections:
                found["turn" if entry.nature == "context" else "standing", entry.source].append(whole)
        for (kind, name), copies in found.items():
            yield self._in_messages(name or phrase("thing.system-prompt"), copies, phrase(f"thing.fixed.{kind}"))

    def skills(self) -> Iterable[Thing]:
        listed: dict[str, list[tuple[int, int]]] = defaultdict(list)
        loaded: dict[str, list[int]] = defaultdict(list)
        for entry in self.entries:
            for section in self.session.host.sections(entry):
                if section.kind == "listed skill":
                    listed[section.name].append((entry.seq, self.measure.text(section.text)))
                elif section.kind == "loaded skill":
                    loaded[section.name].append(entry.seq)
        for each in self.exchanges:
            if each.kind == "skill" and each.result and not each.failed:
                loaded[each.target].append(each.result.seq)
        for name in {**listed, **loaded}:
            seqs = loaded[name]
            sizes = [(seq, self.sizes[seq]) for seq in seqs]
            thing = self._in_messages(name, listed[name] + sizes, phrase("thing.fixed.skill"))
            thing.uses, thing.detail = len(seqs), phrase("thing.listed")
            if seqs:
                thing.detail, thing.why_not = phrase("thing.loaded", n=len(seqs)), None
                self._offer_shrink(thing, phrase("thing.fixed.turn"))
            yield thing

    def _path(self, target: str) -> str:
        """One name for a file, whether the model wrote it whole or from the workspace."""
        path, folder = (each.replace("\\", "/") for each in (target, self.session.log.header.cwd))
        return posixpath.normpath(path).removeprefix(folder.rstrip("/") + "/" if folder.strip("/") else "")

    def _call_tokens(self, each: Exchange, *, shared: bool) -> int:
        """A patch of several files is one call, of which each file has its own lines."""
        if shared:
            return self.measure.text(each.written + each.removed)
        call = round(TOOL_CALL_TOKENS * self.measure.scale) + self.measure.text(json.encode(each.arguments).decode())
        return call + (self.sizes[each.result.seq] if each.result else 0)

    def files(self) -> Iterable[Thing]:
        found: dict[str, list[tuple[Exchange, int]]] = defaultdict(list)
        for call in self.exchanges:
            if call.kind in ("read", "change") and call.target:
                for each in (call, *call.inner):
                    found[self._path(each.target)].append((each, self._call_tokens(each, shared=bool(call.inner))))
        for path, uses in found.items():
            reads = sum(each.kind == "read" for each, _ in uses)
            thing = Thing(
                name=path,
                tokens=sum(tokens for _, tokens in uses),
                detail=phrase("thing.file", reads=reads, writes=len(uses) - reads),
                uses=len(uses),
                seqs=sorted({seq for each, _ in uses for seq in (each.seq, (each.result or each).seq)}),
            )
            yield self._offer_shrink(thing, phrase("thing.fixed.reads" if reads else "thing.fixed.writes"))

    def images(self) -> Iterable[Thing]:
        for entry in self.entries:
            item = self.live.get(entry.seq)
            blocks = _images(entry)
            still_sent = blocks and item and _images(self.session.view.entries([item])[0])
            for block in blocks:
                about = block.attachment or {}
                name = str(about.get("name") or about.get("mediaType") or block.type)
                width, height = about.get("width", "?"), about.get("height", "?")
                detail = phrase("thing.image", width=width, height=height, turn=entry.turn)
                tokens = message_tokens(Message("user", [block]))
                thing = Thing(name=name, tokens=tokens, detail=detail, uses=1, seqs=[entry.seq])
                if still_sent:
                    words = phrase("offer.images", n=len(blocks))
                    thing.offer = Offer(words, "shrink", {"images": True, "seqs": [entry.seq]})
                else:
                    thing.why_not = phrase("thing.gone")
                yield thing


def _largest_first(things: Iterable[Thing]) -> list[Thing]:
    return sorted(things, key=lambda thing: -thing.tokens)


def breakdown(session: Session, at: int | None = None) -> Breakdown:
    things = _Request(session, *past_requests.measured(session, at))
    return Breakdown(
        at=at,
        tools=_largest_first(things.tools()),
        instructions=_largest_first(things.instructions()),
        skills=_largest_first(things.skills()),
        files=_largest_first(things.files()),
        images=_largest_first(things.images()),
    )
