"""YAML in and out. Scalars are read as text, so that the schema types `5e-8`, `no` and `010`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import yaml
from yaml import CBaseLoader, CSafeDumper

from ledger import limits
from ledger.errors import InputError

_NOTHING = frozenset({"", "~", "null", "Null", "NULL"})
_PLAIN_KEY = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][a-z0-9_]*")


def load(text: bytes, where: str, *, aliases: bool = True) -> Any:
    """Nested dicts, lists and strings. A key with no value is left out."""
    limits.YAML_BYTES.check(len(text), where)
    try:
        return _Builder(text, where, aliases).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        begun = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise InputError(
            f"{where}, line {line}: this is not valid YAML: {error.problem}{begun}. Indent with spaces, "
            "close every bracket, and put quotes around text that holds ': ' or starts with punctuation."
        ) from error
    except (yaml.YAMLError, UnicodeError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{where} is not plain text: {reason}. Save it from a text editor as UTF-8.") from error


class _Builder:
    """Builds values from the parser's events, which is where repeats and limits can be seen in time."""

    def __init__(self, text: bytes, where: str, aliases: bool) -> None:
        self.next = CBaseLoader(text).get_event
        self.where, self.allow_aliases = where, aliases
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = self.aliases = 0

    def document(self) -> Any:
        self.next()
        if isinstance(self.next(), yaml.StreamEndEvent):
            return None
        value = self.value(self.next(), 0)
        self.next()
        while not isinstance(event := self.next(), yaml.StreamEndEvent):
            if self.value(self.next(), 0):
                raise self.error(event, "a second YAML document starts here. Remove the '---' line.")
            self.next()
        return value

    def error(self, event: Any, message: str) -> InputError:
        return InputError(f"{self.where}, line {event.start_mark.line + 1}: {message}")

    def value(self, event: Any, depth: int) -> Any:
        kind, before = type(event), self.values
        self.values += 1
        if kind is yaml.ScalarEvent:
            value = event.value
        elif kind is yaml.AliasEvent:
            return self.alias(event)
        else:
            limits.YAML_DEPTH.check(depth + 1, self.where)
            if kind is yaml.MappingStartEvent:
                value = self.mapping(depth + 1)
            else:
                value = [self.value(item, depth + 1) for item in self.until(yaml.SequenceEndEvent)]
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def until(self, end: type) -> Iterator[Any]:
        while type(event := self.next()) is not end:
            yield event
            if self.values > limits.YAML_VALUES.most:
                limits.YAML_VALUES.check(self.values, self.where)

    def mapping(self, depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        seen = set()
        for event in self.until(yaml.MappingEndEvent):
            key = self.value(event, depth)
            if type(key) is not str:
                raise self.error(event, "a key must be plain text. Put quotes around it.")
            if key in seen:
                raise self.error(event, f"the key '{key}' is repeated. Keep the one that you mean.")
            seen.add(key)
            start: Any = self.next()
            value = self.value(start, depth)
            if key == "<<" and type(value) is dict:
                found = value | found
            elif not (type(start) is yaml.ScalarEvent and not start.style and value in _NOTHING):
                found[key] = value
        return found

    def alias(self, event: Any) -> Any:
        if not self.allow_aliases or event.anchor not in self.anchors:
            raise self.error(event, f"'*{event.anchor}' refers to nothing. If it is text, put quotes around it.")
        value, size = self.anchors[event.anchor]
        self.aliases += 1
        self.values += size
        limits.YAML_ALIASES.check(self.aliases, self.where)
        return value


def line_of(text: bytes, path: Sequence[str | int]) -> int:
    """The line of the deepest part of `path` that exists, in text that `load` has accepted."""
    node = next(iter(yaml.compose_all(text, CBaseLoader)), None)
    line = 0
    for step in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, line = value, key.start_mark.line
                    break
    return line + 1


class _Dumper(CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"')

    def fields(self, fields: dict[str, Any]) -> yaml.Node:
        node = self.represent_mapping("tag:yaml.org,2002:map", fields)
        for key, _ in node.value:
            if _PLAIN_KEY.fullmatch(key.value):
                key.style = None
        return node


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(dict, _Dumper.fields)


def dump(data: Any) -> bytes:
    """YAML that any parser reads alike: text quoted, with no anchors, tags or folded lines."""
    try:
        return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30).encode()
    except UnicodeError as error:
        raise InputError("Some of the text given is not valid Unicode. Type it again in a UTF-8 terminal.") from error
