"""S3."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Does, Library, Model
from checkyourself.dataflow.shapes import called
from checkyourself.dataflow.values import Value
from checkyourself.libraries import services, stores


def _put(call: Call) -> Value:
    """The command may yet be signed, and not sent."""
    services.upload(call)
    return called(call.name, call.arguments, call.site)


LIBRARY = Library(
    "import * as s3 from '@aws-sdk/client-s3'",
    Model(
        "PutObjectCommand S3.putObject",
        _put,
        "new s3.PutObjectCommand({ Key: input.name })",
        "upload name=input",
    ),
    Model(
        "DeleteObject{,s}Command",
        services.remove,
        "new s3.DeleteObjectCommand({ Key: input.name })",
        "delete name=input",
    ),
    Model(
        "S3.deleteObject{,s}",
        Does(Action.DELETE, named=services.FILES, keys="name=Key|Delete"),
        "new s3.S3().deleteObject({ Key: input.name })",
        "delete name=input",
    ),
    Model(
        "{GetObject,ListObjects,ListObjectsV2}Command S3.{getObject,listObjects,listObjectsV2}",
        Does(Action.READ, named=services.FILES, keys="name=Key|Prefix"),
        "new s3.GetObjectCommand({ Key: input.name })",
        "read name=input",
    ),
    Model(
        "CopyObjectCommand S3.copyObject",
        Does(Action.UPDATE, named=services.FILES, keys="name=Key", values="source=CopySource"),
        "new s3.CopyObjectCommand({ Key: input.name })",
        "update name=input",
    ),
    Model(
        "CreateMultipartUploadCommand",
        services.presigned_upload,
        "new s3.CreateMultipartUploadCommand({ Key: input.name })",
        "upload name=input content=input",
    ),
    Model(
        "**.send",
        stores.sent,
        "new s3.S3Client({}).send(new s3.GetObjectCommand({}))",
        "gives:Rows",
    ),
)
