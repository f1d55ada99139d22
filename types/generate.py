"""Write all that follows from the registry of operations: the browser's types, the bridge's lists and the routes page.

Run `python types/generate.py` after changing an operation or one of its structures.
"""

import json
import re
from itertools import groupby
from pathlib import Path

from msgspec import inspect

from dsh_shears import settings
from dsh_shears.locale.errors import STATUS
from dsh_shears.server import commands
from dsh_shears.server.operations import OPERATIONS
from dsh_shears.summaries.preview_types import Progress

ROOT = Path(__file__).parents[1]
RENAMED = {
    "Failure": "SentFailure",
    "Selection": "SelectionParams",
    "Params": "SessionParams",
}  # the page already has types of these names
SCALARS = {
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "string",
    inspect.BytesType: "string",  # in base64
    inspect.BoolType: "boolean",
    inspect.NoneType: "null",
}


class Speller:
    """Types as TypeScript writes them. It collects an interface for each structure that it meets."""

    def __init__(self) -> None:
        self.classes: dict[str, type] = {}
        self.interfaces: dict[str, str] = {}

    def __call__(self, annotation: object) -> str:
        return self.spell(inspect.type_info(annotation))

    def spell(self, kind: inspect.Type) -> str:
        match kind:
            case inspect.StructType(cls=cls, fields=fields, forbid_unknown_fields=is_input):
                name = RENAMED.get(cls.__name__, cls.__name__)
                if self.classes.setdefault(name, cls) is not cls:
                    raise TypeError(f"Two structures are named {name}.")
                if name not in self.interfaces:
                    self.interfaces[name] = ""
                    self.interfaces[name] = "".join(
                        f"  {field.encode_name}{'?' * (is_input and not field.required)}: {self.spell(field.type)};\n"
                        for field in fields
                    )
                return name
            case inspect.UnionType(types=types):
                return " | ".join(map(self.spell, types))
            case inspect.LiteralType(values=values):
                return " | ".join(map(json.dumps, values))
            case inspect.ListType(item_type=item) | inspect.VarTupleType(item_type=item):
                return f"Array<{self.spell(item)}>"
            case inspect.TupleType(item_types=items):
                return f"[{', '.join(map(self.spell, items))}]"
            case inspect.DictType(value_type=value):
                return f"Record<string, {self.spell(value)}>"
        return SCALARS.get(type(kind), "unknown")


def declarations() -> str:
    spell = Speller()
    spell(Progress)
    tables = {
        f"{method.title()}Routes": "".join(
            f'  "{route}": {{ params: {spell(each.params)}; result: {spell(each.result)} }};\n'
            for route, each in OPERATIONS.items()
            if each.method == method
        )
        for method in ("GET", "POST")
    }
    header = "// biome-ignore-all format: generated\n// Written by generate.py from the engine's structures.\n"
    interfaces = sorted((spell.interfaces | tables).items())
    return header + "".join(f"\ninterface {name} {{\n{body}}}\n" for name, body in interfaces)


def routes_page(page: str) -> str:
    """The page with its two tables written anew."""
    spell = Speller()
    routes = ["| Route | Parameters besides `sessionId` (**required**) | Result |", "|---|---|---|"]
    for route, each in OPERATIONS.items():
        fields = (field for field in inspect.type_info(each.params).fields if field.name != "session_id")
        names = ", ".join(f"**`{f.encode_name}`**" if f.required else f"`{f.encode_name}`" for f in fields)
        routes.append(f"| `{each.method} {route}` | {names} | `{spell(each.result)}` |")
    errors = ["| Status | Codes |", "|---|---|"]
    for status, codes in groupby(sorted(STATUS, key=STATUS.__getitem__), STATUS.__getitem__):
        errors.append(f"| {status} | {', '.join(f'`{code}`' for code in codes)} |")
    for table in routes, errors:
        page = re.sub(rf"(?m)^{re.escape(table[0])}\n(\|.*\n)*", "\n".join(table) + "\n", page)
    return page


def generated() -> dict[Path, str]:
    page = ROOT / "docs" / "dev" / "routes.md"
    uploads = [route for route, each in OPERATIONS.items() if "file" in each.params.__struct_fields__]
    declared = {"routes": list(OPERATIONS), "uploads": uploads, "commands": commands.registered()}
    bridge = ROOT / "src" / "dsh_shears" / "plugin" / "host"
    defaults = {field.name: field.default for field in settings.fields()}
    return {
        ROOT / "types" / "shapes.d.ts": declarations(),
        bridge / "declared.json": json.dumps(declared | {"settings": defaults}, indent=2) + "\n",
        page: routes_page(page.read_text(encoding="utf-8")),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
