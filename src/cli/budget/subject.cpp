// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/budget/subject.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "analysis/why/user/path.hpp"
#include "analysis/why/user/user.hpp"
#include "base/closest_name.hpp"
#include "cli/new_job.hpp"
#include "cli/options.hpp"

namespace fairway::cli {

void Whom::declare(CLI::App& app) {
    app.add_option("-u,--user", user, "This person's; by default yours")->type_name("USER");
    app.add_option("-A,--account", account, "This account's, with all below it")
        ->type_name("ACCOUNT");
}

std::vector<Index> associations_meant(const Snapshot& snapshot, Whom& whom) {
    const Cluster& cluster = snapshot.cluster;
    std::vector<std::string> accounts;
    if (!whom.account.empty()) accounts.push_back(whom.account);
    std::vector<Index> found =
        whom.is_account()
            ? why::subtree_of(cluster.tree, why::find_accounts(snapshot, accounts).front())
            : why::find_associations(
                  snapshot, whom.user.empty() ? submitter_of(snapshot) : whom.user, accounts);
    whom.user = cluster.names[found.front()].user;
    if (!accounts.empty()) whom.account = cluster.names[found.front()].account;
    return found;
}

Index tres_named(const Cluster& cluster, const std::string& name) {
    if (equal_ignoring_case(name, "wall")) return no_index;
    // People call a GPU by the name that --gres gives it.
    for (const std::string& spelling : {name, "gres/" + name}) {
        for (Index at = 0; at < cluster.tres.size(); ++at) {
            if (equal_ignoring_case(cluster.tres[at], spelling)) return at;
        }
    }
    throw std::runtime_error(
        fmt::format("the cluster has no TRES '{}'{}", name, did_you_mean(name, cluster.tres)));
}

std::string label_of(const Whom& whom) {
    if (whom.is_account()) return "account " + whom.account;
    return whom.account.empty() ? whom.user : whom.user + " in " + whom.account;
}

}  // namespace fairway::cli
