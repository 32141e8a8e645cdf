"""Socket.IO."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import socketio",
    Model("{,Async}Server", routers.Makes("Socket.IO"), "socketio.Server()", "gives:Router"),
)
