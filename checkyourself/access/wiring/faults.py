"""A place that throws each time it runs."""

from typing import NamedTuple

from checkyourself.languages.cursor import Cursor
from checkyourself.model.finding import Location


class Fault(NamedTuple):
    # What is missing or wrong, with no path in it.
    subject: str
    # A sentence with no full stop.
    problem: str
    location: Location
    span: tuple[int, int]
    # Only a request that has already failed gets there.
    is_in_error_path: bool = False

    @staticmethod
    def at(code: Cursor, subject: str, problem: str) -> "Fault":
        return Fault(subject, problem, code.location, code.span)
