// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/private_data.hpp"

#include <utility>

#include "base/text.hpp"

namespace fairway {

std::vector<std::string> PrivateData::sentences() const {
    std::vector<std::string> all;
    for (const auto& [hidden, what] :
         {std::pair{hides_accounts(), "the accounts, with their shares, usage and rules"},
          {hides_users(), "the shares, usage and rules of single users"},
          {jobs, "the jobs"},
          {nodes, "the size of the cluster"},
          {partitions, "the partitions"}}) {
        if (hidden) all.push_back(std::string{"Left out under PrivateData: "} + what + ".");
    }
    return all;
}

PrivateData private_data_of(const Snapshot& snapshot) {
    const std::string setting = lower_case(snapshot.setting("PrivateData"));
    // Slurm looks for each word, in the singular, anywhere in the value.
    const auto has = [&](std::string_view word) {
        return setting.find(word) != std::string::npos || setting.find("all") != std::string::npos;
    };
    return {.accounts = has("account"),
            .jobs = has("job"),
            .nodes = has("node"),
            .partitions = has("partition"),
            .reservations = has("reservation"),
            .usage = has("usage"),
            .users = has("user")};
}

}  // namespace fairway
