"""Takes over what dsh-scalpel and dsh-message-edit stored. Their files are only read, and a second run adds nothing."""

from functools import partial

from msgspec import Struct

from dsh_shears.conversation.transcript import Transcript
from dsh_shears.edits.drop import DropRequest, dropped_by
from dsh_shears.edits.edit import Change, Snapshot
from dsh_shears.edits.rewrite import RewriteRequest, rewrites_of
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase
from dsh_shears.locale.words import Language, render
from dsh_shears.other_plugins.files import ForeignDrop, ForeignRewrite, read_message_edits, read_scalpel
from dsh_shears.session.editing import carry_out
from dsh_shears.session.session import Session
from dsh_shears.session.workspace import Workspace
from dsh_shears.text.clipping import clip

BY = "import"
PROMPT_CHARS = 80


class Prompt(Struct):
    turn: int  # the host's number
    text: str  # its start; empty for a turn that no prompt started


class Imported(Struct):
    session: str
    entry: str  # as the other plugin's file has it
    id: str
    prompts: list[Prompt]  # of the turns that it drops


class ImportReport(Struct):
    placed: list[Imported]
    skipped: list[dict[str, str]]  # session, entry, reason
    files: list[str]  # those that were read


def _open(workspace: Workspace, name: str) -> Session:
    try:
        return workspace.by_id(name)
    except ShearsError as error:
        if error.code != "session-not-found" or name.startswith("session-"):
            raise
        return workspace.by_id(f"session-{name}")


def _scalpel_turns(log: Transcript) -> list[int]:
    """The host's turn for each of dsh-scalpel's, which counts only the messages that the user sent to start a turn.

    A turn that something else started (a goal, a schedule, a subagent's report) belongs to the message before it.
    """
    return [node.turn for node in log.nodes.values() if node.kind == "user" and node.step <= 1 and not node.replaces]


def _host_turns(log: Transcript, rule: ForeignDrop) -> range:
    """The turns that a rule covers. What lies past the session's end covers none."""
    starts = _scalpel_turns(log)
    if rule.first > len(starts):
        return range(0)
    end = starts[rule.last] if rule.last < len(starts) else max(log.turns) + 1
    return range(starts[rule.first - 1], max(end, starts[rule.first - 1] + 1))


def _drop(rule: ForeignDrop, session: Session, now: Snapshot) -> Change:
    """Turns that were imported before are left as they are now, dropped or not."""
    seen = dropped_by(now, BY)
    turns = [turn for turn in _host_turns(session.log, rule) if turn not in seen]
    change = DropRequest(turns=[*turns]).plan(now) if turns else Change("drop", phrase("subject.no-dropped"), None)
    if (last := len(_scalpel_turns(session.log))) < rule.last:
        change.cautions["beyond"] = phrase("caution.beyond", turn=last)
    return change


def _prompts(session: Session, rule: ForeignDrop) -> list[Prompt]:
    log, view = session.log, session.view
    opening = {node.turn: seq for seq, node in reversed(log.nodes.items()) if node.nature in ("prompt", "request")}

    def text(seq: int) -> str:
        return clip(view.messages([view.layout.item(seq)])[0].text, PROMPT_CHARS)

    return [Prompt(turn, text(opening[turn]) if turn in opening else "") for turn in _host_turns(log, rule)]


def _rewrite(edit: ForeignRewrite, now: Snapshot) -> Change:
    ours = rewrites_of(now, edit.message_id).values()
    if same := next((each for each in ours if each.text == edit.text), None):
        return Change("rewrite", same.subject(), None)
    if any(each.by != BY for each in ours):
        raise ShearsError("version-conflict", "import")
    return RewriteRequest(message_id=edit.message_id, text=edit.text).plan(now)


def import_all(workspace: Workspace, *, dry: bool = False, language: Language = "en") -> ImportReport:
    workspace.require_editable()
    drops, edits = workspace.home / "scalpel-drop.json", workspace.home / "message-edit" / "edits.json"
    rules, bad_rules = read_scalpel(drops) if drops.exists() else ([], [])
    rewrites, bad_rewrites = read_message_edits(edits) if edits.exists() else ([], [])
    report = ImportReport(placed=[], skipped=[], files=[str(path) for path in (drops, edits) if path.exists()])

    def skip(session: str, entry: str, reason: Phrase | ShearsError) -> None:
        report.skipped.append({"session": session, "entry": entry, "reason": reason.text(language)})

    for bad in (*bad_rules, *bad_rewrites):
        skip(bad.session, bad.entry, bad.reason)
    foreign: list[ForeignDrop | ForeignRewrite] = [*rules, *rewrites]
    for each in foreign:
        if isinstance(each, ForeignDrop):
            entry = render(language, "import.entry.turns", first=each.first, last=each.last)
        else:
            entry = render(language, "import.entry.message", id=each.message_id)
        try:
            session = _open(workspace, each.session)
            session.by = BY
            plan = partial(_drop, each, session) if isinstance(each, ForeignDrop) else partial(_rewrite, each)
            outcome = carry_out(session, plan, dry=dry)
        except ShearsError as error:
            if error.code == "store-unavailable":
                raise
            skip(each.session, entry, error)
            continue
        if beyond := outcome.cautions.get("beyond"):
            skip(session.id, entry, beyond)
        elif outcome.state == "unchanged":
            skip(session.id, entry, phrase("import.already"))
        if outcome.state != "unchanged":
            prompts = _prompts(session, each) if isinstance(each, ForeignDrop) else []
            report.placed.append(Imported(session=session.id, entry=entry, id=outcome.id or "", prompts=prompts))
    return report
