// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.hpp"
#include "policies/maui/rank/rules.hpp"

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
