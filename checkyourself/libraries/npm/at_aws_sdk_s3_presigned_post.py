"""Forms that let their holder upload to S3."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { createPresignedPost } from '@aws-sdk/s3-presigned-post'",
    Model(
        "createPresignedPost",
        services.presigned_upload,
        "createPresignedPost(client, { Key: input.name })",
        "upload name=input content=input",
    ),
)
