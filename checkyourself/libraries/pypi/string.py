"""Templates of text."""

from checkyourself.dataflow import texts
from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.shapes import arguments_of

LIBRARY = Library(
    "from string import Template",
    Model(
        "Template.{substitute,safe_substitute}",
        lambda call: texts.concatenate((*arguments_of(call.receiver), *call.arguments)),
        "Template('ls $name').substitute(name=input.name)",
        "gives:input",
    ),
)
