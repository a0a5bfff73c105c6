# SPDX-License-Identifier: GPL-2.0-or-later
"""Where Fairway's outputs and Slurm's files are."""

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from .prefix import SLURM_PREFIX
from .process import run

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Build:
    program: Path
    #: Holds priority_fairway.so.
    plugin_dir: Path
    #: Holds the same plugin as priority_multifactor.so.
    multifactor_dir: Path

    @staticmethod
    def in_folder(folder: Path) -> "Build":
        folder = folder.absolute()
        return Build(folder / "fairway", folder / "plugins", folder / "plugins" / "multifactor")

    @staticmethod
    def from_environment() -> "Build":
        built = Build.in_folder(Path(os.environ.get("FAIRWAY_BUILD", CHECKOUT / "build")))
        return Build(
            Path(os.environ.get("FAIRWAY_PROGRAM", built.program)).absolute(),
            Path(os.environ.get("FAIRWAY_PLUGIN_DIR", built.plugin_dir)).absolute(),
            Path(os.environ.get("FAIRWAY_MULTIFACTOR_DIR", built.multifactor_dir)).absolute(),
        )

    @staticmethod
    def sanitized() -> "Build":
        folder = os.environ.get("FAIRWAY_SANITIZED_BUILD")
        if not folder:
            raise FileNotFoundError(
                "set FAIRWAY_SANITIZED_BUILD to a build configured with -DFAIRWAY_SANITIZE="
            )
        return Build.in_folder(Path(folder))


def _library(prefix: Path, pattern: str, cure: str) -> Path:
    for folder in ("lib/*-linux-gnu*", "lib64", "lib"):
        for path in sorted(prefix.glob(f"{folder}/{pattern}")):
            return path
    raise FileNotFoundError(f"{pattern} is not installed under {prefix}; {cure}")


def system_library(pattern: str) -> Path:
    """The first match of `pattern` in the machine's library folders."""
    return _library(Path("/usr"), pattern, "run scripts/setup")


def stock_plugin_dir() -> Path:
    cure = "put Slurm's commands on PATH, set SLURM_PREFIX, or run scripts/setup"
    return _library(SLURM_PREFIX, "slurm*/priority_basic.so", cure).parent


@functools.cache
def sanitizer_runtime(plugin: Path) -> list[str]:
    """What to preload into a plain program for it to load a sanitized plugin.

    The sanitizer must come first, and looks for C++'s exception functions when it starts.
    """
    linked = run("ldd", plugin).stdout
    names = ("lib[at]san", r"libstdc\+\+")
    found = [re.search(rf"=> (\S*/{name}\.so\S*)", linked) for name in names]
    if not found[0]:
        raise FileNotFoundError(f"{plugin} was built with neither ASan nor TSan")
    return [match[1] for match in found if match]


@functools.cache
def slurm_version() -> str:
    """The Slurm under test, such as "24.11.5"."""
    text = run(SLURM_PREFIX / "sbin/slurmd", "-V").stdout
    return str(re.findall(r"\d+\.\d+\.\d+", text)[0])


def slurm_numbers() -> tuple[int, int, int]:
    """The same as (24, 11, 5)."""
    major, minor, micro = map(int, slurm_version().split("."))
    return major, minor, micro


def slurm_release() -> tuple[int, int]:
    """The same as (24, 11)."""
    return slurm_numbers()[:2]
