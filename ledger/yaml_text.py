"""YAML in and out. Scalars are read as text, so that the schema types `5e-8`, `no` and `010`."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import yaml
from msgspec import Struct
from yaml import CBaseLoader, CSafeDumper

from ledger import limits
from ledger.errors import InputError

_NOTHING = frozenset({"", "~", "null", "Null", "NULL"})
_PLAIN_KEY = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][a-z0-9_]*")


def load(text: bytes, where: str, *, aliases: bool = True) -> Any:
    """Give nested dicts, lists and strings. A key with no value is left out."""
    limits.YAML_BYTES.check(len(text), where)
    try:
        return _Builder(CBaseLoader(text).get_event, where, aliases).document()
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


class _Builder(Struct):
    """Builds values from the parser's events, which is where repeats and limits can be seen in time."""

    next: Callable[[], Any]
    where: str
    allows_aliases: bool
    anchors: dict[str, tuple[Any, int]] = {}
    values: int = 0
    aliases: int = 0

    def document(self) -> Any:
        self.next()
        if type(self.next()) is yaml.StreamEndEvent:
            return None
        value = self.value(self.next(), 0)
        self.next()
        while type(event := self.next()) is not yaml.StreamEndEvent:
            if self.value(self.next(), 0):
                raise self.error(event, "a second YAML document starts here. Remove the '---' line.")
            self.next()
        return value

    def error(self, event: Any, message: str) -> InputError:
        return InputError(f"{self.where}, line {event.start_mark.line + 1}: {message}")

    def value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        values_before = self.values
        if kind is yaml.AliasEvent:
            return self.alias(event)
        self.values += 1
        if self.values > limits.YAML_VALUES.most or depth > limits.YAML_DEPTH.most:
            limits.YAML_VALUES.check(self.values, self.where)
            limits.YAML_DEPTH.check(depth, self.where)
        if kind is yaml.ScalarEvent:
            value = event.value
        elif kind is yaml.MappingStartEvent:
            value = self.mapping(depth + 1, event.flow_style)
        else:
            value = []
            while type(item := self.next()) is not yaml.SequenceEndEvent:
                value.append(self.value(item, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - values_before
        return value

    def mapping(self, depth: int, in_braces: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while type(event := self.next()) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                raise self.error(event, "a key must be plain text. Put quotes around it.")
            key = event.value
            if key in fields:
                raise self.error(event, f"the key '{key}' is repeated. Keep the one that you mean.")
            start = self.next()
            value = self.value(start, depth)
            is_unquoted = not getattr(start, "style", None)
            if in_braces and value == "" and is_unquoted:
                raise self.error(event, f"'{key}' has no value. Inside braces, put quotes around text with a comma.")
            is_nothing = type(start) is yaml.ScalarEvent and is_unquoted and value in _NOTHING
            fields[key] = None if is_nothing else value
        if type(fields.get("<<")) is dict:  # YAML's merge key
            fields = fields.pop("<<") | fields
        return {key: value for key, value in fields.items() if value is not None}

    def alias(self, event: Any) -> Any:
        if not self.allows_aliases or event.anchor not in self.anchors:
            raise self.error(event, f"'*{event.anchor}' refers to nothing. If it is text, put quotes around it.")
        value, size = self.anchors[event.anchor]
        self.aliases += 1
        self.values += size
        limits.YAML_ALIASES.check(self.aliases, self.where)
        limits.YAML_VALUES.check(self.values, self.where)
        return value


def line_of(text: bytes, path: Sequence[str | int]) -> int:
    """Give the line of the deepest part of `path` that exists, in text that `load` has accepted."""
    node = next(iter(yaml.compose_all(text, CBaseLoader)), None)
    line = 0
    for step in path:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node = value
                    line = key.start_mark.line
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
    """Write YAML that any parser reads alike: text quoted, with no anchors, tags or folded lines."""
    try:
        return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30).encode()
    except UnicodeError as error:
        raise InputError("Some of the text given is not valid Unicode. Type it again in a UTF-8 terminal.") from error
