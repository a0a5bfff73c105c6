// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/vary/keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "config/assignments.hpp"
#include "config/parameters.hpp"
#include "config/slurm_values.hpp"
#include "engine/policy.hpp"
#include "engine/pools.hpp"
#include "formats/account_dump/line.hpp"
#include "formats/slurm_conf/written.hpp"
#include "model/credentials.hpp"
#include "model/limit_kinds.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::sweep {
namespace {

/// In the order of `KeyScope`.
constexpr std::array<std::string_view, 8> scope_words{"",     "",    "fairway.conf", "account",
                                                      "user", "qos", "partition",    "node"};

constexpr std::array scopes_with_names{KeyScope::account, KeyScope::user, KeyScope::qos,
                                       KeyScope::partition, KeyScope::node};

std::vector<std::string> keys_of(KeyScope scope) {
    WrittenSettings all;
    if (scope == KeyScope::qos) {
        all = written_qos({}, false);
    } else if (scope == KeyScope::partition) {
        (all = written_partition({}, {}))["Nodes"];
    } else if (scope == KeyScope::node) {
        all = written_node({.tres = std::vector<std::uint64_t>(tres_index::billing)});
    } else {
        const Limits none;
        (all = written_association({}, &none))["DefaultQOS"];
    }
    std::vector<std::string> names;
    for (const auto& [name, value] : all) names.push_back(name);
    return names;
}

std::vector<VariedKey> cluster_wide_keys() {
    std::vector<VariedKey> keys;
    for (const std::string& name : simulator::modelled_settings()) keys.push_back({.name = name});
    for (const std::string& name : simulator::modelled_scheduler_parameters()) {
        keys.push_back({KeyScope::entry, "SchedulerParameters", name});
    }
    for (const char* const name : {"policy", "interleave", "calc_period", "pool"}) {
        keys.push_back({KeyScope::entry, "PriorityParameters", name});
    }
    return keys;
}

[[noreturn]] void refuse_key(std::string_view typed, std::string_view of,
                             const std::vector<std::string>& known) {
    const std::string hint = did_you_mean(typed, known);
    throw UsageError(fmt::format("--vary: {} is not a setting{} that a replay obeys{}",
                                 excerpt(typed), of, hint.empty() ? "; see --list-keys" : hint));
}

/// sacctmgr takes a name that is cut short, and has two for many limits.
std::string name_among(std::string_view typed, KeyScope scope) {
    const std::vector<std::string> known = keys_of(scope);
    const bool is_of_database = scope != KeyScope::partition && scope != KeyScope::node;
    std::string other = is_of_database ? limit_name(dump_option(typed, "").key) : "";
    if (other == "shares") other = "fairshare";
    for (const LimitKind& kind : limit_kinds()) {
        if (scope == KeyScope::qos && equal_ignoring_case(other, kind.association_name)) {
            other = kind.qos_name;
        }
    }
    for (const std::string_view name : {typed, std::string_view{other}}) {
        for (const std::string& each : known) {
            if (equal_ignoring_case(each, name)) return each;
        }
    }
    refuse_key(typed, fmt::format(" of {}:NAME", scope_words.at(static_cast<std::size_t>(scope))),
               known);
}

/// For the settings whose readers take any word, as a file of a newer Slurm may have one.
std::string words_taken_by(const VariedKey& key) {
    if (key.name == "PreemptMode") return "OFF,CANCEL,REQUEUE,SUSPEND,GANG,WITHIN,PRIORITY,cluster";
    if (key.name == "PreemptType") return "preempt/none,preempt/qos,preempt/partition_prio";
    if (key.scope == KeyScope::node && key.name == "State") return "IDLE,DRAIN,FAIL,DOWN,FUTURE";
    if (key.scope == KeyScope::partition && key.name == "State") return "UP,DOWN,DRAIN,INACTIVE";
    if (key.scope == KeyScope::partition && key.name == "OverSubscribe") return "NO,EXCLUSIVE";
    std::string words;
    if (key.scope != KeyScope::qos || key.name != "Flags") return words;
    for (const QosFlag& flag : qos_flags()) words.append(words.empty() ? "" : ",") += flag.name;
    return words;
}

}  // namespace

std::string VariedKey::text() const {
    const std::string_view word = scope_words.at(static_cast<std::size_t>(scope));
    if (word.empty()) return name;
    return fmt::format("{}:{}{}{}", word, subject, subject.empty() ? "" : ":", name);
}

VariedKey parse_key(std::string_view typed) {
    const std::size_t first = typed.find(':');
    const std::size_t last = typed.rfind(':');
    if (first == std::string_view::npos) {
        std::vector<std::string> known;
        for (const VariedKey& key : cluster_wide_keys()) {
            if (equal_ignoring_case(key.name, typed)) return key;
            known.push_back(key.name);
        }
        refuse_key(typed, "", known);
    }
    const auto* const word = std::ranges::find(scope_words, lower_case(typed.substr(0, first)));
    VariedKey key{static_cast<KeyScope>(word - scope_words.begin()),
                  std::string{typed.substr(first + 1, std::max(last, first + 1) - first - 1)},
                  std::string{typed.substr(last + 1)}};
    const bool has_one = key.subject.find(':') != std::string::npos;
    if (key.scope == KeyScope::policy_file && !key.name.empty() &&
        (key.subject.empty() || has_one)) {
        return key;
    }
    if (std::ranges::count(scopes_with_names, key.scope) == 0 || key.subject.empty()) {
        throw UsageError(
            "--vary takes a key such as account:lab:Fairshare or "
            "fairway.conf:Group:physics:Quota, not " +
            excerpt(typed) + "; see --list-keys");
    }
    if (key.scope == KeyScope::account || key.scope == KeyScope::qos) {
        key.subject = lower_case(key.subject);
    }
    key.name = name_among(key.name, key.scope);
    return key;
}

std::string entry_of(const Change& change) {
    const auto& [key, value] = change;
    if (key.name == "pool") {
        // Each + has become a comma. A name before a colon begins another pool.
        std::string entries;
        for (const std::string_view piece : list_entries(value)) {
            const bool begins = entries.empty() || piece.find(':') != std::string_view::npos;
            entries.append(!begins ? "+" : entries.empty() ? "pool=" : ",pool=") += piece;
        }
        return entries;
    }
    if (key.name != "interleave" && !simulator::is_scheduler_switch(key.name)) {
        return value.empty() ? "" : key.name + '=' + value;
    }
    if (list_has("on,yes", value)) return key.name;
    if (value.empty() || list_has("off,no", value)) return "";
    throw UsageError(fmt::format("--vary {} takes on and off, not {}", key.name, excerpt(value)));
}

void check_value(const Change& change) {
    const auto& [key, value] = change;
    if (key.scope == KeyScope::entry && key.subject == "PriorityParameters") {
        const auto problems = parse_parameters(entry_of(change), policy_names()).problems;
        if (!problems.empty()) throw UsageError("--vary: " + problems.front());
    } else if (key.scope == KeyScope::entry) {
        static_cast<void>(
            simulator::parse_scheduler({{key.subject, entry_of(change), {"--vary"}}}));
    } else if (key.scope == KeyScope::cluster) {
        static_cast<void>(simulator::parse_scheduler({{key.name, value, {"--vary"}}}));
    }
    const std::string words = words_taken_by(key);
    for (const std::string_view word : list_entries(value)) {
        if (words.empty() || list_has(words, word)) continue;
        throw UsageError(
            fmt::format("--vary {} takes {}, not {}", key.text(), words, excerpt(word)));
    }
}

std::vector<std::string> varied_keys() {
    std::vector<std::string> all;
    for (const VariedKey& key : cluster_wide_keys()) all.push_back(key.text());
    for (const KeyScope scope : scopes_with_names) {
        for (const std::string& name : keys_of(scope)) {
            all.push_back(VariedKey{scope, "NAME", name}.text());
        }
    }
    all.insert(all.end(), {"fairway.conf:KEY", "fairway.conf:KIND:NAME:KEY",
                           "fairway.conf:Pool:NAME:KIND:NAME:Shares"});
    return all;
}

std::string subject_of(const Record& record) {
    if (!is_pool_line(record)) {
        const Assignment& first = record.front();
        const bool has_one = list_has("user,group,account,class,partition,qos", first.key);
        return has_one ? first.key + ':' + first.value : "";
    }
    std::string subject;
    for (const char* const key : {"Pool", "Account", "User"}) {
        if (const Assignment* const given = find_assignment(record, key))
            subject += fmt::format("{}{}:{}", subject.empty() ? "" : ":", key, given->value);
    }
    return subject;
}

}  // namespace fairway::sweep
