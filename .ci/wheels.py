"""Fails if `pip install .` would build a dependency from source on a platform in the README.

pip prefers a newer source archive to an older wheel, so `--only-binary` alone proves nothing. Each
package is fetched again as an install would choose it, and must come as a wheel.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
_GLIBC = ("manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, 29)))
# Each platform's `sys_platform` and wheel tags. pip adds the older versions of macOS itself.
PLATFORMS = {
    **{f"Linux {cpu}": ("linux", [f"{g}_{cpu}" for g in _GLIBC]) for cpu in ("x86_64", "aarch64")},
    **{
        f"macOS {version} {cpu}": ("darwin", [f"macosx_{version}_0_{cpu}"])
        for version in (13, 14, 15)
        for cpu in ("arm64", "x86_64")
    },
    "Windows x64": ("win32", ["win_amd64"]),
}


def is_promised(python, platform):
    """google-re2 has no wheel for Python 3.15 before macOS 15."""
    return python != "3.15" or not platform.startswith(("macOS 13", "macOS 14"))


def download(python, tags, *arguments):
    """The names of the files that pip picks, or None if it fails."""
    target = [f"--python-version={python}", *(f"--platform={tag}" for tag in tags)]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", "-qq", f"--dest={folder}", *target]
        failed = subprocess.run([*command, *arguments]).returncode
        return None if failed else [path.name for path in Path(folder).iterdir()]


def has_wheels(requirements, python, system, tags):
    # pip would judge markers by the machine that it runs on.
    markers = {"python_version": python, "sys_platform": system}
    wanted = [
        f"{r.name}{r.specifier}" for r in requirements if not r.marker or r.marker.evaluate(markers)
    ]
    wheels = download(python, tags, "--only-binary=:all:", *wanted)
    names = [wheel.split("-")[0] for wheel in wheels or ()]
    chosen = wheels and download(python, tags, "--no-deps", *wanted, *names)
    return bool(chosen) and all(name.endswith(".whl") for name in chosen)


def main(pythons):
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
    requirements = list(map(Requirement, project["project"]["dependencies"]))
    failures = 0
    for python in pythons:
        for platform, (system, tags) in PLATFORMS.items():
            if is_promised(python, platform):
                fine = has_wheels(requirements, python, system, tags)
                print(f"{'ok' if fine else 'NO WHEEL':8} Python {python} on {platform}", flush=True)
                failures += not fine
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or PYTHONS))
