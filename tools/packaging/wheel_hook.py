"""Fills a wheel with what `make install` writes.

All of it is the wheel's data, which pip copies under its prefix as it is. So bin/ and lib/ stay
side by side, and the command is the program itself, with no Python between it and its caller.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def preprocessor_flags() -> str:
    """The user's flags, and as a last resort the folders where conda puts Level Zero's headers."""
    folders = (Path(prefix, "include") for prefix in (sys.prefix, sys.base_prefix))
    added = (f"-idirafter {shlex.quote(str(f))}" for f in folders if (f / "level_zero").is_dir())
    return " ".join([os.environ.get("CPPFLAGS", ""), *(f.replace("$", "$$") for f in added)])


def make_install(root: Path, scratch: Path) -> Path:
    """Builds in `scratch`, a folder under `root`, and returns the installed tree."""
    if not shutil.which("make"):
        sys.exit("zealign: building needs GNU make and a C compiler; install them and try again")
    build = scratch.relative_to(root)  # make cannot bear the spaces that the root may have
    jobs = len(os.sched_getaffinity(0))
    command = ["make", f"-j{jobs}", f"BUILD={build}", f"PREFIX={build}/tree", "DESTDIR=", "install"]
    environment = {**os.environ, "CPPFLAGS": preprocessor_flags()}
    if subprocess.run(command, cwd=root, env=environment, check=False).returncode != 0:
        sys.exit("zealign: make failed, for the reason above; docs/install.md says what it needs")
    return scratch / "tree"


class WheelHook(BuildHookInterface):  # type: ignore[type-arg]  # its parameters vary by release
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        (root / "build").mkdir(exist_ok=True)
        # A new folder each time, since make would reuse objects that were built with other flags.
        self.scratch = tempfile.TemporaryDirectory(prefix="wheel-", dir=root / "build")
        # `make dist` brings a tree of its own, and has checked which glibc it needs.
        tree = os.environ.get("ZEALIGN_WHEEL_TREE") or make_install(root, Path(self.scratch.name))
        platform = os.environ.get("ZEALIGN_WHEEL_PLATFORM") or sysconfig.get_platform()
        files = (path for path in Path(tree).rglob("*") if path.is_file())
        build_data["shared_data"] = {str(file): str(file.relative_to(tree)) for file in files}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform.replace("-", "_").replace(".", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
