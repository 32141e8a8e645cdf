"""The score history: a list of entries, oldest first, that only ever grows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from checkyourself.documents.reading import Node, saved_document
from checkyourself.documents.writing import locked, write_atomically
from checkyourself.model.audit import HistoryEntry
from checkyourself.model.document import Document, json_text
from checkyourself.model.finding import Severity


def read_history(document: Document) -> tuple[HistoryEntry, ...]:
    return tuple(map(_entry, _entries(Node.of(document)).items()))


def append_entry(
    path: Path, entry: Mapping[str, Any], envelope: Mapping[str, Any]
) -> HistoryEntry | None:
    """Returns the entry before this one, if any. A file that is no history is left as it is."""
    with locked(path):
        saved = saved_document(path)
        root = Node.of(saved) if saved.data.strip() else Node({**envelope, "entries": []}, "")
        entries = _entries(root)
        earlier = list(map(_entry, entries.items()))
        entries.value.append(entry)
        write_atomically(path, json_text(root.value))
    return earlier[-1] if earlier else None


def _entries(root: Node) -> Node:
    if isinstance(root.value, list):
        return root
    if not root.has("entries"):
        root.refuse(
            "is not a score history. Give --history a file that `score` wrote, or a new one."
        )
    return root["entries"]


def _entry(entry: Node) -> HistoryEntry:
    score = entry["score"].integer(-1)
    if not 0 <= score <= 100:
        entry.refuse("has no score from 0 to 100, so this is not a score history. Correct it.")
    given = entry["counts"] if isinstance(entry["counts"].value, dict) else Node(None, "")
    counts = {severity.value: given[severity].value for severity in Severity}
    is_whole = all(type(count) is int and count >= 0 for count in counts.values())
    when = entry.first("generated_at", "timestamp").line()
    return HistoryEntry(when, score, entry["note"].line(), counts if is_whole else None)
