"""Keyed hashes."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import hmac",
    Model(
        "compare_digest",
        builtins.compared,
        "hmac.compare_digest(input.key, key)",
        "value-test equals",
    ),
    Model(
        "new.**.{digest,hexdigest}",
        builtins.hmac,
        "hmac.new(key, input.text).hexdigest()",
        "gives:Data",
    ),
)
