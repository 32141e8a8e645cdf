"""Socket.IO for Flask."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "from flask_socketio import SocketIO",
    Model("SocketIO", routers.Makes("Socket.IO"), "SocketIO()", "gives:Router"),
)
