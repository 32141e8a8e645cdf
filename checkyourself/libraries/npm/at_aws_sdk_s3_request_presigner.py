"""Addresses that let their holder run one of S3's commands."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import arguments_of, name_of, primary
from checkyourself.dataflow.values import Value
from checkyourself.libraries import services


def _signed(call: Call) -> Value:
    command = primary(call.argument(1))
    if name_of(command).endswith("PutObjectCommand"):
        return services.presigned_upload(call._replace(arguments=arguments_of(command)))
    return command


LIBRARY = Library(
    "import { PutObjectCommand } from '@aws-sdk/client-s3'\nimport { getSignedUrl } from "
    "'@aws-sdk/s3-request-presigner'",
    Model(
        "getSignedUrl",
        _signed,
        "getSignedUrl(client, new PutObjectCommand({ Key: input.name }))",
        "upload name=input content=input",
    ),
)
