"""Code without its place and its spelling, so that two sides can be compared."""

from collections.abc import Collection, Iterator

from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import ANYTHING, Node, Op
from checkyourself.languages.shapes import MEMBERS
from checkyourself.vocabulary import ranks
from checkyourself.vocabulary.secrets import is_credential_name
from checkyourself.vocabulary.switches import RATE

_NAMED = (Op.NAME, *MEMBERS, Op.FIELD)
_LONGEST_QUOTE = 90


def term_of(cursor: Cursor, without: Collection[Cursor] = ()) -> Node:
    """With its functions opened, and without `await`, `?.` or spans."""
    if cursor in without:
        return ANYTHING
    op = Op.MEMBER if cursor.op is Op.SAFE_MEMBER else cursor.op
    text = "" if cursor.text == "await" or op is Op.DECLARE else cursor.text
    return Node(op, text, tuple(term_of(part, without) for part in cursor.parts))


def subterms(term: Node) -> Iterator[Node]:
    pending = [term]
    while pending:
        yield (part := pending.pop())
        pending += part.parts[::-1]


def names_in(term: Node) -> list[str]:
    return [part.text for part in subterms(term) if part.op in _NAMED]


def words_in(term: Node) -> list[str]:
    """Its names and its constants."""
    return [p.text for p in subterms(term) if p.op in (*_NAMED, Op.TEXT, Op.LITERAL) and p.text]


def chain_in(term: Node) -> list[str]:
    """Gives `a`, `b` and `d` for `a.b(c).d` and for `a["b"].d`."""
    if term.op is Op.CALL:
        return chain_in(term.parts[0])
    if term.op is Op.INDEX:
        keys = (key.text for key in term.parts[1:] if key.op is Op.TEXT)
        return [*chain_in(term.parts[0]), *keys]
    if term.op is Op.MEMBER:
        return [*chain_in(term.parts[0]), term.text]
    return [term.text] if term.op is Op.NAME else []


def is_constant(term: Node) -> bool:
    """A literal, a member of an enum, a name in capitals, or a list of such."""
    if term.op is Op.LIST:
        return not term.text and all(map(is_constant, term.parts))
    if term.op in (Op.NAME, Op.MEMBER):
        chain = chain_in(term)
        is_plain = all(part.op in (Op.NAME, Op.MEMBER) for part in subterms(term))
        return is_plain and (chain[0][:1].isupper() or (chain[-1].isupper() and "env" not in chain))
    return term.op in (Op.TEXT, Op.LITERAL)


def quoted(term: Node) -> str:
    """As code, for a message. A string may be a password, so only a right's name is shown."""
    text = _spelt(term, shows_texts=not any(map(is_credential_name, words_in(term))))
    return f"`{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + '…'}`"


def _spelt(term: Node, shows_texts: bool) -> str:
    parts = [_spelt(part, shows_texts) for part in term.parts]
    match term.op:
        case Op.NAME | Op.LITERAL:
            return term.text
        case Op.TEXT:
            text = ranks.shown(term.text) if shows_texts else ranks.HIDDEN
            text = term.text if RATE.fullmatch(term.text) else text
            return text if text == ranks.HIDDEN else f'"{text}"'
        case Op.MEMBER:
            return f"{parts[0]}.{term.text}"
        case Op.INDEX:
            return f"{parts[0]}[{', '.join(parts[1:])}]"
        case Op.CALL:
            return f"{parts[0]}({', '.join(parts[1:])})"
        case Op.LIST if not term.text:
            return f"[{', '.join(parts)}]"
        case Op.FIELD:
            return term.text if parts[0] == term.text else f"{term.text}: {parts[0]}"
        case Op.OBJECT:
            return ", ".join(parts) if term.text else f"{{{', '.join(parts)}}}"
        case Op.DECLARE | Op.ASSIGN:
            return " = ".join(parts)
        case Op.COMPARE | Op.ARITHMETIC:
            return f" {term.text} ".join(parts)
    return "…"
