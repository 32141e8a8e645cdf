"""What the fork server of `forked.py` loads once: the product, with its usual patterns compiled."""

import gc

import checkyourself.engine.cache.facts
import checkyourself.engine.gate
import checkyourself.interface.dispatch  # noqa: F401
import tests.support.forked  # noqa: F401
from checkyourself.engine.scan import scan_snapshot
from tests.support.cases import FOLDER, read_cases
from tests.support.projects import MemorySnapshot

for name in ("handlers/handler-no-auth.md", "database/rls-missing.md"):
    scan_snapshot(MemorySnapshot(read_cases(FOLDER / name)[0].files), "sample")
gc.freeze()
