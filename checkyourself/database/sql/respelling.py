"""Valid PostgreSQL that the grammars reject, put in words that they accept. Lines stay put."""

import re

from checkyourself.project.regex import Regex

_STRING = r"'(?:[^']|'')*+'"
_SUBQUERY = r"\s*+(?=\(\s*+(?:select|with|values|table)\b)"
_STATEMENT = Regex(
    rf"""(?ix) (?P<continued> {_STRING} (?:[ \t]*+\n\s*+{_STRING})+ )
    | (?P<escape> \bescape\s++{_STRING} )
    | \bu&(?P<unicode> "[^"]*+" )
    | {_STRING} | "[^"]*+" | \$(?P<tag>\w*+)\$ (?s:.*?) \$(?P=tag)\$
    | \b(?P<time> time(?:stamp)? ) \s*+(?:\(\d\)\s*+)? with(?:out)?\s++time\s++zone\b
    | (?P<member> =\s*+(?:any|some){_SUBQUERY} )
    | (?P<stranger> (?:<>|!=)\s*+all{_SUBQUERY} )
    | (?<!union\s)(?<!except\s)(?<!intersect\s)\b(?P<quantifier> any|some|all ){_SUBQUERY}
    | (?<![\w.])(?P<number> 0x_?[\da-f][\da-f_]{{0,30}} | 0o[0-7][0-7_]{{0,30}}
        | 0b[01][01_]{{0,70}} | \d++_[\d_]++ )(?!\w)"""
)
_BODY = Regex(
    rf"""(?ix) {_STRING}
    | (?P<gone> \bcollate\s++"[^"]*+" | (?:(?<=%type)|(?<=%rowtype))\[\] | \bmove\s[^;']*+(?=;) )
    | (?:;|\bdeclare\b)\s*+"(?P<variable>\w++)"(?=\s++\w)
    | (?P<type> (?:\w++\.)?"[^"]*+"(?=\[\]) | \w++\."[^"]*+"(?=\s*+(?:;|:=|%)) )"""
)
_CODE_POINT = Regex(r"\\(?:\+([\da-fA-F]{6})|([\da-fA-F]{4}))")
# Stands for ANY or ALL after an operator other than those of IN and NOT IN.
QUANTIFIED = "@@@"


def respelled_statement(sql: str) -> str:
    return _STATEMENT.compiled.sub(_in_statement, sql)


def respelled_body(body: str) -> str:
    return _BODY.compiled.sub(_in_body, body)


def _in_statement(found: re.Match[str]) -> str:
    lines = "\n" * found[0].count("\n")
    match found.lastgroup:
        case "continued":
            return re.sub(r"'[ \t]*\n\s*'", "", found[0]) + lines
        case "escape":
            return lines
        case "unicode":
            return _CODE_POINT.compiled.sub(_character, found["unicode"])
        case "time":
            return found["time"] + ("" if "without" in found[0].lower() else "tz") + lines
        case "member":
            return f" in {lines}"
        case "stranger":
            return f" not in {lines}"
        case "quantifier":
            return f"0 {QUANTIFIED} {lines}"
        case "number":
            digits = found[0].replace("_", "")
            return digits if digits.isdigit() else str(int(digits, 0))
    return found[0]


def _character(found: re.Match[str]) -> str:
    code = int(found[1] or found[2], 16)
    return chr(code) if code < 0xD800 or 0xE000 <= code <= 0x10FFFF else found[0]


def _in_body(found: re.Match[str]) -> str:
    if not found.lastgroup:
        return found[0]
    if found["variable"]:
        return found[0].replace('"', " ")
    word = "text" if found["type"] else "null" if found[0][0] in "mM" else ""
    return word + "\n" * found[0].count("\n")
