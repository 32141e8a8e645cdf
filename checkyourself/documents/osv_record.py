"""One record in the OSV format."""

import json
import math
from collections.abc import Iterator
from typing import Any

from checkyourself.model.advisory import NPM, PYPI, Advisory, canonical
from checkyourself.model.wording import clipped

_EVENTS = ("introduced", "fixed", "last_affected")
_MALICIOUS_CODE = "CWE-506"
_LONGEST_SUMMARY = 160
# The weights of CVSS 3.1's base metrics.
_IMPACT = {"H": 0.56, "L": 0.22, "N": 0.0}
_EASE = {
    "AV": {"N": 0.85, "A": 0.62, "L": 0.55, "P": 0.2},
    "AC": {"L": 0.77, "H": 0.44},
    "UI": {"N": 0.85, "R": 0.62},
}
_PRIVILEGES = {"U": {"N": 0.85, "L": 0.62, "H": 0.27}, "C": {"N": 0.85, "L": 0.68, "H": 0.5}}
# CVSS 4 has no formula. Every vector that holds all of these scores 9.3 or more.
_CRITICAL_IN_4 = frozenset("AV:N AC:L AT:N PR:N UI:N VC:H VI:H".split())


class BadRecord(Exception):
    """Its text ends a sentence that starts with the file's name."""


def parsed(text: bytes, is_json: bool) -> dict[str, Any] | None:
    """None for a file that is whole and is no record, such as an index beside them."""
    if is_json:
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            raise BadRecord("is not valid JSON") from None
    else:
        import yaml

        try:
            value = yaml.load(text, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            raise BadRecord("is not valid YAML") from None
    is_record = isinstance(value, dict) and not value.keys().isdisjoint(("affected", "modified"))
    return value if is_record else None


def advisories_in(record: dict[str, Any]) -> list[Advisory]:
    """One for each npm or PyPI package that it names. A withdrawn one affects no version."""
    try:
        return list(_advisories(record))
    except (AttributeError, KeyError, TypeError):
        raise BadRecord("is not in the OSV format") from None


def _advisories(record: dict[str, Any]) -> Iterator[Advisory]:
    id, aliases = _text(record["id"]), tuple(map(_text, record.get("aliases") or ()))
    summary = " ".join((record.get("summary") or record.get("details") or "").split())
    notes = record.get("database_specific") or {}
    is_malicious = any(name.startswith("MAL-") for name in (id, *aliases)) or (
        _MALICIOUS_CODE in (notes.get("cwe_ids") or ())
    )
    found: dict[tuple[str, str], Advisory] = {}
    for entry in record.get("affected") or ():
        ecosystem = (entry.get("package") or {}).get("ecosystem")
        if ecosystem not in (NPM, PYPI):
            continue
        name = canonical(ecosystem, _text(entry["package"]["name"]))
        blank = Advisory(id, aliases, clipped(summary, _LONGEST_SUMMARY), ecosystem, name, ())
        advisory = found.setdefault((ecosystem, name), blank)
        if record.get("withdrawn"):
            continue
        ranges = (
            tuple((kind, _text(at[kind])) for at in one["events"] for kind in _EVENTS if kind in at)
            for one in entry.get("ranges") or ()
            if one["type"] != "GIT"
        )
        found[ecosystem, name] = advisory._replace(
            ranges=(*advisory.ranges, *ranges),
            versions=(*advisory.versions, *map(_text, entry.get("versions") or ())),
            is_critical=advisory.is_critical or _is_critical(record) or _is_critical(entry),
            is_malicious=is_malicious,
        )
    yield from found.values()


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _is_critical(part: dict[str, Any]) -> bool:
    """By the database's own word or, where it has none, by a CVSS vector."""
    if label := (part.get("database_specific") or {}).get("severity"):
        return str(label).upper() == "CRITICAL"
    vectors = [_text(rating["score"]) for rating in part.get("severity") or ()]
    return any(
        base_score(vector) >= 9
        if vector.startswith("CVSS:3")
        else _CRITICAL_IN_4.issubset(vector.split("/"))
        for vector in vectors
    )


def base_score(vector: str) -> float:
    """Of a CVSS 3 vector."""
    metrics = dict(part.partition(":")[::2] for part in vector.split("/"))
    loss = 1 - math.prod(1 - _IMPACT[metrics[name]] for name in "CIA")
    spreads = metrics["S"] == "C"
    impact = 7.52 * (loss - 0.029) - 3.25 * (loss - 0.02) ** 15 if spreads else 6.42 * loss
    ease = math.prod(weights[metrics[name]] for name, weights in _EASE.items())
    total = impact + 8.22 * ease * _PRIVILEGES[metrics["S"]][metrics["PR"]]
    return math.ceil(round(min(total * (1.08 if spreads else 1), 10) * 10, 4)) / 10 * (impact > 0)
