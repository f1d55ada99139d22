"""The catalogue agrees with itself, and with the code that uses it."""

import ast
import re
from collections import Counter
from pathlib import Path
from string import Formatter

import click
import polib
import pytest

import dsh_shears
from dsh_shears.cli.main import MODULES, load
from dsh_shears.locale.errors import STATUS
from dsh_shears.locale.words import FOLDER, render

SOURCE = Path(dsh_shears.__file__).parent
PLURAL_FORMS = {"en": 2, "zh": 1}
KEY_POSITION = {"tr": 0, "phrase": 0, "render": 1}
PYTHON = {path: path.read_text(encoding="utf-8") for path in SOURCE.rglob("*.py")}
COMMENT = re.compile(r"^\s*(/\*|\*|//).*", re.MULTILINE)
SCRIPTS = {path: COMMENT.sub("", path.read_text(encoding="utf-8")) for path in SOURCE.glob("plugin/*/*.js")}
NODES = [(path, node) for path, text in PYTHON.items() for node in ast.walk(ast.parse(text))]


def entries(language):
    files = (path for path in sorted((FOLDER / language).glob("*.po")) if path.name != "click.po")
    return [entry for path in files for entry in polib.pofile(path)]


def templates(entry):
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def fields(entry):
    return {
        (name, spec) for text in templates(entry) for _, name, spec, _ in Formatter().parse(text) if name is not None
    }


def names(entry):
    return {name for name, _ in fields(entry)}


EN, ZH = ({entry.msgid: entry for entry in entries(language)} for language in ("en", "zh"))


def literals(node):
    """The strings that an expression can be, as far as they are written out."""
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def python_uses():
    """Each key that a call writes out, with its place and the names that it passes; None among them means `**`."""
    for path, node in NODES:
        if not isinstance(node, ast.Call):
            continue
        name, args = ast.unparse(node.func).rpartition(".")[2], [*node.args, None, None]
        keys = []
        if name == "ShearsError":
            cases = [case and f".{case}" for case in literals(args[1])] if args[1] else [""]
            keys = [f"error.{code}{case}" for code in literals(args[0]) for case in cases]
        elif name in KEY_POSITION:
            keys = literals(args[KEY_POSITION[name]])
        for key in keys:
            yield key, f"{path.name}:{node.lineno}", {keyword.arg for keyword in node.keywords}


def help_uses():
    """For each command and option, the keys that may hold its help, in order."""
    for name in MODULES:
        yield [f"help.{name}"]
        for option in load(name).params:
            if isinstance(option, click.Option):
                flag = max(option.opts, key=len).lstrip("-")
                yield [f"help.{name}.{flag}", f"help.option.{flag}"]


def script_uses():
    """For each literal `t("key")`, and each failure of the bridge, the keys that it may mean."""
    for text in SCRIPTS.values():
        for code, case in re.findall(r'new Failure\(\s*"([\w-]+)",\s*"([\w-]*)"', text):
            yield [f"error.{code}.{case}".rstrip(".")]
        prefixes = [*re.findall(r'\bwords\("([\w.-]+)"', text), "panel", "kit"]
        for key in re.findall(r'\bt\(\s*"([\w./-]+)"\s*[,)]', text):
            yield [f"{prefix}.{key}" for prefix in prefixes]


@pytest.mark.parametrize("language", PLURAL_FORMS)
def test_each_entry_is_defined_once_and_whole(language):
    found = entries(language)
    assert [key for key, times in Counter(entry.msgid for entry in found).items() if times > 1] == []
    forms = {entry.msgid: PLURAL_FORMS[language] if entry.msgid_plural else 1 for entry in found}
    assert [each.msgid for each in found if len(list(filter(None, templates(each)))) != forms[each.msgid]] == []


def test_the_languages_have_the_same_keys_and_parameters():
    assert EN.keys() ^ ZH.keys() == set()
    assert [key for key in EN if names(EN[key]) - {"n"} != names(ZH[key]) - {"n"}] == []


def test_a_template_uses_only_what_the_browser_can_fill():
    used = ((entry.msgid, *field) for entry in [*EN.values(), *ZH.values()] for field in fields(entry))
    assert [key for key, name, spec in used if not name.isidentifier() or spec not in ("", ",")] == []


def test_every_key_in_python_has_an_entry_and_gets_its_parameters():
    uses = list(python_uses())
    assert [(place, key) for key, place, _ in uses if key not in EN] == []
    needs = {key: names(entry) | names(ZH[key]) | ({"n"} if entry.msgid_plural else set()) for key, entry in EN.items()}
    assert [(place, needs[key] - given) for key, place, given in uses if None not in given and needs[key] - given] == []


@pytest.mark.parametrize("uses", [help_uses, script_uses])
def test_every_key_of_help_and_of_javascript_has_an_entry(uses):
    found = list(uses())
    assert found and [keys[0] for keys in found if EN.keys().isdisjoint(keys)] == []


def test_every_error_has_words():
    worded = {key.split(".")[1] for key in EN if key.startswith("error.")}
    worded |= {key.removeprefix("kit.failure.") for key in EN}
    assert STATUS.keys() - worded == set()


def test_no_entry_is_unused():
    """A computed key counts as used when its start is in a template and the rest is written somewhere in the code."""
    python, scripts = "\n".join(PYTHON.values()), "\n".join(SCRIPTS.values())
    declared = "".join(path.read_text(encoding="utf-8") for path in SOURCE.glob("plugin/host/*.json"))
    words = {word for pattern in (r"[\w-]+", r"\w+") for word in re.findall(pattern, python + scripts + declared)}
    words |= {word + end for end in set(re.findall(r"\}(\w+)`", scripts)) for word in words}  # t(`${name}Title`)
    used = {key for key, _, _ in python_uses()} | {text for _, node in NODES for text in literals(node)}
    used |= {next((key for key in keys if key in EN), "") for keys in help_uses()}
    starts = {*re.findall(r'f["\']([\w.-]+[.-])\{', python), *(f"error.{code}." for code in STATUS)} - {"help."}
    starts |= {f"{prefix}." for prefix in [*re.findall(r'\bwords\("([\w.-]+)"', scripts), "panel", "kit"]}
    starts |= {*re.findall(r'render\("en", `([\w.-]+)\$\{', scripts)}
    used |= {key for key in EN if f'"{key}"' in scripts}

    def computed(key):
        rests = (key.removeprefix(start) for start in starts if key.startswith(start))
        return any(words.issuperset(re.split("[./]", rest)) for rest in rests)

    assert [key for key in EN if key not in used and not computed(key)] == []


def test_the_translations_of_click_match_its_messages():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in Path(click.__file__).parent.glob("*.py"))
    messages = {text for tree in trees for node in ast.walk(tree) for text in literals(node)}
    assert [entry.msgid for entry in polib.pofile(FOLDER / "zh" / "click.po") if entry.msgid not in messages] == []


def test_the_number_picks_the_plural():
    assert [render("en", "cli.tokens", n=n) for n in (0, 1, 2000)] == ["0 tokens", "1 token", "2,000 tokens"]
    assert render("zh", "cli.tokens", n=2000) == "2,000 token"
