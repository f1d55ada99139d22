"""The parameters that the CLI shares with a route or a slash command. Those of an edit are in the edit's own file."""

from typing import Annotated, Literal

from msgspec import Meta

from dsh_shears.params.declare import ROUTE_ONLY, Amount, Arg, Params

AnswerSeq = Annotated[int | None, Arg("SEQ")]  # names a past request


class Page(Params, frozen=True, kw_only=True):
    offset: Annotated[int, Meta(ge=0, le=1 << 40), ROUTE_ONLY] = 0
    limit: Annotated[int, Meta(ge=1, le=500), ROUTE_ONLY] = 50


class OfRequest(Params, frozen=True, kw_only=True):
    at: AnswerSeq = None


class PageOfRequest(Page, frozen=True, kw_only=True):
    at: AnswerSeq = None
    changes: bool = False


class Period(Params, frozen=True, kw_only=True):
    since: Annotated[str | None, Arg("WHEN")] = None


class TwoTurns(Params, frozen=True, kw_only=True):
    a: Annotated[int, Arg("N", unnamed="in-slash")]
    b: Annotated[int, Arg("M", unnamed="in-slash")]


class AutopilotParams(Params, frozen=True, kw_only=True):
    enabled: Annotated[bool | None, ROUTE_ONLY] = None  # None follows the profile again
    threshold: Amount = None
    target: Amount = None
    mode: Literal["digest", "notes"] | None = None
    dry: bool = False


class ImportParams(Params, frozen=True, kw_only=True):
    file: Annotated[bytes, Arg(unnamed="always")]
    anyway: Annotated[bool, Arg(needs="file")] = False  # though some edits cannot be kept
    dry: bool = False


class CleanParams(Params, frozen=True, kw_only=True):
    only: Annotated[list[str] | None, Arg("ID", unnamed="always")] = None
    dry: bool = False


class RecoverParams(Params, frozen=True, kw_only=True):
    parent: Annotated[str | None, Arg("SESSION", unnamed="in-slash")] = None
