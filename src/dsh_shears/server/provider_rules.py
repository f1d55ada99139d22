"""Adds to an overlay what a provider's rules demand of edited history. See docs/dev/providers.md.

Claude signs its reasoning together with all that came before it, and refuses it once any of that has changed. So
reasoning is left out from the first change on, for good. If we did not see the request before, all of it is.

When a request has too many images, the host turns the oldest of its own into a line of text. It cannot reach those
that an undo restored, so it would take newer ones or fail. We offload those in their turn.
"""

from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.session import choices, left_out
from dsh_shears.session.session import Session
from dsh_shears.store.audit import LeftOut
from dsh_shears.view.overlay import Overlay, Send


class AdjustedSend(Send, omit_defaults=True):
    signature: str | None = None  # for its reasoning, in the place of those that were logged; "" for none
    offloaded: int = 0  # how many of its images, from the first, go as a line of text


class AgentRequest(Struct):
    """One of the agent's own. Its messages are listed only if they have to be compared."""

    tag: int
    overlay: Overlay
    tools: str
    surface: list[int]
    last_seq: int
    offloaded: set[int] = set()  # its messages that we have taken images from since

    def sends(self, log: Transcript) -> list[Send]:
        sends, swaps = list(self.overlay.head), self.overlay.swaps
        for node in filter(None, map(log.nodes.get, self.surface)):
            sends += swaps.get(node.id, [] if node.empty else [Send(node.seq)])
        return sends


class ProviderRules:
    """For one session. It remembers the agent's last request, to see what the next one changes."""

    def __init__(self, session: Session) -> None:
        self.left_out = left_out.recorded(session, session.log.last_seq)
        self._last: AgentRequest | None = None

    def for_request(self, session: Session, overlay: Overlay, tag: int, bridges_tag: int | None) -> Overlay | None:
        """None if the bridge has it already. If the bridge lacks the last one, a request went out without us."""
        log, last = session.log, self._last if self._last and self._last.tag == bridges_tag else None
        self._last = AgentRequest(tag, overlay, log.tools, list(log.surface), log.last_seq)
        if tag == bridges_tag:
            return None
        if signed := _signed_with_history(log) - self.left_out.reasoning:
            self._leave_out(session, LeftOut(reasoning=signed & _from_first_change(log, last, self._last)))
        return _adjusted(log, overlay, self.left_out)

    def for_other_call(self, log: Transcript, overlay: Overlay) -> Overlay:
        """A summary call, or another plugin's, has a prompt of its own ahead of the history."""
        return _adjusted(log, overlay, replace(self.left_out, reasoning=_signed_with_history(log)))

    def for_continuation(self, log: Transcript, sends: list[Send]) -> list[Send]:
        """Messages exactly as the agent's last request had them."""
        return [_adjusted_send(log, send, self.left_out) for send in sends]

    def offload_images(self, session: Session, count: int) -> bool:
        """The adapter wants that many of the oldest images gone. False if all of them are the host's to offload."""
        view, done, hosts = session.view, self.left_out.images, set(session.log.surface)
        images = (
            (item.seq, number)
            for item, message in zip(view.shown, view.messages(view.shown), strict=True)
            for number, block in enumerate((block for block in message.content if block.type == "image"), 1)
            if not block.offloaded and number > done.get(item.seq, 0)
        )
        restored = {seq: number for seq, number in islice(images, count) if seq not in hosts}
        self._leave_out(session, LeftOut(images=restored))
        if self._last:
            self._last.offloaded.update(restored)
        return bool(restored)

    def _leave_out(self, session: Session, more: LeftOut) -> None:
        if more.reasoning or more.images:
            self.left_out.add(more)
            choices.record(session.workspace.audit, session.log, more)


def _signed_with_history(log: Transcript) -> set[int]:
    return {node.seq for node in log.nodes.values() if node.signing and node.signing.covers_history}


def _from_first_change(log: Transcript, last: AgentRequest | None, new: AgentRequest) -> set[int | None]:
    """The seqs of those messages. There are none if the request only goes on from the last one."""
    sends, same = new.sends(log), 0
    if last and _tools(last) == _tools(new):
        old, offloaded = last.sends(log), last.offloaded | {each.seq for at, each in log.offloads if at > last.last_seq}
        while same < min(len(old), len(sends)) and sends[same] == old[same] and old[same].seq not in offloaded:
            same += 1
        if same == len(old):
            return set()
    return {send.seq for send in sends[same:]}


def _tools(request: AgentRequest) -> object:
    return request.tools, request.overlay.hidden_tools, request.overlay.changed_tools


def _adjusted_send(log: Transcript, send: Send, left_out: LeftOut) -> Send:
    if send.seq is None:
        return send
    signing, images = log.nodes[send.seq].signing, left_out.images.get(send.seq, 0)
    if images or send.seq in left_out.reasoning:
        return AdjustedSend(send.seq, content=send.content, signature="", offloaded=images)
    if signing and send.content is not None:  # its own signature would be refused, or bring the old reasoning back
        return AdjustedSend(send.seq, content=send.content, signature=signing.reusable)
    return send


def _adjusted(log: Transcript, overlay: Overlay, left_out: LeftOut) -> Overlay:
    if not (left_out.reasoning or left_out.images or overlay.replaced):
        return overlay
    unsigned = {log.nodes[seq].id: [Send(seq)] for seq in left_out.reasoning.intersection(log.surface)}
    swaps = (unsigned | overlay.swaps).items()
    return replace(overlay, swaps={name: [_adjusted_send(log, s, left_out) for s in sends] for name, sends in swaps})
