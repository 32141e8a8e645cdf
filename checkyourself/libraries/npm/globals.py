"""What JavaScript, Node, Deno and Bun offer with no import."""

from checkyourself.dataflow import wrapping
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.lattice import assuming, either
from checkyourself.dataflow.models import Attribute, Call, Library, Model
from checkyourself.dataflow.shapes import choices, text
from checkyourself.dataflow.sources import setting
from checkyourself.dataflow.taint import Source, taint
from checkyourself.dataflow.values import (
    CALLABLE,
    UNKNOWN,
    Data,
    Input,
    Next,
    Object,
    Response,
    Session,
    Text,
    Value,
)
from checkyourself.libraries import (
    builtins,
    externals,
    minting,
    requests,
    responses,
    routers,
    schemas,
    services,
    settings,
    sinks,
)


def _type_of(call: Call) -> Value:
    schemas.note_typed(call, call.argument(0))
    return either(assuming(_type_name(one), one.given) for one in choices(call.argument(0)))


def _type_name(value: Value) -> Value:
    if isinstance(value, Session):
        return either((assuming(UNKNOWN, value.if_true), text("undefined")))
    if isinstance(value, (*CALLABLE, Next)):
        return text("function")
    if isinstance(value, Text | Response):
        return text("string" if isinstance(value, Text) else "object")
    return UNKNOWN


def _promise(call: Call) -> Value:
    resolved = wrapping.promise(call.interp, call.argument(0), call.site)
    return resolved or Data(taints=taint(Source.OPAQUE, "Promise"))


def _form(call: Call) -> Value:
    return call.argument(0) if call.arguments else Object(role="form")


def _keys(call: Call) -> Value:
    return call.argument(0) if isinstance(call.argument(0), Input) else externals.opaque(call)


LIBRARY = Library(
    "",
    Model("{Deno,Bun}.serve", routers.serve, "Deno.serve(() => null)", "gives:Data"),
    Model("String", builtins.as_text, "String(input.name)", "gives:input validation"),
    Model("Math.random", minting.fraction, "Math.random()", "gives:minted"),
    Model(
        "Math.{floor,ceil,round,trunc}",
        minting.rounded,
        "Math.floor(input.size * Math.random())",
        "gives:minted:short",
    ),
    Model("Boolean", builtins.truth_of, "Boolean(user)", "if:sign-in"),
    Model(
        "Set Object.{freeze,fromEntries,entries,values} Array.from "
        "Buffer.{from,concat} Uint8Array Blob File atob decodeURI{,Component} encodeURI "
        "structuredClone Promise.{resolve,all} JSON.stringify TextEncoder.encode "
        "TextDecoder.decode",
        builtins.unchanged,
        "decodeURI(input.name)",
        "gives:input",
    ),
    Model(
        "Number Number.parse* parseInt parseFloat BigInt Date Math.* encodeURIComponent",
        builtins.typed,
        "Number(input.id)",
        "gives:typed",
    ),
    Model("Object.keys", _keys, "Object.keys(input)", "gives:input"),
    Model("Object.assign", builtins.assigned, "Object.assign({ a: 1 }, input)", "gives:Object"),
    Model("JSON.parse", builtins.parsed, "JSON.parse(input.text)", "gives:input"),
    Model("URLSearchParams FormData Headers", _form, "new FormData()", "gives:Object"),
    Model("URL", requests.url, "new URL(input.link)", "gives:input"),
    Model("typeof", _type_of, "typeof example", "gives:Text"),
    Model(
        "setTimeout setImmediate",
        builtins.later,
        "setTimeout((code) => eval(code), input.code)",
        "eval text=input",
    ),
    Model("Promise", _promise, "new Promise((resolve) => resolve(input.id))", "gives:input"),
    Model("RegExp", builtins.regex, "new RegExp('^a')", "gives:Pattern"),
    Model(
        "Response Response.json",
        responses.respond,
        "Response.json({}, { status: 401 })",
        "gives:Response",
    ),
    Model("Response.redirect", responses.redirect, "Response.redirect('/login')", "gives:Response"),
    Model("{,globalThis.}fetch", services.fetch, "fetch(input.link)", "fetch url=input"),
    Model("console.*", externals.harmless, "console.log(input)", "!opaque !gives:opaque"),
    Model("eval", sinks.reaching(Action.EVAL), "eval(input.code)", "eval text=input"),
    Model(
        "Function",
        sinks.reaching(Action.EVAL, -1),
        "new Function('a', input.code)",
        "eval text=input",
    ),
    Model(
        "Deno.write{,Text}File Bun.write",
        sinks.write_file,
        "Bun.write(input.path, 'a')",
        "file text=input",
    ),
    Model(
        "Deno.{readFile,readTextFile,remove}",
        sinks.reaching(Action.FILE),
        "Deno.remove(input.path)",
        "file text=input",
    ),
    Model("Deno.env.get", settings.named, "Deno.env.get('KEY')", "gives:setting"),
    Attribute(
        "{process,import.meta,Bun}.env.* {process,import.meta}.dev",
        setting,
        "process.env.KEY",
        "gives:setting",
    ),
)
