"""Reads a coverage file."""

import hashlib
import json

from checkyourself.documents.reading import BadDocument, Node
from checkyourself.model.audit import RowProblem
from checkyourself.model.coverage import Row, RowStatus
from checkyourself.model.document import Document
from checkyourself.model.errors import UserError
from checkyourself.model.rubric import SURFACES

_STATUSES = {status.value: status for status in RowStatus}
_IDS = {id: id for id in SURFACES}
# The keys that have a value in a skeleton.
_PRINTED = ("id", "surface", "category", "what_to_inspect")


def row_list(root: Node) -> Node:
    """The rows of a coverage file, a scan, a report or a bare array."""
    if isinstance(root.value, list):
        return root
    if not (root.has("surfaces") or root.has("coverage")):
        root.refuse("has no 'surfaces'. Start from `checkyourself coverage --emit`.")
    return root.first("surfaces", "coverage")


def read_coverage(document: Document) -> tuple[Row, ...]:
    return valid_rows(row_list(Node.of(document)))


def valid_rows(entries: Node) -> tuple[Row, ...]:
    rows, problems = lenient_rows(entries)
    if problems:
        raise UserError(f"{entries.name}: {problems[0].message}", "bad-document")
    return rows


def lenient_rows(entries: Node) -> tuple[tuple[Row, ...], list[RowProblem]]:
    """The rows that can be read, and what is wrong with each other one."""
    rows: dict[str, Row] = {}
    problems = []
    for entry in entries.items():
        id = ""
        try:
            id = entry["id"].choice(_IDS)
            if id in rows:
                entry.refuse(f"is a duplicate of {id}. Merge the two rows.")
            rows[id] = _row(id, entry)
        except BadDocument as error:
            problems.append(RowProblem(id, f"{error.where} {error.problem}"))
    return tuple(rows.values()), problems


def _row(id: str, entry: Node) -> Row:
    return Row(
        id,
        entry["status"].choice(_STATUSES) if entry["status"] else None,
        entry["evidence_reviewed"].lines(),
        entry["missing_evidence"].lines(),
        entry["not_applicable_reason"].line(),
        entry["to_review"].lines(),
    )


def rows_digest(rows: object) -> str:
    return hashlib.sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()[:16]


def is_as_scanned(document: Document) -> bool:
    """Whether its rows are still a scan's own, so that another scan's can replace them."""
    try:
        root = Node.of(document)
        return root.has("scanned") and root["scanned"].value == rows_digest(row_list(root).value)
    except UserError:
        return False


def is_skeleton(document: Document) -> bool:
    """Whether nothing would be lost with this file: it is empty, or no row is filled in."""
    if not document.data.strip():
        return True
    try:
        entries = row_list(Node.of(document))
        rows = valid_rows(entries)
    except UserError:
        return False
    filled = any(row[key] for row in entries.value for key in row if key not in _PRINTED)
    return bool(rows) and not filled
