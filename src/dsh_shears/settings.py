"""The settings: declared here once, and judged here alone. The keys are those of the plugin's row in a profile.

The host passes on whatever the row holds, since it would unload a plugin whose settings it rejects, and every edit
would lapse. A bad value is named, and its default stands in.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, inspect
from msgspec.structs import replace

from dsh_shears.conversation.prices import Prices, own_tariffs
from dsh_shears.conversation.tokens import parse_amount
from dsh_shears.locale.errors import ShearsError
from dsh_shears.locale.phrase import Phrase, phrase

AutopilotMode = Literal["digest", "notes"]
AUTO = "auto"  # the threshold that goes by the bill
LEAST_THRESHOLD = 2000  # tokens; a smaller amount is a share with the % forgotten, or leaves no room for a digest
LEAST_TARGET = 500
LARGEST_WINDOW = 1_000_000  # stands for the window where there is no session to ask
SHOWN_CHARS = 60


class Settings(Struct, frozen=True, rename="camel"):
    """In the order of the form."""

    enabled: bool = True
    rewrite_in_context: bool = True
    transcript_card: bool = True
    max_chars: Annotated[int, Meta(ge=1, le=1_000_000)] = 20_000
    recall: Literal["auto", "always", "never"] = "auto"
    reminders: bool = True
    summary_model: str = ""  # provider/model; empty means the session's own
    autopilot: bool = False
    autopilot_threshold: str = "60%"  # tokens ("64k"), a share of the window, or AUTO
    autopilot_target: str = "25%"  # tokens, or a share of the threshold
    autopilot_mode: AutopilotMode = "digest"
    keep_output: str = ""  # tools and paths whose output no trim takes, as patterns with commas between
    prices: str = ""  # the user's own, by model
    cache_price_ratio: Annotated[float, Meta(ge=0.001, le=1)] | None = None  # cached over uncached; None: by model
    data_dir: str = ""  # empty means $DSH_HOME/shears

    @property
    def price_list(self) -> Prices:
        return Prices(self.prices, self.cache_price_ratio)

    def data_path(self, home: Path) -> Path:
        """Our data folder. A relative `dataDir` starts at the host's home."""
        return home / Path(self.data_dir.strip() or "shears").expanduser()


class SettingField(Struct):
    """One setting, as the bridge and the form need to know it."""

    name: str
    type: Literal["switch", "integer", "number", "choice", "text"]
    default: bool | int | float | str | None
    min: float | None = None
    max: float | None = None
    choices: list[str] = []


class Judged(Struct):
    settings: Settings  # with the default in place of each bad value
    problems: dict[str, Phrase]  # by key; each is a sentence to show beside its field

    @property
    def named(self) -> list[Phrase]:
        return [phrase("settings.named", name=name, problem=problem) for name, problem in self.problems.items()]

    @property
    def error(self) -> ShearsError | None:
        """All the problems, as one error to show. It is never raised: nothing stops for a bad setting."""
        return ShearsError("bad-settings", problems=self.named) if self.problems else None


def fields() -> list[SettingField]:
    declared = inspect.type_info(Settings)
    assert isinstance(declared, inspect.StructType)
    return [_described(field) for field in declared.fields]


def _described(field: inspect.Field) -> SettingField:
    name, default = field.encode_name, field.default
    match field.type:
        case inspect.BoolType():
            return SettingField(name, "switch", default)
        case inspect.IntType(ge=low, le=high):
            return SettingField(name, "integer", default, min=low, max=high)
        case inspect.UnionType(types=(inspect.FloatType(ge=low, le=high), inspect.NoneType())):
            return SettingField(name, "number", default, min=low, max=high)
        case inspect.LiteralType(values=values):
            return SettingField(name, "choice", default, choices=[default, *(str(v) for v in values if v != default)])
    return SettingField(name, "text", default)


def judge(given: Mapping[str, object], home: Path) -> Judged:
    """Judge one whole set of settings, changing nothing. A key that is absent or has no value means its default."""
    good: dict[str, object] = {}
    problems: dict[str, Phrase] = {}
    known = {field.name: field for field in fields()} if given else {}
    for name, value in given.items():
        if name not in known:
            problems[name] = phrase("settings.unknown", names=list(known))
        elif value is not None:
            try:
                good[name] = _typed(known[name], value)
            except msgspec.ValidationError:
                problems[name] = _wrong_type(known[name], value)
    settings = msgspec.convert(good, Settings)
    if problem := _folder_problem(settings, home):
        problems["dataDir"] = problem
    try:
        own_tariffs(settings.prices)
    except ValueError as error:
        problems["prices"] = phrase("settings.not-price", value=str(error)[:SHOWN_CHARS])
    if not re.fullmatch(r"([^\s/]+/\S+)?", settings.summary_model):
        problems["summaryModel"] = phrase("settings.not-model", value=settings.summary_model[:SHOWN_CHARS])
    problems |= autopilot_problems(settings.autopilot_threshold, settings.autopilot_target)
    settings = msgspec.convert({name: good[name] for name in good.keys() - problems.keys()}, Settings)
    if autopilot_problems(settings.autopilot_threshold, settings.autopilot_target):  # a target above the default
        settings = replace(settings, autopilot_target=Settings().autopilot_target)
    return Judged(settings, problems)


def _typed(field: SettingField, value: object) -> object:
    if isinstance(value, float) and value.is_integer():  # JavaScript has one kind of number
        value = int(value)
    if field.type == "text" and type(value) is int:  # a bare number of tokens
        value = str(value)
    msgspec.convert({field.name: value}, Settings)
    return value


def _wrong_type(field: SettingField, value: object) -> Phrase:
    shown = msgspec.json.encode(value).decode()[:SHOWN_CHARS]
    return phrase(f"settings.not-{field.type}", value=shown, min=field.min, max=field.max, choices=field.choices)


def _folder_problem(settings: Settings, home: Path) -> Phrase | None:
    written = settings.data_dir.strip()
    if not written:
        return None
    if re.match(r"~[^/\\]", written) or (os.sep == "/" and written.startswith("~\\")):
        return phrase("settings.folder.tilde", value=written[:SHOWN_CHARS])
    folder = settings.data_path(home)
    there = next((path for path in (folder, *folder.parents) if os.path.lexists(path)), None)
    if there and os.path.isfile(there):  # noqa: PTH113
        return phrase("settings.folder.file", path=str(there))
    if "\0" in written or not (there and os.access(there, os.W_OK)):
        return phrase("settings.folder.closed", path=str(there or folder))
    return None


def is_auto(threshold: str) -> bool:
    return threshold.strip().lower() in (AUTO, "自动")


def autopilot_problems(threshold: str, target: str, window: int | None = None) -> dict[str, Phrase]:
    """Why these amounts cannot work, by key. Give the `window` where they are for one session."""
    problems: dict[str, Phrase] = {}

    def tokens(name: str, text: str, whole: int, least: int) -> int | None:
        try:
            amount = parse_amount(text, whole)
        except ShearsError:
            problems[name] = phrase("settings.amount.unreadable", value=text[:SHOWN_CHARS])
            return None
        if amount >= least:
            return amount
        if text.strip().isdecimal() and 0 < amount <= 100:
            problems[name] = phrase("settings.amount.no-percent", tokens=amount)
        else:
            problems[name] = phrase("settings.amount.small", value=text, tokens=amount, least=least)
        return None

    whole = window or LARGEST_WINDOW
    limit = whole if is_auto(threshold) else tokens("autopilotThreshold", threshold, whole, LEAST_THRESHOLD)
    kept = tokens("autopilotTarget", target, limit or LARGEST_WINDOW, LEAST_TARGET)
    if limit and kept and kept >= limit:
        problems["autopilotTarget"] = phrase("settings.amount.above", value=target, threshold=threshold)
    return problems
