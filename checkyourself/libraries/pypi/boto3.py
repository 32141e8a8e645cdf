"""Amazon's services."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import boto3",
    Model(
        "**.{put_object,upload_fileobj}",
        services.upload,
        "boto3.client('s3').put_object(Key=input.name)",
        "upload name=input",
    ),
    Model(
        "**.delete_object",
        services.remove,
        "boto3.client('s3').delete_object(Key=input.name)",
        "delete name=input",
    ),
    Model(
        "**.{invoke_model*,converse*}",
        services.language_model,
        "boto3.client('bedrock-runtime').invoke_model(body=input)",
        "model gives:llm",
    ),
)
