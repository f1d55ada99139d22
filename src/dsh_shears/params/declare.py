"""How parameters are declared, and the way from what a person typed to their values.

Each field of a `Params` is a key of its route and an option of its command. An `Arg` in its annotation says what is
special about it on a command line.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

from msgspec import Struct
from msgspec.structs import fields

from dsh_shears.conversation.turns import parse_turns
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import phrase
from dsh_shears.params import input_file

MAX_COUNT = 10**9
PARSERS: dict[str, Callable[[str], object]] = {  # each gives None, or raises ValueError, for a word that is wrong
    "number": int,
    "count": lambda word: int(word) if 1 <= int(word) <= MAX_COUNT else None,
    "turns": parse_turns,
}


class Arg(Struct, frozen=True):
    metavar: str = ""  # stands for its value in help; by default N, or its name in capitals
    flag: str = ""  # by default the route's name for it
    unnamed: Literal["always", "in-slash", "never"] = "never"  # where it is given without its flag
    prose: bool = False  # in a slash command, the rest of the line as it is; in the CLI, also from `--file`
    parser: Literal["count", "turns", ""] = ""
    needs: str = ""  # a field without which it makes no sense
    stem: str = ""  # for a file's contents, the field that gets the file's name
    may_be_empty: bool = True
    route_only: bool = False


ROUTE_ONLY = Arg(route_only=True)
COUNT = Arg("N", parser="count")
Amount = Annotated[str | None, Arg("AMOUNT")]
# An unset variable in a script must not mean the latest edit.
EditId = Annotated[str | None, Arg(unnamed="always", may_be_empty=False)]


class Params(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="camel"):
    """A route's query or body has exactly these fields."""

    AT_MOST_ONE: ClassVar[tuple[str, ...]] = ()  # of these fields may be given
    AT_LEAST_ONE: ClassVar[tuple[str, ...]] = ()

    session_id: Annotated[str | None, ROUTE_ONLY] = None


P = TypeVar("P", bound=Params)


class Argument:
    """One parameter, as a command line has it."""

    def __init__(self, name: str, annotation: object, *, required: bool, route_name: str = "") -> None:
        parts = list(_parts(annotation))
        self.name, self.route_name, self.required = name, route_name or name, required
        self.declared = next((part for part in parts if isinstance(part, Arg)), Arg())
        self.flag = self.declared.flag or re.sub("_|(?=[A-Z])", "-", self.route_name).lower()
        self.choices = [part for part in parts if isinstance(part, str)]
        self.kind = next((kind for kind in (bool, int, bytes, Path) if kind in parts), str)
        self.repeats = list in parts and self.declared.parser != "turns"
        default = "|".join(self.choices) or ("N" if self.kind is int else name.upper())
        self.metavar = self.declared.metavar or default
        self.spelled = self.metavar if self.declared.unnamed == "always" else f"--{self.flag}"

    def value(self, typed: Any, spelled: str, path: Callable[[str], Path] = Path) -> object:
        """`typed` is True for a flag, a sequence of words if it repeats, or else a word."""
        if self.kind is bool:
            return typed
        if self.repeats:
            return [self._parsed(word, spelled) for word in typed]
        if self.kind is bytes:
            return input_file.read(path(typed))
        return path(typed) if self.kind is Path else self._parsed(typed, spelled)

    def _parsed(self, word: str, spelled: str) -> object:
        if self.choices and word not in self.choices:
            raise ShearsError("invalid-body", "choice", word=word, choices=self.choices)
        if not (parser := self.declared.parser or ("number" if self.kind is int else "")):
            return word
        try:
            value = PARSERS[parser](word)
        except ValueError:
            value = None
        if value is None:
            raise ShearsError("invalid-body", "value", name=spelled, word=word, expected=phrase(f"expected.{parser}"))
        return value


def _parts(annotation: object) -> Iterator[object]:
    """`Annotated[list[int] | None, arg]` has `list`, `int` and `arg` among its parts."""
    if annotation is not NoneType:
        yield get_origin(annotation) or annotation
    for inner in get_args(annotation):
        yield from _parts(inner)


@cache
def _all_arguments(params: type[Params]) -> list[Argument]:
    return [
        Argument(each.name, each.type, required=each.required, route_name=each.encode_name) for each in fields(params)
    ]


def arguments(params: type[Params]) -> list[Argument]:
    """Those that a command line has, with `--dry` last."""
    offered = (each for each in _all_arguments(params) if not each.declared.route_only)
    return sorted(offered, key=lambda each: each.name == "dry")


def build(params: type[P], typed: Mapping[str, Any], names: Mapping[str, str], path: Callable[[str], Path] = Path) -> P:
    """From the words that were typed for each field. `names` is how this interface spells the fields."""
    _check(params, typed, {name for name in typed if typed[name] == ""}, names)
    values: dict[str, Any] = {}
    for each in arguments(params):
        if each.name in typed:
            values[each.name] = each.value(typed[each.name], names[each.name], path)
            if each.declared.stem:
                values[each.declared.stem] = path(typed[each.name]).stem.encode(errors="replace").decode()
    return params(**values)


def checked(params: P) -> P:
    """A route's parameters, held to the same rules as a command line."""
    declared = _all_arguments(type(params))
    values = {each.name: getattr(params, each.name) for each in declared}
    blank = type(params)(**{each.name: None for each in declared if each.required})
    given = {name for name, value in values.items() if value != getattr(blank, name)}
    empty = {name for name, value in values.items() if value == ""}
    _check(type(params), given, empty, {each.name: each.route_name for each in declared})
    return params


def _check(params: type[Params], given: Collection[str], empty: Collection[str], names: Mapping[str, str]) -> None:
    for each in _all_arguments(params):
        if each.name in empty and not each.declared.may_be_empty:
            raise ShearsError("invalid-body", "empty", name=names[each.name])
        if each.name in given and each.declared.needs and each.declared.needs not in given:
            raise ShearsError("invalid-body", "needs", name=names[each.name], other=names[each.declared.needs])
    if (rivals := [names[name] for name in params.AT_MOST_ONE if name in given])[1:]:
        raise ShearsError("invalid-body", "not-together", one=rivals[0], other=rivals[1])
    for wanted in [params.AT_LEAST_ONE, *([each.name] for each in _all_arguments(params) if each.required)]:
        if wanted and not any(name in given for name in wanted):
            options = [names[name] for name in wanted if name in names]
            raise ShearsError("invalid-body", "missing-one" if options[1:] else "missing", names=options)
