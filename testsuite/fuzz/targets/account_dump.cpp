// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/account_dump/account_dump.hpp"

#include "target.hpp"

FUZZ_TARGET(account_dump) {
    const AccountDump dump = parse_account_dump(text_of(bytes), "input");
    const ShareTree& tree = dump.cluster.tree;
    require(dump.cluster.names.size() == tree.size(), "a name for each association");
    for (Index at = 1; at < tree.size(); ++at) require(tree[at].parent < at, "parents come first");
}
