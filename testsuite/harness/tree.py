# SPDX-License-Identifier: GPL-2.0-or-later
"""An account tree as plain data, and the file that `sacctmgr load` reads."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Mapping, Sequence, Union

#: As `shares`: Fairshare=parent.
PARENT = "parent"
Shares = Union[int, str]


@dataclass(frozen=True)
class Account:
    name: str
    parent: str = "root"
    shares: Shares = 1
    #: sacctmgr's words, separated by spaces: "GrpTRESMins=cpu=10 Priority=5".
    options: str = ""


@dataclass(frozen=True)
class User:
    """One association. A name's first association gives its default account."""

    name: str
    account: str
    shares: Shares = 1
    #: Billing-seconds of history.
    usage: float = 0
    partition: str = ""
    options: str = ""


@dataclass(frozen=True)
class Tree:
    #: Parents before their children.
    accounts: Sequence[Account] = ()
    users: Sequence[User] = ()
    #: Name to sacctmgr's words: {"high": "Priority=10 UsageFactor=2"}. Everybody may use each.
    qos: Mapping[str, str] = field(default_factory=dict)
    #: Shares of the user root, whom every cluster has.
    root_shares: int = 1

    def load_file(self, cluster: str) -> str:
        allowed = ",".join(dict.fromkeys(["normal", *self.qos]))
        lines = [f"Cluster - '{cluster}':QOS='{allowed}'"]
        for account in self.accounts:
            lines.append(f"Parent - '{account.parent}'")
            lines.append(_line("Account", account.name, account.shares, account.options))
        default: dict[str, str] = {}
        members = defaultdict(list)
        for user in self.users:
            options = f"DefaultAccount={default.setdefault(user.name, user.account)} {user.options}"
            if user.partition:
                options += f" Partition={user.partition}"
            members[user.account].append(_line("User", user.name, user.shares, options))
        for name, entries in members.items():
            lines += [f"Parent - '{name}'", *entries]
        return "\n".join(lines) + "\n"


def _line(kind: str, name: str, shares: Shares, options: str) -> str:
    return ":".join([f"{kind} - '{name}'", f"Fairshare={shares}", *options.split()])
