"""Reads the replacements in the host's log as items: ours, the host's, and those of other plugins."""

import msgspec
from msgspec.structs import replace

from dsh_shears.conversation.item import Item, Op
from dsh_shears.conversation.model import Node
from dsh_shears.dsh import marks
from dsh_shears.locale.errors import ShearsError
from dsh_shears.view.keys import parse_stub, stub_key
from dsh_shears.view.layout import Layout, checkpoint_item, made_item


class Tree(Layout):
    """Grows with the log. Each replacement is read once, in order, so nothing here recurses."""

    _pruned: Item | None = None

    def update(self) -> None:
        fresh = [self.log.nodes[seq] for seq in self.log.replacements[len(self.replacements) :]]
        results = [node.seq for node in fresh if node.role == "tool"]
        stubs = {seq: parse_stub(m.text)[0] for seq, m in zip(results, self.log.messages(results), strict=True)}
        for node in fresh:
            self.replacements[node.seq] = self._read(node, stubs.get(node.seq))

    def _read(self, node: Node, stub_of: str | None) -> tuple[Item, ...]:
        if node.kind == marks.KIND:
            return self._read_slot(node)
        covers = [item for _, item in self.place(node.replaces)]
        if node.role == "tool":
            return (self._read_result(node, covers[0], stub_of),)
        if node.role != "user":
            return (replace(self.item(node.seq), turn=covers[0].turn, last_turn=covers[0].turn),)
        compaction = (node.source or {}).get("compactionId")
        if ours := marks.parse_checkpoint_id(compaction):
            item = made_item(ours[1], ours[0], covers, None)
        else:
            op: Op = "omit" if node.nature == "withdrawal" else "compaction"
            item = replace(checkpoint_item(node.seq, covers), op=op, edit=f"c{node.seq}")
            if node.nature != "checkpoint" and not compaction:  # no summary, so the user meant the old text to go
                self.sealed[item.edit] = [each.group for each in covers]
        return (self._add(node, replace(item, seq=node.seq, id=node.id)),)

    def _read_result(self, node: Node, old: Item, stub_of: str | None) -> Item:
        beneath = old
        while beneath.covers:  # an undo cites the event whose content it brings back
            beneath = beneath.covers[0]
            if beneath.seq in node.cites:
                return replace(beneath, seq=node.seq)
        if stub_of:
            return self._add(node, replace(made_item(stub_key(stub_of, old.key), "shrink", [old], None), seq=node.seq))
        # The host prunes in runs of (compaction/prune, tool/result). A run is one entry in the history.
        edit = self._pruned.edit if self._pruned and self._pruned.seq == node.seq - 2 else f"p{node.seq}"
        self._pruned = replace(old, key=node.seq, seq=node.seq, group=node.seq, op="prune", edit=edit, covers=(old,))
        return self._add(node, self._pruned)

    def _read_slot(self, node: Node) -> tuple[Item, ...]:
        try:
            source = msgspec.convert(node.source, marks.SlotSource)
            if source.v != marks.VERSION:
                raise ValueError(f"format {source.v}")
            self.muted[node.seq] = source.muted
            return tuple(
                self._add(node, made_item(part.key, part.op, [self.item(key) for key in part.covers], part.blocks))
                if isinstance(part, marks.MadePart)
                else self.item(part)
                for part in source.parts
            )
        except (ValueError, LookupError) as error:
            raise ShearsError("unsupported-format", "mark", seq=node.seq, cause=str(error)) from error

    def _add(self, node: Node, item: Item) -> Item:
        self._items[item.key] = item
        self.made.setdefault(item.edit, []).append(item)
        self.landed.setdefault(item.edit, node.seq)
        return item
