"""Describes a command line and a backend as JSON, in the same way for any release."""

import argparse
import re
from unittest.mock import patch


class _Caught(BaseException):
    pass


def commands_of(main):
    """By command, its arguments: each flag, or a positional's number, with what it takes."""

    def catch(parser, *_):
        raise _Caught(parser)

    with patch.object(argparse.ArgumentParser, "parse_args", catch):
        try:
            main([])
        except _Caught as caught:
            return dict(_commands(caught.args[0], "ls-partial-al"))
    raise AssertionError("the arguments were never parsed")


def _commands(parser, name):
    arguments, positionals = {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, own in action.choices.items():
                yield from _commands(own, f"{name} {command}")
            continue
        positionals += not action.option_strings
        for flag in action.option_strings or [f"positional {positionals}"]:
            arguments[flag] = {
                "values": 1 if action.nargs is None else action.nargs,
                "required": action.required,
                "repeatable": isinstance(action, argparse._AppendAction),
                "choices": action.choices and sorted(action.choices),
            }
    yield name, arguments


def reply_to(client, call):
    """A reply's status and type, and the names of its fields or metrics."""
    reply = client.open(**call)
    names = sorted(reply.json) if reply.is_json else re.findall(r"^# TYPE (\w+)", reply.text, re.M)
    return {"status": reply.status_code, "type": reply.mimetype, "names": names}


def fields_of(value, path=""):
    """The path of each field in a JSON value, with the kind of what it holds."""
    if isinstance(value, dict):
        return {field for name, v in value.items() for field in fields_of(v, f"{path}.{name}")}
    if isinstance(value, list):
        return {field for each in value for field in fields_of(each, f"{path}[]")}
    return {f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}
