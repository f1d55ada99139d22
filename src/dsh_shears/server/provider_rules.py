"""Adds to an overlay what a provider's rules demand of edited history. See docs/dev/providers.md.

Claude signs its reasoning together with all that came before it, and refuses it once any of that has changed. So
reasoning is left out from the first change on, for good. If we did not see the request before, all of it is.

When a request has too many images, the host turns the oldest of its own into a line of text. It cannot reach those
that an undo restored, so it would take newer ones or fail. We offload those in their turn.
"""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.session import left_out
from dsh_shears.session.session import Session
from dsh_shears.store.audit import LeftOut
from dsh_shears.view.overlay import Overlay, Send


class AdjustedSend(Send, omit_defaults=True):
    signature: str | None = None  # for its reasoning, in the place of those that were logged; "" for none
    offloaded: int = 0  # how many of its images, from the first, go as a line of text


class ProviderRules:
    """For one session. It remembers the agent's last request, to see what the next one changes."""

    def __init__(self, session: Session) -> None:
        self.left_out = left_out.recorded(session, session.log.last_seq)
        self.tag = 0  # of the overlay that the last request had
        self._sends: list[Send] = []
        self._tools: object = None
        self._last_seq = -1

    def same_overlay(self, log: Transcript) -> None:
        """Note a request that only adds new messages to the one before."""
        new = range(self._last_seq + 1, log.last_seq + 1)
        self._sends += (Send(seq) for seq in new if seq in log.nodes and not log.nodes[seq].empty)
        self._last_seq = log.last_seq

    def new_overlay(self, session: Session, overlay: Overlay, *, saw_last_request: bool) -> Overlay:
        log = session.log
        sends = overlay.head + [send for slot in log.surface for send in _sends_for(log, overlay, slot)]
        tools = log.tools, overlay.hidden_tools, overlay.changed_tools
        same = self._same_start(log, sends) if saw_last_request and tools == self._tools else 0
        # The answer to the last request is new, but it follows what it was signed with.
        if not same or same < len(self._sends):
            outdated = _signed_with_history(log, (send.seq for send in sends[same:]))
            self._leave_out(session, LeftOut(reasoning=outdated - self.left_out.reasoning))
        self._sends, self._tools, self._last_seq = sends, tools, log.last_seq
        return _adjusted(log, overlay, self.left_out)

    def for_other_call(self, log: Transcript, overlay: Overlay) -> Overlay:
        """A summary call, or another plugin's, has a prompt of its own ahead of the history."""
        return _adjusted(log, overlay, replace(self.left_out, reasoning=_signed_with_history(log, log.nodes)))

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
        if changed := [at for at, send in enumerate(self._sends) if send.seq in restored]:
            self._sends[changed[0] :] = [Send()]  # the next request differs from there on
        return bool(restored)

    def _same_start(self, log: Transcript, sends: list[Send]) -> int:
        """How many messages at the start are as they were in the last request."""
        offloaded = {each.seq for seq, each in log.offloads if seq > self._last_seq}
        pairs = enumerate(zip(sends, self._sends, strict=False))
        changed = (at for at, (new, old) in pairs if new != old or new.seq in offloaded)
        return next(changed, min(len(sends), len(self._sends)))

    def _leave_out(self, session: Session, more: LeftOut) -> None:
        if more.reasoning or more.images:
            self.left_out.add(more)
            left_out.record(session, more)


def _signed_with_history(log: Transcript, seqs: Iterable[int | None]) -> set[int]:
    nodes = (log.nodes[seq] for seq in seqs if seq is not None)
    return {node.seq for node in nodes if node.signing and node.signing.covers_history}


def _sends_for(log: Transcript, overlay: Overlay, slot: int) -> list[Send]:
    node = log.nodes[slot]
    return overlay.swaps.get(node.id, [] if node.empty else [Send(slot)])


def _adjusted(log: Transcript, overlay: Overlay, left_out: LeftOut) -> Overlay:
    def adjust(send: Send) -> Send:
        if send.seq is None:
            return send
        signing, images = log.nodes[send.seq].signing, left_out.images.get(send.seq, 0)
        if images or send.seq in left_out.reasoning:
            return AdjustedSend(send.seq, content=send.content, signature="", offloaded=images)
        if signing and send.content is not None:  # its own signature would be refused, or bring the old reasoning back
            return AdjustedSend(send.seq, content=send.content, signature=signing.reusable)
        return send

    unsigned = {log.nodes[seq].id: [Send(seq)] for seq in left_out.reasoning.intersection(log.surface)}
    return replace(
        overlay, swaps={name: list(map(adjust, sends)) for name, sends in (unsigned | overlay.swaps).items()}
    )
