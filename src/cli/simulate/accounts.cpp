// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/simulate/accounts.hpp"

#include <set>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "formats/account_dump/account_dump.hpp"
#include "formats/account_dump/line.hpp"
#include "formats/snapshot/json.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::cli::simulate {
namespace {

/// The options of sacctmgr that can change a schedule and that `Limits` and `Qos` do not hold.
constexpr std::string_view ignored_account_options =
    "grpjobsaccrue grpsubmitjobs limitfactor maxjobsaccrue* maxsubmitjobs* maxtrespernode "
    "maxtrespn maxtresmins* maxtresrunmins* maxcpumins* maxcpurunmins minpriothreshold "
    "mintresperjob preempt usagethreshold";

/// `text` is a dump that parses.
std::vector<std::string> ignored_in_dump(std::string_view text) {
    std::set<std::string> ignored;
    for (const std::string_view line : split(text, '\n')) {
        if (!dump_object(trimmed(line))) continue;
        for (const DumpOption& option : parse_dump_line(trimmed(line)).options) {
            if (option.key == "flags") {
                for (const std::string_view flag : split(option.value, ',')) {
                    if (simulator::among(lower_case(flag), " nodecay overpartqos denyonlimit")) {
                        continue;
                    }
                    ignored.insert("sacctmgr flags=" + std::string{flag});
                }
            } else if (!option.known || simulator::among(option.key, ignored_account_options)) {
                ignored.insert("sacctmgr " + option.key);
            }
        }
    }
    return {ignored.begin(), ignored.end()};
}

Accounts accounts_of_snapshot(Snapshot snapshot) {
    Accounts accounts{.cluster = std::move(snapshot.cluster)};
    for (const Qos& qos : accounts.cluster.qos) {
        if (!qos.preempts.empty()) accounts.not_modelled.push_back("QOS " + qos.name + " Preempt");
        if (qos.usage_threshold) {
            accounts.not_modelled.push_back("QOS " + qos.name + " UsageThreshold");
        }
    }
    if (!snapshot.whole_tree) accounts.notes.emplace_back("The snapshot shows part of the tree.");
    return accounts;
}

}  // namespace

Accounts read_accounts(const std::string& path, bool keep_usage) {
    const std::string text = read_text_file(path, snapshot_size_limit);
    const std::string file = input_name(path);
    if (looks_like_snapshot(text)) {
        Accounts accounts = accounts_of_snapshot(parse_snapshot(text, file));
        if (!keep_usage) {
            for (Association& association : accounts.cluster.tree) association.usage = 0;
        }
        return accounts;
    }
    if (!looks_like_account_dump(text) || text.size() > account_dump_size_limit) {
        throw InputError(file, 0,
                         "give a file of 'fairway snapshot', or one of 'sacctmgr dump' of up to "
                         "64 MiB");
    }
    if (keep_usage) throw InputError(file, 0, "a dump has no usage to keep; give a snapshot");
    AccountDump dump = parse_account_dump(text, file);
    return {std::move(dump.cluster), std::move(dump.default_qos), ignored_in_dump(text)};
}

}  // namespace fairway::cli::simulate
