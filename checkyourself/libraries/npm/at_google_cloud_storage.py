"""File storage."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { Storage } from '@google-cloud/storage'",
    Model(
        "**.bucket.file.save",
        services.upload_to_file,
        "new Storage().bucket('a').file(input.name).save(input.file)",
        "upload name=input",
    ),
)
