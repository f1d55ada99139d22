"""The closed list of errors that users see, each with its HTTP status."""

from typing import Literal, get_args

from dsh_shears.locale.words import Language, render

BadRequest = Literal[
    "invalid-amount",
    "invalid-body",
    "invalid-note",
    "invalid-query",
    "invalid-range",
    "invalid-session",
    "invalid-target",
    "invalid-text",
]
NotFound = Literal["edit-not-found", "session-not-found", "target-not-found"]
TooLarge = Literal["body-too-large", "instruction-too-large", "note-too-large", "pins-too-large", "text-too-large"]
Conflict = Literal[
    "acp-absent",
    "acp-failed",
    "acp-restricted",
    "acp-timeout",
    "ambiguous-session",
    "bad-profile",
    "busy",
    "cancelled",
    "changed",
    "covered",
    "disabled",
    "edits-clash",
    "export-failed",
    "files-changed",
    "host-failed",
    "host-refused",
    "no-host",
    "no-key",
    "no-profile",
    "no-route",
    "not-smaller",
    "notes-exceed-range",
    "nothing-to-do",
    "over-window",
    "preview-ended",
    "profile-not-writable",
    "protected",
    "several-profiles",
    "stale-install",
    "stand-in",
    "summary-cut-off",
    "summary-empty",
    "summary-failed",
    "summary-larger",
    "too-many-notes",
    "unknown-import-version",
    "unreadable-import",
    "unsupported-host",
    "version-conflict",
    "window-too-small",
    "work-remains",
    "wrong-log",
]
Unavailable = Literal[
    "bad-log",
    "bad-settings",
    "edits-lost",
    "engine-unavailable",
    "log-too-large",
    "not-saved",
    "sessions-unreadable",
    "store-unavailable",
    "unknown-parent",
    "unsupported-format",
]
Code = BadRequest | NotFound | TooLarge | Conflict | Unavailable | Literal["method-not-allowed", "internal"]

STATUS: dict[Code, int] = {
    **dict.fromkeys(get_args(BadRequest), 400),
    **dict.fromkeys(get_args(NotFound), 404),
    "method-not-allowed": 405,
    **dict.fromkeys(get_args(Conflict), 409),
    **dict.fromkeys(get_args(TooLarge), 413),
    "internal": 500,
    **dict.fromkeys(get_args(Unavailable), 503),
}


class ShearsError(Exception):
    """A refusal or failure. Its words are one line that gives the cause and the remedy.

    They are the catalogue's entry `error.CODE`, or `error.CODE.CASE` where one code has several causes.
    `details` fills that entry, and holds the values that a caller needs to act on the error.
    """

    def __init__(self, code: Code, case: str = "", /, **details: object) -> None:
        super().__init__(code)
        self.code, self.details = code, details
        self.key = f"error.{code}.{case}" if case else f"error.{code}"

    def text(self, language: Language) -> str:
        return render(language, self.key, **self.details)

    def __str__(self) -> str:
        return self.text("en")
