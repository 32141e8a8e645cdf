"""Mail."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import at_aws_sdk_client_ses

LIBRARY = Library(
    "import { SendEmailCommand } from '@aws-sdk/client-sesv2'",
    *at_aws_sdk_client_ses.LIBRARY.models,
)
