import pytest

from checkyourself.engine.scan import scan_snapshot
from checkyourself.model.coverage import RowStatus
from tests.support.projects import MemorySnapshot

BINARY = b"PK\x03\x04\x00\x00"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"


def secrets_row(files):
    result = scan_snapshot(MemorySnapshot({"README.md": "# Shop\n"} | files), "shop")
    return next(row for row in result.surfaces if row.id == "S08")


@pytest.mark.parametrize(
    ("path", "data"),
    [("backup.zip", BINARY), ("db/dump.sql.gz", BINARY), ("app.p12", BINARY), ("a.json", POINTER)],
)
def test_what_cannot_be_searched_is_no_pass_until_it_is_excluded(path, data):
    row = secrets_row({path: data})
    assert row.status is RowStatus.UNKNOWN and path in row.missing_evidence[0]
    excluded = secrets_row({path: data, ".checkyourself.yml": f"exclude: [{path}]\n"})
    assert excluded.status is RowStatus.PASS


def test_images_fixtures_and_a_page_about_lfs_raise_no_doubt():
    files = {
        "logo.png": POINTER,
        "tests/fixtures/upload.zip": BINARY,
        "android/app/debug.keystore": BINARY,
        "README.md.gz": BINARY,
        "NOTES.md": f"A pointer starts with {POINTER}",
    }

    assert secrets_row(files).status is RowStatus.PASS
