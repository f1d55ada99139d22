"""Hide and show tools: which definitions a request offers. Old calls stay."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Self

from dsh_shears.conversation.turns import TurnRange
from dsh_shears.edits.edit import Change, Request, Snapshot, WholeSessionEdit
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.params.declare import Arg
from dsh_shears.view import recall_tool
from dsh_shears.view.effects import Effects, ToolSwitch
from dsh_shears.view.view import View


class SwitchTools(WholeSessionEdit, frozen=True, kw_only=True, tag="tools"):
    """Each is a name or a pattern with `*`, which also takes in the tools that appear later."""

    LAPSES_AS = "hidden_tools"

    hide: list[str] = []
    show: list[str] = []  # these win over `hide`

    def affect(self, effects: Effects) -> None:
        effects.tools += [ToolSwitch(self.id, pattern, hidden=True) for pattern in self.hide]
        effects.tools += [ToolSwitch(self.id, pattern, hidden=False) for pattern in self.show]

    def handed_on(self, effects: Effects) -> Self:
        return self

    def for_subagent(self) -> Self:
        return self

    def again(self, now: Snapshot, then: View) -> Change:
        return ToolsRequest(hide=self.hide, show=self.show).plan(now)

    def subject(self) -> Phrase:
        hide, show = phrase("subject.hide", names=self.hide), phrase("subject.show", names=self.show)
        return phrase("subject.switches", switches=[hide] * bool(self.hide) + [show] * bool(self.show))

    def rules(self, effects: Effects) -> list[TurnRange]:
        return super().rules(effects) if self.hide else []


class ToolsRequest(Request, frozen=True, kw_only=True):
    COMMAND = "tools"
    AT_LEAST_ONE = ("hide", "show")

    hide: Annotated[list[str], Arg("NAME")] = []
    show: Annotated[list[str], Arg("NAME")] = []

    def plan(self, now: Snapshot) -> Change:
        view = now.view
        names = [name for name in view.tool_names if name != recall_tool.NAME]
        names += view.hidden_among(self.show)  # one of those that a pattern has hidden from the start
        earlier = (edit for edit in now.edits.values() if isinstance(edit, SwitchTools))
        names += (name for edit in earlier for name in edit.hide + edit.show)
        # The tools that only a program can call are defined in the system prompt, and none is known before a request.
        prompt = "\n".join(each.text for each in view.messages(item for item in view.shown if item.role == "system"))
        names += (
            each for each in self.hide if not view.tool_definitions or re.search(rf"\b{re.escape(each)}: ", prompt)
        )
        for pattern in (*self.hide, *self.show):
            if not any(fnmatchcase(name, pattern) for name in names):
                raise ShearsError(
                    "target-not-found", "recall-tool" if pattern == recall_tool.NAME else "tool", name=pattern
                )
        edit = SwitchTools(hide=self.hide, show=self.show)
        effects = Effects(tools=list(view.effects.tools))
        edit.affect(effects)
        same = effects.hidden_among(names) == view.effects.hidden_among(names)
        return Change("tools", edit.subject(), None if same else edit)
