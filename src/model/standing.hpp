// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "model/share_tree.hpp"

namespace fairway {

/// What fair share makes of one association: the columns of `sshare -l`.
struct Standing {
    double norm_shares = 0;
    /// Its part of the cluster's usage, 0 to 1.
    double norm_usage = 0;
    double effective_usage = 0;
    /// Fair Tree only: 0 to infinity. Infinity for `Fairshare=parent`, and 0 for the root.
    double level_fs = 0;
    /// 0 to 1, as sshare prints it. Fair Tree gives none to accounts.
    double fair_share = 0;
    /// The factor that its jobs get. It differs from `fair_share` only outside Fair Tree, for a
    /// `Fairshare=parent` association directly under the root.
    double job_factor = 0;
};

struct Standings {
    /// Indexed like the tree.
    std::vector<Standing> rows;
    /// User associations. Under Fair Tree, `fair_share * users` is the rank from the bottom.
    std::uint32_t users = 0;
};

/// Fair share in one pool.
struct RatedPool {
    /// The site's tree, with the pool's usage and shares.
    ShareTree tree;
    Standings standings;
};

}  // namespace fairway
