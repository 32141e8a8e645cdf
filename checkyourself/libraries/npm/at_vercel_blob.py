"""File storage."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { put, del } from '@vercel/blob'",
    Model("put", services.upload, "put(input.name, input.file)", "upload name=input"),
    Model("del", services.remove, "del(input.name)", "delete name=input"),
)
