# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: tidy.py BUILD_FOLDER FILE...

Runs clang-tidy on the files, joined into one translation unit per CMake target: nearly all of its
time goes on the library headers, which are then read once a target and not once a file.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
GCC_ONLY_FLAGS = {"-fno-gnu-unique"}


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


def passes(unit: Unit, files: list[Path], joined: Path) -> bool:
    # Headers last, so that the sources see each other in the order of a unity build.
    files = sorted(files, key=lambda file: (file.suffix != ".cpp", file))
    joined.write_text("".join(f'#include "{file}"\n' for file in files))
    # The compiler meets headers through links that leave out "src/"; the filter matches endings.
    shown = [{"name": str(file.relative_to(CHECKOUT)).removeprefix("src/")} for file in files]
    result = subprocess.run(
        ["clang-tidy", "--quiet", f"--config-file={CHECKOUT}/.clang-tidy",
         f"--line-filter={json.dumps(shown)}", str(joined), "--", *unit.flags, "-w"],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        print(f"clang-tidy on {unit.target}:\n{result.stdout}", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    units = read_units(build)
    members: dict[Unit, list[Path]] = {}
    for file in (Path(name).resolve() for name in sys.argv[2:]):
        members.setdefault(unit_of(file, units), []).append(file)

    # Generated headers, and nothing else of the build.
    targets = {f"cmake_object_order_depends_target_{unit.target}" for unit in members}
    subprocess.run(["ninja", "-C", build, *targets], stdout=subprocess.DEVNULL, check=True)

    largest_first = sorted(members, key=lambda unit: -len(members[unit]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(passes, unit, members[unit], build / f"tidy_{number}.cpp")
                for number, unit in enumerate(largest_first)]
    return 0 if all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
