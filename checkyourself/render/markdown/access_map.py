"""The access map as a Markdown document."""

from collections.abc import Iterable, Sequence

from checkyourself.model.access import EntryPoint, MapPage, Standing, TableRights
from checkyourself.render import access as words
from checkyourself.render.markdown.text import code, prose, table
from checkyourself.render.outline import bullets, document, section


def map_markdown(shown: MapPage) -> str:
    found = shown.part
    return document(
        f"# Who can do what in {prose(found.project)}",
        " ".join(filter(None, (*words.overview(shown.whole), words.extent(shown), words.CAUTION))),
        section(words.GAPS_TITLE, bullets(map(prose, found.gaps))),
        _entries(Standing.OPEN, found.entry_points),
        _entries(Standing.UNCONFIRMED, found.entry_points),
        _tables(found.tables),
        _entries(Standing.GUARDED, found.entry_points),
    )


def _entries(standing: Standing, entries: Iterable[EntryPoint]) -> str:
    rows = [
        (
            f"{code(entry.label)}<br><sub>{code(str(entry.location))}</sub>",
            prose(words.capitalised(entry.callers)),
            "<br>".join(prose(words.capitalised(does)) for does in words.reach(entry)),
        )
        for entry in words.in_order([one for one in entries if one.standing is standing])
    ]
    title = f"{words.HEADINGS[standing]} ({len(rows):,})"
    return section(title, table(words.ENTRY_HEADS, rows) if rows else "")


def _tables(tables: Sequence[TableRights]) -> str:
    rows = (
        (
            code(words.table_label(one))
            + (f"<br><sub>{code(str(one.location))}</sub>" if one.location else ""),
            "<br>".join(filter(None, (one.standing.capitalize(), prose(one.doubt)))),
            *map(prose, words.rights(one)),
        )
        for one in tables
    )
    heads = ("Name", "Standing", *words.RIGHT_HOLDERS)
    return section(f"{words.TABLES_TITLE} ({len(tables):,})", table(heads, rows) if tables else "")
