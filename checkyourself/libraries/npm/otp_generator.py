"""One-time codes."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import minting

LIBRARY = Library(
    "import codes from 'otp-generator'",
    Model("generate", minting.random_text(), "codes.generate(6)", "gives:minted:short"),
)
