# SPDX-License-Identifier: GPL-2.0-or-later
"""A sound site as files, for the tests of lint, policy and their readers."""

from pathlib import Path
from typing import Optional

SETTINGS: dict[str, object] = {
    "ClusterName": "orion",
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "AccountingStorageEnforce": "limits,qos",
    "AccountingStorageTRES": "gres/gpu",
    "PriorityType": "priority/fairway",
    "PriorityDecayHalfLife": "14-0",
    "PriorityMaxAge": "7-0",
    "PriorityWeightFairshare": "100000",
    "PriorityWeightAge": "10000",
}

HARDWARE = """\
NodeName=n[01-30] CPUs=64 RealMemory=256000
NodeName=g[1-2] CPUs=64 RealMemory=256000 Gres=gpu:4
PartitionName=batch Nodes=n[01-30] MaxTime=2-0 Default=YES
"""

DUMP = """\
Cluster - 'orion':Fairshare=1:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':Fairshare=0
Account - 'physics':Fairshare=60
Account - 'biology':Fairshare=40
Parent - 'physics'
User - 'ana':DefaultAccount='physics':Fairshare=1
User - 'ben':DefaultAccount='physics':Fairshare=1
Parent - 'biology'
User - 'cat':DefaultAccount='biology':Fairshare=1
"""


def slurm_conf(more: str = "", **changes: object) -> str:
    """The sound file with settings changed or added, or removed by None, and lines appended."""
    settings = SETTINGS | changes
    lines = [f"{key}={value}\n" for key, value in settings.items() if value is not None]
    return "".join(lines) + HARDWARE + (more + "\n" if more else "")


def dump_of(users: int) -> str:
    """The sound dump, grown to this many users, root among them."""
    return DUMP + "".join(f"User - 'u{number}':Fairshare=1\n" for number in range(users - 4))


def write_site(
    folder: Path, conf: Optional[str] = None, dump: Optional[str] = None,
    policy: Optional[str] = None,
) -> list[Path]:
    """Returns the files to name. A fairway.conf beside a slurm.conf is left to be found."""
    texts = {"slurm.conf": conf, "accounts.cfg": dump, "fairway.conf": policy}
    written = [name for name, text in texts.items() if text is not None]
    for name in written:
        (folder / name).write_text(texts[name] or "")
    return [folder / name for name in written if name != "fairway.conf" or conf is None]
