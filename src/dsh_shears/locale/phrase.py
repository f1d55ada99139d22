"""Words whose language is chosen by whoever shows them."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from dsh_shears.locale.errors import Code, ShearsError
from dsh_shears.locale.words import Language, render


class Phrase(Struct):
    """A key of the catalogue, with its parameters."""

    key: str
    params: dict[str, Any] = {}

    def text(self, language: Language) -> str:
        return render(language, self.key, **self.params)

    def __str__(self) -> str:
        return self.text("en")


def phrase(key: str, /, **params: object) -> Phrase:
    return Phrase(key, params)


def some(names: Sequence[object], most: int = 5) -> object:
    """A parameter that lists the first of the names, and counts the rest."""
    more = len(names) - most
    return phrase("caution.more-files", files=names[:most], n=more) if more > 0 else names


class Failure(Struct):
    """An error as it is sent to the bridge and the browser."""

    code: Code
    key: str  # of the catalogue; `details` fills it
    message: str  # in English
    details: dict[str, Any] = {}

    @classmethod
    def of(cls, error: ShearsError) -> "Failure":
        return cls(error.code, error.key, str(error), error.details)
