# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: tidy.py BUILD_FOLDER FILE...

Runs clang-tidy on the files, joined into one translation unit per CMake target: nearly all of its
time goes on the library headers, which are then read once a target and not once a file.

The static analyser follows only the functions of a unit's main file, so it sees nothing of files
that were joined. The plugin's sources therefore get a second run each, with the analyser.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

CHECKOUT = Path(__file__).resolve().parents[2]
PLUGIN = CHECKOUT / "plugins"
#: Older releases also search the library headers, and take twice as long.
TIDY = "clang-tidy-22"
GCC_ONLY_FLAGS = {"-fno-gnu-unique"}
ANALYSER = "clang-analyzer-core.*,clang-analyzer-cplusplus.*,clang-analyzer-deadcode.*," \
    "clang-analyzer-unix.*"
#: Quick, and better for seeing the bodies of the functions that are called.
JOINED_IN_PLUGIN = "bugprone-exception-escape"


@dataclass(frozen=True)
class Unit:
    """What the files that can be compiled together have in common."""

    target: str
    flags: tuple[str, ...]


def read_units(build: Path) -> dict[Path, Unit]:
    """The unit of each source file that CMake compiles."""
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        target = words[output + 1].split("CMakeFiles/")[1].split(".dir/")[0]
        flags = tuple(word for word in words[1:output] if word not in GCC_ONLY_FLAGS)
        units.setdefault(Path(entry["file"]).resolve(), Unit(target, flags))
    return units


def unit_of(file: Path, units: dict[Path, Unit]) -> Unit:
    """A header goes with the nearest source file."""
    if file in units:
        return units[file]
    if file.suffix == ".cpp":
        sys.exit(f"{file}: no CMake target compiles this file")
    nearest = max(units, key=lambda source: (
        len(Path(os.path.commonpath([source, file])).parts), source.parent == file.parent,
        source.stem == file.stem))
    return units[nearest]


def passes(label: object, source: Path, flags: Sequence[str], *options: str) -> bool:
    result = subprocess.run(
        [TIDY, "--quiet", f"--config-file={CHECKOUT}/.clang-tidy", *options, str(source),
         "--", *flags, "-w"],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        print(f"clang-tidy on {label}:\n{result.stdout}", flush=True)
    return result.returncode == 0


def passes_joined(unit: Unit, files: list[Path], joined: Path) -> bool:
    # Headers last, so that the sources see each other in the order of a unity build.
    files = sorted(files, key=lambda file: (file.suffix != ".cpp", file))
    joined.write_text("".join(f'#include "{file}"\n' for file in files))
    # The compiler meets headers through links that leave out "src/"; the filter matches endings.
    shown = [{"name": str(file.relative_to(CHECKOUT)).removeprefix("src/")} for file in files]
    options = [f"--line-filter={json.dumps(shown)}"]
    if any(file.is_relative_to(PLUGIN) for file in files):
        options.append(f"--checks={JOINED_IN_PLUGIN}")
    return passes(unit.target, joined, unit.flags, *options)


def passes_analyser(source: Path, flags: Sequence[str]) -> bool:
    return passes(source, source, flags, f"--checks=-*,{ANALYSER}")


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    units = read_units(build)
    files = [Path(name).resolve() for name in sys.argv[2:]]
    # The C files stand alone: the harness and the configure step compile them, with no flags.
    in_c = [file for file in files if file.suffix == ".c"]
    analysed = [file for file in files if file.suffix == ".cpp" and file.is_relative_to(PLUGIN)]
    members: dict[Unit, list[Path]] = {}
    for file in files:
        if file not in in_c:
            members.setdefault(unit_of(file, units), []).append(file)

    # Generated headers, and nothing else of the build.
    if targets := {f"cmake_object_order_depends_target_{unit.target}" for unit in members}:
        subprocess.run(["ninja", "-C", build, *targets], stdout=subprocess.DEVNULL, check=True)

    largest_first = sorted(members, key=lambda unit: -len(members[unit]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(passes_joined, unit, members[unit], build / f"tidy_{number}.cpp")
                for number, unit in enumerate(largest_first)]
        runs += [pool.submit(passes_analyser, file, units[file].flags) for file in analysed]
        runs += [pool.submit(passes, file, file, (), f"--checks={ANALYSER}") for file in in_c]
    return 0 if all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
