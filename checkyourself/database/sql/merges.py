"""Puts a MERGE, which the grammar rejects, as the writes that it amounts to."""

from checkyourself.project.regex import Regex

_TOKEN = Regex(
    r"""(?ix) '[^']*+' | "[^"]*+" | [()]
    | \b(?: case | end | merge\s++into | using | on | when | then | returning )\b"""
)
_CLAUSE = Regex(r"(?is)\s*(not\s+)?matched(\s+by\s+source)?(?:\s+by\s+target)?(?:\s+and\b(.*))?\s*")
_ACTION = Regex(r"(?is)\s*(update|delete|insert|do)\b(.*)")
_INSERTED = Regex(r"(?is)(.*?)\bvalues\s*\((.*)\)\s*")


def writes_of_merge(sql: str) -> list[str] | None:
    """None if it is no MERGE."""
    (_, common), *parts = _top_level(sql)
    words = [word for word, _ in parts]
    if words[:1] != ["merge into"] or words[1:2] != ["using"] or "when" not in words:
        return None
    clauses = words.index("when")
    target, join = parts[0][1], parts[clauses - 1][1]
    source = " ".join([parts[1][1], *(" ".join(part) for part in parts[2 : clauses - 1])])
    writes = []
    for (_, when), (_, then) in zip(parts[clauses::2], parts[clauses + 1 :: 2], strict=False):
        clause, action = _CLAUSE.fullmatch(when), _ACTION.match(then)
        if not clause or not action:
            return None
        tests = [join] if not clause[1] else [f"not ({join})"] if clause[2] else []
        where = " and ".join(f"({test})" for test in (*tests, clause[3] or "true"))
        match action[1].lower(), _INSERTED.fullmatch(action[2]):
            case "update", _:
                writes.append(f"update {target} {action[2]} from {source} where {where}")
            case "delete", _:
                writes.append(f"delete from {target} using {source} where {where}")
            case "insert", values if values:
                rows = f"select {values[2]} from {source} where {where}"
                writes.append(f"insert into {target.split()[0]} {values[1]} {rows}")
    return [f"{common} {write}" for write in writes or ["select"]]


def _top_level(sql: str) -> list[tuple[str, str]]:
    """Each keyword outside brackets and CASE, with the text that follows it."""
    parts, word, start, depth = [], "", 0, 0
    for token in _TOKEN.finditer(sql):
        text = " ".join(token[0].lower().split())
        if text in ("(", "case", ")", "end"):
            depth += 1 if text in ("(", "case") else -1
        elif not depth and text[0].isalpha():
            parts.append((word, sql[start : token.start()]))
            word, start = text, token.end()
    return [*parts, (word, sql[start:])]
