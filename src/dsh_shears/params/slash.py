"""The syntax of slash commands, which is the CLI's made easier to type in a chat.

A command takes the CLI's options, and its main parameter needs no flag: `/drop 5-7 --dry`. Prose is the rest of the
line, so options come before it, but for a switch at its very end. After `--` nothing is an option. Where no word could
be mistaken for one, an option needs no dashes: `/tools hide a b`.
"""

import os
import re
from pathlib import Path
from typing import Any

from dsh_shears.conversation.turns import COMMAS, DASHES
from dsh_shears.locale.errors import ShearsError
from dsh_shears.params.declare import Argument, P, Params, arguments, build

_WORD = r'"(?P<quoted>[^"]*)"|“(?P<curly>[^”]*)”|(?P<bare>\S+)'
_LIKE_AN_OPTION = re.compile(r"--[a-z][a-z-]*(?==|$)")


def _unnamed(params: type[Params]) -> list[Argument]:
    return [each for each in arguments(params) if each.declared.unnamed != "never"]


def _named(params: type[Params]) -> list[Argument]:
    return [each for each in arguments(params) if each.declared.unnamed != "always"]


def _takes_text(params: type[Params]) -> bool:
    return any(each.kind is not int and not each.choices for each in _unnamed(params))


def usage(params: type[Params]) -> str:
    unnamed = _unnamed(params)
    main = [each.metavar if each.required else f"[{each.metavar}]" for each in unnamed]
    named = (each for each in _named(params) if each not in unnamed)
    options = [f"[--{each.flag}]" if each.kind is bool else f"[--{each.flag} {each.metavar}]" for each in named]
    return " ".join([*options, *main] if any(each.declared.prose for each in unnamed) else [*main, *options])


def parse(params: type[P], line: str) -> P:
    unnamed = _unnamed(params)
    names = {each.name: each.spelled for each in arguments(params)}
    names |= {each.name: each.metavar for each in unnamed}
    if unnamed[1:] and all(each.kind is int for each in unnamed):
        line = re.sub(rf"(?<=\d)\s*[{DASHES}{COMMAS}]\s*(?=\d)", " ", line)
    typed, words = _options(params, line)
    if len(unnamed) == 1 and unnamed[0].repeats and words:
        typed.setdefault(unnamed[0].name, []).extend(map(_text, words))
    elif twice := [each for each in unnamed[: len(words)] if each.name in typed]:
        raise ShearsError("invalid-body", "twice", name=f"--{twice[0].flag}")
    elif len(unnamed) == 1 and words and (words[1:] or unnamed[0].declared.prose):
        typed[unnamed[0].name] = line[words[0].start() : words[-1].end()]
    elif len(words) <= len(unnamed):
        typed |= {each.name: _text(word) for each, word in zip(unnamed, words, strict=False)}
    else:
        # They are not repeated, since one may be a secret.
        raise ShearsError("invalid-body", "extra-words-quote" if _takes_text(params) else "extra-words")
    return build(params, typed, names, _existing_file)


def _options(params: type[Params], line: str) -> tuple[dict[str, Any], list[re.Match[str]]]:
    """What was typed for each option, and the other words."""
    unnamed, named = _unnamed(params), {each.flag: each for each in _named(params)}
    prose = any(each.declared.prose for each in unnamed)
    dashes = "--" if _takes_text(params) else "(?:--)?"
    flags = "|".join(named) or "(?!)"
    tokens = re.finditer(rf"{dashes}(?P<flag>{flags})(?:=|(?!\S))|{_WORD}", line)
    typed: dict[str, Any] = {}
    words: list[re.Match[str]] = []
    option = None
    for token in tokens:
        if token["flag"]:
            option = named[token["flag"]]
            if option.kind is bool and token[0].endswith("="):
                raise ShearsError("invalid-body", "takes-no-value", name=f"--{option.flag}")
            if option.kind is bool:
                typed[option.name] = True
            elif (value := next(tokens, None)) is None or (value["flag"] and value[0].startswith("--")):
                raise ShearsError("invalid-body", "no-value", name=f"--{option.flag}")
            else:
                typed[option.name] = [*typed.get(option.name, ()), _text(value)] if option.repeats else _text(value)
        elif token["bare"] == "--":
            return typed, [*words, *re.compile(_WORD).finditer(line, token.end())]
        elif unknown := _LIKE_AN_OPTION.match(token["bare"] or ""):
            if unnamed[1:] and _takes_text(params):  # it is not repeated, since it may be the secret to replace
                raise ShearsError("invalid-body", "no-option-unnamed")
            raise ShearsError("invalid-body", "no-option-text" if prose else "no-option", name=unknown[0])
        elif prose:
            words = [token, *tokens]
            if any(word[0] == "--" for word in words):
                break
            usable = (each for each in named.values() if each.kind is bool and each.declared.needs in ("", *typed))
            switches = {each.spelled: each.name for each in usable}
            while words[-1][0] in switches:
                typed[switches[words.pop()[0]]] = True
        elif option and option.repeats and not unnamed:
            typed[option.name].append(_text(token))
        else:
            words.append(token)
    return typed, words


def _text(token: re.Match[str]) -> str:
    return next((text for text in token.group("quoted", "curly") if text is not None), token[0])


def full_path(typed: str) -> Path:
    """As a file manager copies it, perhaps in quotes. A chat has no working folder for a relative one to start from."""
    path = Path(os.path.expanduser(typed.strip("\"'“”")))  # noqa: PTH111 (it never raises)
    if not path.is_absolute() or "\0" in typed:
        raise ShearsError("invalid-body", "full-path")
    return path


def _existing_file(typed: str) -> Path:
    if not (path := full_path(typed)).is_file():  # reading a pipe would stop the engine
        raise ShearsError("invalid-body", "no-file", path=str(path))
    return path
