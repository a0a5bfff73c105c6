// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/credentials.hpp"
#include "base/text.hpp"
#include "config/reported_settings.hpp"
#include "config/slurm_values.hpp"
#include "formats/snapshot/json.hpp"

namespace fairway {

void drop_credentials(Snapshot& snapshot) {
    std::erase_if(snapshot.config, [](const Assignment& one) {
        return !is_reported_setting(one.key) && !is_plain_setting(one.key, one.value);
    });
    for (Assignment& setting : snapshot.config) {
        // These hold names of TRES, such as license/tokens.
        if (list_has("AccountingStorageTRES,PriorityWeightTRES", setting.key)) continue;
        setting.value = without_credentials(setting.value);
    }
    snapshot.plugin = without_credentials(snapshot.plugin);
    for (Record& record : snapshot.cluster.tables.records) {
        for (Assignment& given : record) {
            if (equal_ignoring_case(given.key, "GroupSortExpr")) continue;
            given.value = without_credentials(given.key, given.value);
        }
    }
    for (JobRecord& job : snapshot.jobs) job.reason_text = without_credentials(job.reason_text);
    if (snapshot.nodes) {
        for (Node& node : *snapshot.nodes) node.reason = without_credentials(node.reason);
    }
    for (std::string& sentence : snapshot.unseen) sentence = without_credentials(sentence);
}

}  // namespace fairway
