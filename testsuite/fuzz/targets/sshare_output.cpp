// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sshare/output.hpp"

#include "core/standings.hpp"
#include "sources/saved_output.hpp"
#include "target.hpp"

FUZZ_TARGET(sshare_output) {
    const std::string text = text_of(bytes);
    static_cast<void>(looks_like_sshare_output(text));
    Snapshot snapshot = read_sshare_output(text, "input");
    const ShareTree& tree = snapshot.cluster.tree;
    require(snapshot.cluster.names.size() == tree.size(), "a name for each association");
    for (Index at = 1; at < tree.size(); ++at) {
        require(tree[at].parent < at, "parents come first");
        require(!tree[tree[at].parent].is_user, "only accounts have members");
    }
    infer_from_figures(snapshot);
    require(completed_standings(snapshot).rows.size() == tree.size(), "figures for each of them");
}
