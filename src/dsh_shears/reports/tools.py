"""The tool definitions of a session, each with its size and its use."""

from msgspec import Struct

from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.session.session import Session
from dsh_shears.view import recall_tool


class ToolRow(Struct, kw_only=True):
    name: str
    tokens: int  # of its definition, in each request that offers it
    calls: int  # in the whole session
    hidden: bool
    switchable: bool  # our recall tool follows its setting instead
    server: str | None  # the MCP server that it comes from
    pattern: str | None  # hides or shows all the tools of that server


def tools(session: Session) -> list[ToolRow]:
    """Largest first. They are those of the last request, so a session that has sent none has none.

    One that was hidden before the first request has no known size.
    """
    view = session.view
    rows = []
    for name in view.tool_names:
        server, pattern = session.host.server_of(name) or (None, None)
        rows.append(
            ToolRow(
                name=name,
                tokens=session.measure.text(view.tool_definitions.get(name, "")),
                calls=session.log.tool_calls[name],
                hidden=name in view.hidden_tools,
                switchable=name != recall_tool.NAME,
                server=server,
                pattern=pattern,
            )
        )
    return sorted(rows, key=lambda row: -row.tokens)


def total(rows: list[ToolRow]) -> Phrase:
    offered = [row for row in rows if not row.hidden]
    unused = sum(row.tokens for row in offered if not row.calls)
    return phrase("tools.total", n=len(offered), tokens=sum(row.tokens for row in offered), unused=unused)
