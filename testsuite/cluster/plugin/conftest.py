# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

pytest.register_assert_rewrite("plugin.books", "plugin.view")


@pytest.fixture(scope="module")
def payers(cluster):
    """Hands out the users of payers_tree(), so that each test has some without history."""
    return iter(user.name for user in cluster.config.tree.users)
