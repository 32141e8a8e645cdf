"""Exact numbers."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import decimal",
    Model("Decimal", builtins.typed, "decimal.Decimal(input.amount)", "gives:typed"),
)
