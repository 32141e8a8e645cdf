"""Uploads to S3 in parts."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Does, Library, Model

LIBRARY = Library(
    "import { Upload } from '@aws-sdk/lib-storage'",
    Model(
        "Upload",
        Does(Action.UPLOAD, named="storage", values="name=params.Key|0 content=params.Body|0"),
        "new Upload({ params: { Key: input.name, Body: input.file } })",
        "upload name=input",
    ),
)
