"""File storage."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { v2 } from 'cloudinary'",
    Model("**.upload", services.upload, "v2.uploader.upload(input.file)", "upload name=input"),
    Model("**.destroy", services.remove, "v2.uploader.destroy(input.name)", "delete name=input"),
)
