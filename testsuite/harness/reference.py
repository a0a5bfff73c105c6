# SPDX-License-Identifier: GPL-2.0-or-later
"""GridUnesp's published `sshare -a` (Fair Tree), with made-up names, and a tree that gives it."""

from .tree import Account, Tree, User

#: (account, user) to RawShares, NormShares, RawUsage, EffectvUsage and FairShare, as printed.
REFERENCE_TABLE = {
    ("startrek", ""): ("10", "0.008065", "40079089", "0.008656", ""),
    ("startrek", "kirk"): ("1", "0.333333", "1761930", "0.043961", "0.220126"),
    ("startrek", "picard"): ("1", "0.333333", "38237843", "0.954060", "0.219227"),
    ("startrek", "spock"): ("1", "0.333333", "79315", "0.001979", "0.221024"),
    ("hogwarts", ""): ("10", "0.008065", "8028212", "0.001734", ""),
    ("hogwarts", "potter"): ("1", "0.250000", "0", "0.000000", "0.278527"),
    ("hogwarts", "voldemort"): ("1", "0.250000", "0", "0.000000", "0.278527"),
    ("hogwarts", "malfoy"): ("1", "0.250000", "0", "0.000000", "0.278527"),
    ("hogwarts", "hermione"): ("1", "0.250000", "8028212", "1.000000", "0.275831"),
}

_TOTAL_USAGE = 4.630e9


def small_tree() -> Tree:
    """startrek and hogwarts alone. The fractions make startrek's printed sum come out."""
    return Tree(
        [Account("startrek", shares=10), Account("hogwarts", shares=10)],
        [
            User("kirk", "startrek", usage=1761930.4),
            User("picard", "startrek", usage=38237843.4),
            User("spock", "startrek", usage=79315.4),
            User("potter", "hogwarts"),
            User("voldemort", "hogwarts"),
            User("malfoy", "hogwarts"),
            User("hermione", "hogwarts", usage=8028212.4),
        ],
        root_shares=0,
    )


def reference_tree() -> Tree:
    """124 accounts and 1,113 user associations, root's included. Freeze decay to get the table.

    The other accounts are invented: 803 of their users rank above hogwarts, 60 between the two,
    and 242 below startrek. No two accounts tie.
    """
    published = small_tree()
    others = [(11, 1e5 * (index + 1)) for index in range(73)]
    others += [(12, 1e7 + 5e6 * index) for index in range(5)]
    rest = _TOTAL_USAGE - sum(usage for _, usage in others)
    rest -= sum(user.usage for user in published.users)
    others += [(5 + index % 2, rest / 44 + 1e6 * (index - 21.5)) for index in range(44)]

    accounts, users = list(published.accounts), list(published.users)
    for index, (size, usage) in enumerate(others):
        account = f"lab{index:03}"
        accounts.append(Account(account, shares=10))
        unit = usage / sum(range(size))
        users += [User(f"{account}u{rank:02}", account, usage=unit * rank) for rank in range(size)]
    return Tree(accounts, users, root_shares=0)
