"""S3."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import * as s3 from '@aws-sdk/client-s3'",
    Model(
        "PutObjectCommand",
        services.upload,
        "new s3.PutObjectCommand({ Key: input.name })",
        "upload name=input",
    ),
    Model(
        "DeleteObject{,s}Command",
        services.remove,
        "new s3.DeleteObjectCommand({ Key: input.name })",
        "delete name=input",
    ),
)
