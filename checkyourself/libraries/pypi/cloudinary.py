"""File storage."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "from cloudinary import uploader",
    Model("**.upload", services.upload, "uploader.upload(input.file)", "upload name=input"),
    Model("**.destroy", services.remove, "uploader.destroy(input.name)", "delete name=input"),
)
