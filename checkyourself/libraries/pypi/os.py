"""The operating system."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Attribute, Library, Model
from checkyourself.dataflow.sources import setting
from checkyourself.libraries import builtins, settings, sinks

LIBRARY = Library(
    "import os",
    Model(
        "path.{join,normpath,abspath}",
        builtins.joined_path,
        "os.path.join('files', input.name)",
        "gives:input",
    ),
    Model(
        "path.{basename,splitext}", builtins.typed, "os.path.basename(input.name)", "gives:typed"
    ),
    Model("getenv environ.get", settings.named, "os.getenv('KEY')", "gives:setting"),
    Model(
        "system popen", sinks.reaching(Action.SHELL), "os.system(input.command)", "shell text=input"
    ),
    Model("remove unlink", sinks.reaching(Action.FILE), "os.remove(input.path)", "file text=input"),
    Attribute("environ.*", setting, "os.environ['KEY']", "gives:setting"),
)
