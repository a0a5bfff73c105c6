# SPDX-License-Identifier: GPL-2.0-or-later
"""The examples of the README and the manual. Run as a program, it rewrites those that are untrue.

An example is a fenced block that starts with "$ ". Its commands run in a copy of etc/example, which
the examples of one page share. A line of three dots stands for any lines, and long sentences are
folded. An example that is untrue gets the whole output, to be shortened again by hand.
"""

import os
import re
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path

from harness import Build

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("doc/*.md"))]
#: A command, and the lines up to the next one or the end of the block. What --source prints depends
#: on the build and the host.
EXAMPLE = re.compile(r"^\$ (.*\bfairway (?!--source).*)\n((?:(?!\$ |```).*\n)*)", re.M)
_WIDTH = 100


def _folded(line: str) -> str:
    # Two spaces or a bar mark a table or a chart, and a brace a metric.
    if re.search(r"  |[|{]", line.strip()):
        return line.rstrip() + "\n"
    indent = line[:len(line) - len(line.lstrip())]
    return textwrap.fill(
        line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    ) + "\n"


def agrees(shown: str, output: str) -> bool:
    lines = shown.splitlines(keepends=True)
    pattern = "".join("(?:.*\n)+" if line == "...\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, output) is not None


def corrected(page: str, program: Path) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(CHECKOUT / "etc", folder / "etc")
        (folder / "fairway").symlink_to(program.resolve())
        env = {"PATH": f"{folder}:{os.defpath}", "SLURM_CONF": os.devnull, "TZ": "UTC",
               "LC_ALL": "C.UTF-8"}

        def checked(example: re.Match[str]) -> str:
            command, shown = example.groups()
            printed = subprocess.run(
                ["sh", "-c", command], cwd=folder / "etc/example", env=env, encoding="utf-8",
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            ).stdout
            output = "".join(map(_folded, printed.splitlines()))
            return f"$ {command}\n{shown if agrees(shown, output) else output}"

        return EXAMPLE.sub(checked, page)


if __name__ == "__main__":
    for path in PAGES:
        before = path.read_text("utf-8")
        if (after := corrected(before, Build.from_environment().program)) != before:
            path.write_text(after, "utf-8")
            print(f"rewrote {path.relative_to(CHECKOUT)}")
