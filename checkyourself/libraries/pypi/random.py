"""Numbers that are not made to be secrets."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.taint import PREDICTABLE, SHORT
from checkyourself.libraries import minting

LIBRARY = Library(
    "import random, string",
    Model(
        "randint randrange",
        minting.random(PREDICTABLE, SHORT),
        "random.randint(1000, 9999)",
        "gives:minted:short",
    ),
    Model(
        "choice choices sample",
        minting.random_text(PREDICTABLE),
        "random.choices(string.ascii_letters, k=32)",
        "gives:minted:predictable !gives:minted:short",
    ),
)
