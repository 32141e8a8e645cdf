"""Reads an export of advisories in the OSV format: a zip, or a folder of records and zips.

An export has hundreds of thousands of records, and a project a few hundred packages. So a record
is parsed only if it names one of them, or does not look whole.
"""

import os
import re
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from checkyourself.documents.osv_record import BadRecord, advisories_in, parsed
from checkyourself.model.advisory import NPM, PYPI, Advisory, AdvisoryData, canonical
from checkyourself.model.errors import UserError

_SUFFIXES = (".json", ".yaml", ".yml")
_MAX_RECORD_BYTES = 64 * 2**20
_LOCAL_HEADER = struct.Struct("<26xHH")
_JSON_NAME = re.compile(rb'"name"\s*:\s*"([^"]*)"')
_JSON_DATE = re.compile(rb'"modified"\s*:\s*"(\d{4}-\d\d-\d\d)')
_YAML_NAME = re.compile(rb"""name["']?: +["']?([^\s"',}]+)""")
_YAML_DATE = re.compile(rb"""modified["']?: +["']?(\d{4}-\d\d-\d\d)""")


class Export(NamedTuple):
    data: AdvisoryData
    # Of npm and PyPI, those that no record speaks of.
    lacks: frozenset[str]
    # Those about the packages that were asked for.
    advisories: tuple[Advisory, ...]


def read_export(path: Path, label: str, packages: Collection[tuple[str, str]]) -> Export:
    """`packages` holds ecosystems and names. `label` is the path as the user wrote it."""
    wanted = {canonical(PYPI, name).replace("-", "").encode() for _, name in packages}
    unseen = {e: re.compile(rb"""ecosystem["']?\s*:\s*["']?""" + e.encode()) for e in (NPM, PYPI)}
    advisories: list[Advisory] = []
    count, newest, name = 0, "", label
    try:
        for name, text in _records(path):
            is_json = name.endswith(".json")
            if date := _date_if_unrelated(text, is_json, wanted, unseen.values()):
                count, newest = count + 1, max(newest, date)
            elif record := parsed(text, is_json):
                count, newest = count + 1, max(newest, str(record.get("modified", ""))[:10])
                for advisory in advisories_in(record):
                    unseen.pop(advisory.ecosystem, None)
                    if (advisory.ecosystem, advisory.package) in packages:
                        advisories.append(advisory)
    except BadRecord as error:
        raise _broken(label, f"{name} {error}") from None
    except OSError as error:
        raise _broken(label, error.strerror or "it cannot be opened") from None
    except (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ValueError):
        raise _broken(label, "it is not a whole zip file") from None
    if not count:
        raise _broken(label, "it holds no advisory in the OSV format")
    return Export(AdvisoryData(label, newest, count), frozenset(unseen), tuple(advisories))


def _date_if_unrelated(
    text: bytes, is_json: bool, wanted: set[bytes], signs: Iterable[re.Pattern[bytes]]
) -> str:
    """Empty if the record must be parsed: it may matter, or it does not look whole."""
    names = (_JSON_NAME if is_json else _YAML_NAME).findall(text)
    for name in names:
        if b"\\" in name or name.lower().translate(None, b"-_.") in wanted:
            return ""
    for sign in signs:
        if sign.search(text):
            return ""
    date = (_JSON_DATE if is_json else _YAML_DATE).search(text)
    is_whole = not is_json or text[-8:].rstrip().endswith(b"}")
    return date[1].decode() if date and names and is_whole else ""


def _broken(label: str, cause: str) -> UserError:
    message = f"The advisories in '{label}' cannot be read: {cause}. Download the export again."
    return UserError(message, "bad-advisories")


def _records(path: Path) -> Iterator[tuple[str, bytes]]:
    if not path.is_dir():
        yield from _in_file(str(path), path.name)
        return
    folders = [str(path)]
    for folder in folders:
        with os.scandir(folder) as entries:
            listed = sorted(entries, key=lambda entry: entry.name)
        # A link could lead out of the repository.
        for entry in (one for one in listed if not one.name.startswith(".")):
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif entry.is_symlink():
                raise OSError(0, f"{entry.name} is a symlink, and none is followed")
            elif entry.is_file() and entry.name.endswith((*_SUFFIXES, ".zip")):
                yield from _in_file(entry.path, entry.name)


def _in_file(path: str, name: str) -> Iterator[tuple[str, bytes]]:
    if name.endswith(_SUFFIXES):
        with open(path, "rb", buffering=0) as record:
            yield name, record.readall()
        return
    with open(path, "rb") as file, zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            if entry.filename.endswith(_SUFFIXES) and "/." not in f"/{entry.filename}":
                yield entry.filename, _unpacked(file, archive, entry)


def _unpacked(file: IO[bytes], archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """`ZipFile.read` spends most of a small entry's time on making a stream for it."""
    if entry.file_size > _MAX_RECORD_BYTES:
        raise zipfile.BadZipFile
    if entry.compress_type not in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        return archive.read(entry)
    file.seek(entry.header_offset)
    file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), os.SEEK_CUR)
    text = file.read(entry.compress_size)
    if entry.compress_type == zipfile.ZIP_DEFLATED:
        text = zlib.decompressobj(-zlib.MAX_WBITS).decompress(text, entry.file_size + 1)
    if zlib.crc32(text) != entry.CRC:
        raise zipfile.BadZipFile
    return text
