"""Fastify."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import Fastify from 'fastify'",
    Model("default fastify Fastify", routers.Makes("Fastify"), "Fastify()", "gives:Router"),
)
