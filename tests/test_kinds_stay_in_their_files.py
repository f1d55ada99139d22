"""Only `edits/` may ask what kind an edit is. Other code calls a hook of `Edit`, or a function in that kind's file."""

import ast
from pathlib import Path

import pytest

import dsh_shears
from dsh_shears.edits.edit import Edit
from dsh_shears.edits.registry import REQUESTS, kinds

SOURCE = Path(dsh_shears.__file__).parent
EXEMPT = ("edits/", "store/migrations.py")  # a migration reads the rows of an older format
OP_IS_DEFINED = ("conversation/item.py", "view/plan.py", "view/layout.py")


def subclasses(base):
    return {name for each in base.__subclasses__() for name in {each.__name__, *subclasses(each)}}


CLASSES = subclasses(Edit) | {request.__name__ for request in REQUESTS.values()}
TAGS = {kind.__struct_config__.tag for kind in kinds()}
OPS = {"omit", "trim", "summarize", "shrink", "rewrite", "pin", "outdated", "compaction", "prune"}


def names_in(nodes):
    found = (each for node in nodes for each in ast.walk(node))
    return {
        each.id if isinstance(each, ast.Name) else each.attr
        for each in found
        if isinstance(each, ast.Name | ast.Attribute)
    }


def asks_for_kind(node, *, ops=OPS):
    match node:
        case ast.Call(func=ast.Name(id="isinstance" | "issubclass"), args=[_, classes]) | ast.MatchClass(cls=classes):
            return bool(names_in([classes]) & CLASSES)
        case ast.Compare(left=left, comparators=others):
            fields = {side.attr for side in (left, *others) if isinstance(side, ast.Attribute)}
            texts = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
            names_kinds = texts & TAGS and texts <= TAGS | OPS  # other things have a `kind` too, such as "tools"
            return bool((fields & {"kind", "by"} and names_kinds) or ("op" in fields and texts & ops))
    return False


@pytest.mark.parametrize(
    "line",
    [
        "isinstance(edit, Drop | undo.LogOnlyEdit)",
        "match edit:\n case Retry(): pass",
        'edit.kind in ("pin", "compaction")',
        'own[name].by == "handoff"',
        'item.op != "pin"',
    ],
)
def test_each_way_of_asking_is_recognised(line):
    assert any(map(asks_for_kind, ast.walk(ast.parse(line))))


def test_no_other_code_asks_what_kind_an_edit_is():
    files = {path.relative_to(SOURCE).as_posix(): path for path in SOURCE.rglob("*.py")}
    assert [
        f"{name}: {ast.unparse(node)}"
        for name, path in files.items()
        if not name.startswith(EXEMPT)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if asks_for_kind(node, ops=set() if name in OP_IS_DEFINED else OPS)
    ] == []
