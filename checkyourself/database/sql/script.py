"""Cuts a script into statements as psql does, so that one bad statement spoils no other."""

from collections.abc import Iterator

from checkyourself.project.regex import Regex

# Everything up to the next semicolon, comment, dollar quote, psql command or unclosed quote.
# Python before 3.11.5 mismatches `(?:...)*+`, so repeated groups are atomic instead.
_RUN = Regex(
    r"""(?sx) (?> (?: [^;'"$/\\-]++
    | (?<=[eE])(?<!\w[eE]) '(?>(?:[^'\\]++|\\.|'')*)'
    | '[^']*+' | "[^"]*+"
    | -(?!-) | /(?!\*) | (?<=\w)\$++ | \$(?!(?:[^\W\d]\w*+)?\$)
    )* )"""
)
_LINE_COMMENTS = Regex(r"(?>(?:--[^\n]*+\s*+)+)")
_COMMENT_MARK = Regex(r"/\*|\*/")
_COPY = Regex(r"(?is)copy\s.*\sfrom\s+stdin\b")
_ATOMIC = Regex(r"(?i)\bbegin\s+atomic\b(?!\s+end\s*\Z)")
_ROUTINE = Regex(r"(?i)\s*create\s+(?:or\s+replace\s+)?(?:function|procedure)\b")


def split_script(text: str) -> Iterator[tuple[int, str]]:
    """Each statement's first line and its text, with comments blanked and no semicolon.

    A psql command is a statement of its own that starts with a backslash.
    """
    line, position = 1, 0
    while position < len(text):
        written, end = _next_statement(text, position)
        if statement := written.strip():
            yield line + written.count("\n", 0, written.index(statement[0])), statement
            if statement[0] in "cC" and _COPY.match(statement):
                end = _after(text, "\n\\.", end)
        line += text.count("\n", position, end)
        position = end


def is_unclosed(statement: str) -> bool:
    """Whether a quote or a comment in it never ends, and so took in the rest of the script."""
    return _next_statement(f"{statement}\n; ", 0)[1] > len(statement) + 2


def without_comments(text: str) -> str:
    """The text with the same lines and no comments."""
    parts, position = [], 0
    while position < len(text):
        written, position = _next_statement(text, position)
        parts += [written, ";" if text[position - 1] == ";" else ""]
    return "".join(parts)


def _next_statement(text: str, position: int) -> tuple[str, int]:
    parts: list[str] = []
    # `parts` holds code and then one token in turn. Those from `since` follow the last semicolon.
    atomic, since = False, 0
    while True:
        run = _RUN.match(text, position)
        assert run
        code, position = run[0], run.end()
        parts.append(code)
        mark = text[position : position + 1]
        if not mark:
            return "".join(parts), position
        if mark == ";":
            is_last = atomic and "".join(parts[since:]).strip().lower() == "end"
            atomic = atomic or _opens_atomic("".join(parts[since::2]))
            since = len(parts) + 1
            if is_last or not atomic:
                return "".join(parts), position + 1
        if mark == "\\":
            if "".join(parts).strip():
                return "".join(parts), position
            end = _after(text, "\n", position)
            return "".join(parts) + text[position:end], end
        end = _end_of_token(text, position)
        is_comment = mark == "-" or (mark == "/" and text.endswith("*/", position, end))
        parts.append(
            " " + "\n" * text.count("\n", position, end) if is_comment else text[position:end]
        )
        position = end


def _opens_atomic(code: str) -> bool:
    return bool(_ROUTINE.match(code) and _ATOMIC.search(code))


def _end_of_token(text: str, start: int) -> int:
    mark = text[start]
    if mark == "-":
        comments = _LINE_COMMENTS.match(text, start)
        return comments.end() if comments else start + 1
    if mark == "$":
        opened = text.index("$", start + 1) + 1
        return _after(text, text[start:opened], opened)
    if mark == "/":
        depth, position = 0, start
        while found := _COMMENT_MARK.search(text, position):
            depth += 1 if found[0] == "/*" else -1
            position = found.end()
            if not depth:
                return position
    return start + 1 if mark == ";" else len(text)


def _after(text: str, mark: str, start: int) -> int:
    found = text.find(mark, start)
    return found + len(mark) if found >= 0 else len(text)
