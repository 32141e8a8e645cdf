"""From a span of a file's bytes to its lines and columns."""

from checkyourself.model.finding import Location


def locate(path: str, text: bytes, start: int, end: int) -> Location:
    """The place of a span of bytes, with columns counted in characters."""
    line = text.count(b"\n", 0, start) + 1
    end_line = line + text.count(b"\n", start, end)
    return Location(path, line, _column(text, start), end_line, _column(text, end))


def _column(text: bytes, offset: int) -> int:
    return len(text[text.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="replace")) + 1
