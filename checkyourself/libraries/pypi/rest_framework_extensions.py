"""Nested routers for Django REST framework."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "from rest_framework_extensions import routers",
    Model(
        "**.*Router",
        routers.Makes("Django REST framework"),
        "routers.ExtendedSimpleRouter()",
        "gives:Router",
    ),
)
