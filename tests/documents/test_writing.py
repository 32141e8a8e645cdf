import os

import pytest

from checkyourself.documents.writing import write_atomically
from checkyourself.model.errors import UserError
from tests.support.systems import needs_symlinks, skip_on_windows


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for name in ("checkout", "elsewhere"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "checkout")
    return tmp_path / "checkout"


def test_a_replaced_file_keeps_its_permissions(checkout):
    skip_on_windows("has no permission bits")
    write_atomically("a/b.txt", "old")
    (checkout / "a/b.txt").chmod(0o600)
    write_atomically("a/b.txt", "né\r\n")
    assert (checkout / "a/b.txt").read_bytes() == "né\r\n".encode()
    assert (checkout / "a/b.txt").stat().st_mode & 0o777 == 0o600
    assert os.listdir("a") == ["b.txt"]


@pytest.mark.parametrize("path", ["file-link", "folder-link/out", "folder-link/new/out"])
def test_nothing_goes_through_a_link(checkout, path):
    elsewhere = checkout.parent / "elsewhere"
    needs_symlinks()
    (checkout / "file-link").symlink_to(elsewhere / "out")
    (checkout / "folder-link").symlink_to(elsewhere)
    for spelling in (path, checkout / path):
        with pytest.raises(UserError, match="is a symlink"):
            write_atomically(spelling, "text")
    assert not os.listdir(elsewhere)


def test_a_linked_folder_of_the_machine_is_followed(checkout):
    needs_symlinks()
    (checkout.parent / "tmp").symlink_to(checkout.parent / "elsewhere")
    write_atomically(checkout.parent / "tmp/out", "text")
    assert (checkout.parent / "elsewhere/out").read_text() == "text"


def test_a_failed_write_leaves_the_old_file_and_no_draft(checkout, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically("out", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="no space left"):
        write_atomically("out", "new")
    assert os.listdir() == ["out"]
    assert (checkout / "out").read_text() == "old"


def test_a_folder_and_a_kept_file_are_refused(checkout):
    write_atomically("a/out", "old")
    with pytest.raises(UserError, match="not a regular file"):
        write_atomically("a", "new")
    with pytest.raises(UserError, match="--force"):
        write_atomically("a/out", "new", overwrite=False)
    assert (checkout / "a/out").read_text() == "old"
