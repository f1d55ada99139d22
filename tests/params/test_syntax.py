"""One declaration gives a route, a CLI command and a slash command, and they agree."""

import click
import msgspec
import pytest

from dsh_shears.cli.main import MODULES, load
from dsh_shears.edits.registry import REQUESTS
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params import slash
from dsh_shears.params.declare import checked
from dsh_shears.server.commands import COMMANDS


def parsed(line):
    name, _, rest = line.removeprefix("/").partition(" ")
    return slash.parse(COMMANDS[name].params, rest)


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("/drop 2 - 3，5", {"turns": [[2, 3], [5, 5]]}),
        ("/drop 4 --dry", {"turns": [[4, 4]], "dry": True}),
        ("/drop --from 2 --to=３", {"from": 2, "to": 3}),
        ("/undrop", {}),
        ("/undrop all", {"all": True}),
        ("/trim deep", {"mode": "deep"}),
        ("/trim --fit 50k", {"fit": "50k"}),
        ("/trim topic 2 size 10%", {"topic": 2, "size": "10%"}),
        ("/shrink images 5 7", {"images": True, "seqs": [5, 7]}),
        ("/shrink --seq 5 7", {"seqs": [5, 7]}),
        ("/tools hide read show bash", {"hide": ["read"], "show": ["bash"]}),
        ("/tools --hide a mcp__* hide show", {"hide": ["a", "mcp__*", "show"]}),
        ('/replace “林 晚” ""', {"old": "林 晚", "new": ""}),
        ("/replace -- --key=abc dry", {"old": "--key=abc", "new": "dry"}),
        ('/replace "--dry" x --dry', {"old": "--dry", "new": "x", "dry": True}),
        (
            '/pin --when="old mill" --depth 2 Text  --when x',
            {"when": ["old mill"], "depth": 2, "text": "Text  --when x"},
        ),
        ('/pin "Quoted", and\n two lines', {"text": '"Quoted", and\n two lines'}),
        ("/pin depth matters", {"text": "depth matters"}),
        ("/pin --- Rules ---", {"text": "--- Rules ---"}),
        ("/pin -- --force is forbidden", {"text": "--force is forbidden"}),
        ("/retry --anyway be brief", {"anyway": True, "instruction": "be brief"}),
        ("/retry anyway, be brief", {"instruction": "anyway, be brief"}),
        ("/retry be brief --dry --anyway", {"anyway": True, "dry": True, "instruction": "be brief"}),
        ("/retry -- always pass --dry", {"instruction": "always pass --dry"}),
        ("/pin never pass --reset", {"text": "never pass --reset"}),
        ("/pin --replace a1 Use tabs --reset", {"id": "a1", "reset": True, "text": "Use tabs"}),
        ("/pin always pass -- --dry", {"text": "always pass -- --dry"}),
        ("/replace -- --dry=1 x", {"old": "--dry=1", "new": "x"}),
        ("/attempts 6", {"turn": 6}),
        ("/undo dry", {"id": "dry"}),
        ("/compare 1 2", {"a": 1, "b": 2}),
        ("/compare 1，2", {"a": 1, "b": 2}),
        ("/compare 3-4", {"a": 3, "b": 4}),
        ("/handoff --start with tests", {"start": True, "goal": "with tests"}),
        ("/clean a b", {"only": ["a", "b"]}),
    ],
)
def test_a_slash_line_means_what_this_body_does(line, body):
    request = parsed(line)
    assert request == checked(msgspec.convert(body, type(request)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/handoff --starting with tests", "no option --starting"),
        ("/retry --anywya", "no option --anywya"),
        ("/retry --anyway=no x", "takes no value"),
        ("/pin --reset wipes the database", "--reset needs --replace"),
        ("/drop five", "turn numbers"),
        ("/drop", "Give one of"),
        ("/drop 3 --topic 1", "do not go together"),
        ("/drop 3 --turns 4", "twice"),
        ("/trim 50k", "“50k” is not one of normal, deep"),
        ("/replace Alice --dry-run", "is no option"),
        ("/pin --when --depth 2 Text", "--when needs a value"),
        ("/attempts 0", "from 1 to"),
        ("/trim --fit", "needs a value"),
        ("/pin --depth two Text", "whole number"),
        ("/pin --when x", "Give one of TEXT"),
        ("/replace one", "Give NEW"),
        ("/tools read", "belong to no option"),
        ("/replace a b c", "in quotes"),
        ('/undo ""', "empty"),
        ("/import relative.json", "full path"),
    ],
)
def test_a_wrong_line_is_refused_with_its_cause(line, cause):
    with pytest.raises(ShearsError) as refusal:
        parsed(line)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "line", ["/replace sk-secret a b", "/replace --secret", "/replace a --secret b", "/replace --key=secret"]
)
def test_a_refused_replacement_is_not_repeated_since_the_host_logs_the_reply(line):
    with pytest.raises(ShearsError) as refusal:
        parsed(line)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("typed", ["{}", '"{}"', "'{}' --dry", "--dry {}"])
def test_a_path_may_have_spaces_and_quotes(tmp_path, typed):
    (path := tmp_path / "my  book.json").write_bytes(b"{}")
    request = parsed("/lore " + typed.format(path))
    assert (request.file, request.name, request.dry) == (b"{}", "my  book", "--dry" in typed)


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("drop", {"to": 3}, "to needs from"),
        ("omit", {}, "Give one of from, topic"),
        ("trim/run", {"mode": "deep", "fit": "5k"}, "mode and fit"),
        ("pins/put", {"text": "a", "messageId": "m"}, "text and messageId"),
        ("undo", {"id": ""}, "id is empty"),
    ],
)
def test_a_route_is_held_to_the_same_rules_in_its_own_names(route, body, cause):
    with pytest.raises(ShearsError, match=cause):
        checked(msgspec.convert(body, REQUESTS[route]))


@pytest.mark.parametrize("name", [name for name in COMMANDS if name in MODULES])
def test_a_slash_command_takes_every_option_of_the_cli_but_those_for_a_terminal(name):
    for_a_terminal = {"--json", "--export", "--file", "--files", "--diff-only"}
    for flag in {each.opts[0] for each in load(name).params if isinstance(each, click.Option)} - for_a_terminal:
        try:
            parsed(f"/{name} {flag}")
        except ShearsError as error:
            assert "no option" not in str(error)
