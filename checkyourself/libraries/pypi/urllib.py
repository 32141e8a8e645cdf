"""URLs."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, requests, services

LIBRARY = Library(
    "from urllib import parse, request as client",
    Model("parse.unquote{,_plus}", builtins.unchanged, "parse.unquote(input.text)", "gives:input"),
    Model("parse.{quote*,urlencode}", builtins.typed, "parse.quote(input.text)", "gives:typed"),
    Model("parse.url{parse,split}", requests.url, "parse.urlparse(input.link)", "gives:input"),
    Model(
        "request.{urlopen,urlretrieve,Request}",
        services.fetch,
        "client.urlopen(input.link)",
        "fetch url=input",
    ),
)
