"""Making and comparing secrets."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.taint import SHORT
from checkyourself.libraries import builtins, minting

LIBRARY = Library(
    "import secrets",
    Model(
        "compare_digest",
        builtins.compared,
        "secrets.compare_digest(input.key, key)",
        "value-test equals",
    ),
    Model(
        "token_*", minting.random_bytes, "secrets.token_hex(16)", "gives:minted !gives:minted:short"
    ),
    Model("randbelow", minting.random(SHORT), "secrets.randbelow(10000)", "gives:minted:short"),
    Model("choice", minting.random_text(), "secrets.choice('0123456789')", "gives:minted:short"),
)
