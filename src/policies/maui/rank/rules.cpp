// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/rules.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fairway::maui {
namespace {

constexpr std::array qos_precedence{Kind::user, Kind::group, Kind::account, Kind::job_class};

QosSet allowed_qos(const Rules& rules, const JobEntries& entries) {
    QosSet allowed = rules.access.list;
    bool restricted = rules.access.mode == ListMode::restricts;
    for (const Kind kind : qos_precedence) {
        const QosAccess& access = entries[kind]->access;
        if (access.mode == ListMode::replaces) return access.list;
        if (access.mode == ListMode::restricts) {
            allowed = restricted ? allowed & access.list : access.list;
            restricted = true;
        } else if (!restricted) {
            allowed |= access.list;
        }
    }
    return allowed;
}

}  // namespace

Index Credentials::position(const std::string& name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? 0 : found->second;
}

Index Credentials::add(const std::string& name, std::size_t line) {
    Index found = position(name);
    if (found == 0 && name != default_name) {
        found = positions_[name] = static_cast<Index>(entries_.size());
        entries_.push_back({.name = name});
    }
    if (entries_[found].line == 0) entries_[found].line = line;
    return found;
}

std::string canonical_name(Kind kind, std::string_view name) {
    // Slurm keeps these names in lower case, so they are compared in it.
    const bool folds = kind != Kind::group && kind != Kind::job_class;
    return folds && name != default_name ? lower_case(name) : std::string{name};
}

bool Rules::weighs_usage() const {
    return windows.metric != Metric::none &&
           std::ranges::any_of(
               kinds, [this](const KindName& kind) { return weight(share_factor(kind.id)) != 0; });
}

Index requested_qos(const Rules& rules, std::string_view slurm_qos) {
    const std::string name = lower_case(slurm_qos);
    const Index position = rules.credentials[Kind::qos].position(name);
    return position == 0 || name == rules.unrequested_qos ? no_index : position;
}

Index resolve_qos(const Rules& rules, const JobEntries& entries, Index requested) {
    if (rules.credentials[Kind::qos].entries().size() == 1) return 0;
    const QosSet allowed = allowed_qos(rules, entries);
    if (requested != no_index && allowed[requested]) return requested;
    for (const Kind kind : qos_precedence) {
        for (const Credential* entry : {entries[kind], &rules.credentials[kind][0]}) {
            const Index named = entry->access.default_qos;
            if (named != 0 && allowed[named]) return named;
        }
    }
    if (allowed[rules.access.default_qos]) return rules.access.default_qos;
    for (Index position = 0; position < most_qos; ++position) {
        if (allowed[position]) return position;
    }
    return 0;
}

}  // namespace fairway::maui
