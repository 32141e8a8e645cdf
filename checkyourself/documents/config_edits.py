"""Adds a waiver to a config by inserting text, so that every other byte stays."""

import codecs
import json
import re
from collections.abc import Collection
from datetime import date
from typing import Any

import yaml

from checkyourself.documents.config import read_config
from checkyourself.documents.schemas.config import VERSION
from checkyourself.model.config import Waiver
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Status
from checkyourself.model.wording import clipped, printable

_KEY = "suppress"
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_COMMENT = 200
_LINE_END = re.compile(r"\r\n|\r|\n")
_DASH = re.compile(r"[\r\n]( *)-")

Fields = dict[str, str | list[str]]


def with_waiver(
    data: bytes, path: str, entry: Waiver, comment: str, rules: Collection[str]
) -> bytes:
    """The same bytes if it has the entry. What is returned reads as the old config plus that."""
    before, problems = read_config(data, path, rules)
    if problems:
        raise UserError(problems[0], "bad-config")
    if entry in before.suppress:
        return data
    for old in before.suppress:
        if (old.id, old.files) == (entry.id, entry.files) and (
            old.expires or date.max
        ) >= date.today():
            message = f'{path} waives {entry.id} already, as {old.status}: "{old.reason}".'
            raise UserError(f"{message} To change that, edit the entry.", "already-waived")
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(mark, "utf-8")
    try:
        text = data[len(mark) :].decode(encoding, "surrogateescape")
        edit = _Json(text) if path.endswith(".json") else _Yaml(text, comment)
        after = mark + edit.with_entry(_fields(entry)).encode(encoding, "surrogateescape")
    except (yaml.YAMLError, ValueError):
        after = data
    if read_config(after, path, rules) != (before._replace(suppress=(*before.suppress, entry)), []):
        raise UserError(
            f"{path} is laid out in a way that cannot be edited safely, so it was left alone. Add "
            f"this to its `{_KEY}` list: {json.dumps(_fields(entry), ensure_ascii=False)}",
            "bad-config",
        )
    return after


def _fields(entry: Waiver) -> Fields:
    fields: Fields = {
        "id": entry.id,
        "files": list(entry.files),
        "reason": entry.reason,
        "status": "" if entry.status is Status.SUPPRESSED else entry.status.value,
        "expires": str(entry.expires or ""),
    }
    return {key: value for key, value in fields.items() if value}


class _Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self.end = next(iter(_LINE_END.findall(text)), "\n")
        # Bytes that are not UTF-8 stay as they are, and only ASCII is put beside them.
        self.readable = re.sub(r"[\udc80-\udcff]", "?", text)
        self.is_unicode = self.readable == text

    def inserted(self, at: int, new: str, until: int | None = None) -> str:
        return self.text[:at] + new.replace("\n", self.end) + self.text[until or at :]


class _Json(_Text):
    def with_entry(self, fields: Fields) -> str:
        # With no tab, JSON is YAML, whose nodes know their places.
        root = yaml.compose(self.readable.replace("\t", " "), yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise ValueError("not an object")
        return _in_brackets(self, root, json.dumps(fields, ensure_ascii=not self.is_unicode))


class _Yaml(_Text):
    def __init__(self, text: str, comment: str) -> None:
        super().__init__(text)
        line = clipped(printable(comment), _COMMENT)
        self._comment = line if self.is_unicode else line.encode("ascii", "replace").decode()

    def with_entry(self, fields: Fields) -> str:
        root = yaml.compose(self.readable, yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            start = "" if self.text.strip() else f"version: {VERSION}\n"
            return self._below(len(self.text), f"{start}{_KEY}:\n{self._block(fields, 2)}")
        name, value = _entry_of(root)
        if root.flow_style or (value and value.value and getattr(value, "flow_style", False)):
            return _in_brackets(self, root, self._flow(fields))
        if name is None:
            margin = root.start_mark.column
            block = f"{' ' * margin}{_KEY}:\n{self._block(fields, margin + 2)}"
            return self._below(self._end_of(root), block)
        if isinstance(value, yaml.SequenceNode) and value.value:
            dash = _DASH.search(self.text, name.end_mark.index)
            return self._below(
                self._end_of(value), self._block(fields, len(dash[1]) if dash else 0)
            )
        # It is `[]`, null or nothing, which makes way for a list.
        colon = self.text.index(":", name.end_mark.index) + 1
        emptied = _Yaml(self.inserted(colon, "", max(colon, value.end_mark.index)), "")
        return emptied._below(colon, self._block(fields, name.start_mark.column + 2))

    def _end_of(self, block: yaml.Node) -> int:
        """Where its last word ends. Its own end lies past the comments that follow it."""
        marks = (
            (token.start_mark.index, token.end_mark.index) for token in yaml.scan(self.readable)
        )
        return int(max(end for start, end in marks if start < end <= block.end_mark.index))

    def _below(self, index: int, lines: str) -> str:
        """After the line that holds the character before `index`."""
        end = _LINE_END.search(self.text, max(0, index - 1))
        at = end.end() if end else len(self.text)
        return self.inserted(at, lines if end or not self.text else f"\n{lines}")

    def _block(self, fields: Fields, margin: int) -> str:
        first, *rest = (f"{key}: {self._flow(value)}" for key, value in fields.items())
        comment = [f"# {self._comment}"] if self._comment else []
        lines = (*comment, f"- {first}", *(f"  {line}" for line in rest))
        return "".join(f"{' ' * margin}{line}\n" for line in lines)

    def _flow(self, value: object) -> str:
        style: dict[str, Any] = {"default_flow_style": True, "sort_keys": False, "width": 2**30}
        return str(yaml.safe_dump([value], allow_unicode=self.is_unicode, **style)).strip()[1:-1]


def _entry_of(root: yaml.MappingNode) -> tuple[Any, Any]:
    return next(((k, v) for k, v in root.value if k.value.strip().lower() == _KEY), (None, None))


def _in_brackets(edit: _Text, root: yaml.MappingNode, item: str) -> str:
    """Adds an item to a list in JSON's style, on a line of its own where its neighbours are."""
    name, value = _entry_of(root)
    if name is None:
        pair = f'"{_KEY}": [{item}]'
        if not root.value:
            return edit.inserted(root.start_mark.index + 1, pair)
        last_name, last = root.value[-1]
        return edit.inserted(last.end_mark.index, f",{_gap_before(edit, last_name)}{pair}")
    if isinstance(value, yaml.SequenceNode) and value.value:
        last = value.value[-1]
        return edit.inserted(last.end_mark.index, f",{_gap_before(edit, last)}{item}")
    return edit.inserted(value.start_mark.index, f"[{item}]", value.end_mark.index)


def _gap_before(edit: _Text, node: yaml.Node) -> str:
    margin = edit.text[node.start_mark.index - node.start_mark.column : node.start_mark.index]
    return " " if margin.strip() else f"\n{margin}"
