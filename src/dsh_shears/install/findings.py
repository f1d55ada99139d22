"""What a check of the installation found, before and after it is put into a language."""

import re
from typing import Literal

from msgspec import Struct

from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase
from dsh_shears.locale.words import Language

Status = Literal["ok", "warn", "fail"]
Words = str | Phrase | ShearsError  # a `str` is the same in every language: a path, a version or a time


class Diagnosis(Struct):
    check: str
    status: Status
    detail: str
    fix: str = ""
    profile: str | None = None


class Finding(Struct):
    check: str
    status: Status
    detail: Words
    fix: Words = ""

    def worded(self, language: Language, profile: str | None = None) -> Diagnosis:
        detail, fix = (words if isinstance(words, str) else words.text(language) for words in (self.detail, self.fix))
        if isinstance(self.detail, ShearsError) and (parts := re.fullmatch(r"(.+(?:\. |。))(.+)", detail)):
            detail, fix = parts[1].rstrip(), parts[2]  # an error's last sentence is its remedy
        return Diagnosis(self.check, self.status, detail, fix, profile)
