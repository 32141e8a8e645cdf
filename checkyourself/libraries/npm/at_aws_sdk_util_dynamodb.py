"""Between DynamoDB's typed values and plain ones."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import { marshall } from '@aws-sdk/util-dynamodb'",
    Model("marshall unmarshall", builtins.unchanged, "marshall(input)", "gives:input"),
)
