// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

// A limit on a job's QOS replaces that of its association, so one out of reach lifts it.
constexpr unsigned lifts_jobs = 1;
constexpr unsigned lifts_processors = 2;
constexpr unsigned lifts_nodes = 4;
constexpr unsigned lifts_work = 8;
constexpr unsigned lifts_waiting = 16;
constexpr unsigned lifts_job_size = 32;
constexpr unsigned lifts_job_time = 64;
constexpr unsigned lifts_job_work = 128;
constexpr unsigned lifts_user = 31;
constexpr unsigned lifts_system = 224;

/// In the order of the bits above.
constexpr std::array<std::string_view, 8> out_of_reach{
    "GrpJobs=1000000000",       "GrpTRES=cpu=1000000000",
    "GrpTRES=node=1000000000",  "GrpTRESRunMins=cpu=1000000000000",
    "GrpJobsAccrue=1000000000", "MaxTRESPerJob=cpu=1000000000",
    "MaxWall=3650-00:00:00",    "MaxTRESMinsPerJob=cpu=1000000000000",
};

struct MauiQosFlag {
    std::string_view name;
    unsigned lifts = 0;
};

constexpr std::array qos_flags{
    MauiQosFlag{"IGNJOBPERUSER", lifts_jobs},
    MauiQosFlag{"IGNPROCPERUSER", lifts_processors},
    MauiQosFlag{"IGNNODEPERUSER", lifts_nodes},
    MauiQosFlag{"IGNPSPERUSER", lifts_work},
    MauiQosFlag{"IGNJOBQUEUEDPERUSER", lifts_waiting},
    MauiQosFlag{"IGNSYSMAXPROC", lifts_job_size},
    MauiQosFlag{"IGNSYSMAXTIME", lifts_job_time},
    MauiQosFlag{"IGNSYSMAXPS", lifts_job_work},
    MauiQosFlag{"IGNUSER", lifts_user},
    MauiQosFlag{"IGNSYSTEM", lifts_system},
    MauiQosFlag{"IGNALL", lifts_user | lifts_system},
    MauiQosFlag{"PREEMPTOR"},
    MauiQosFlag{"PREEMPTEE"},
    MauiQosFlag{"IGNSRMAXTIME"},
    MauiQosFlag{"IGNHOSTLIST"},
    MauiQosFlag{"DEDICATED"},
    MauiQosFlag{"RESERVEALWAYS"},
    MauiQosFlag{"USERESERVED"},
    MauiQosFlag{"NOBF"},
    MauiQosFlag{"NORESERVATION"},
    MauiQosFlag{"RESTARTPREEMPT"},
    MauiQosFlag{"NTR"},
    MauiQosFlag{"RUNNOW"},
    MauiQosFlag{"PREEMPTSPV"},
};

/// Maui looks for each name anywhere in the value.
bool holds_flag(std::string_view value, std::string_view flag) {
    return value.find(flag) != std::string_view::npos;
}

bool has_flag(const Section& qos, std::string_view flag) {
    const Item* const item = find_item(qos.items, "QFLAGS");
    return item != nullptr && holds_flag(item->value, flag);
}

std::pair<Fate, std::string> flag_verdict(const MauiQosFlag& flag, bool preempts) {
    if (flag.lifts != 0) {
        return {Fate::approximated,
                "limits out of reach on this QOS override those of associations"};
    }
    if (flag.name != "PREEMPTOR" && flag.name != "PREEMPTEE") {
        return {Fate::not_mappable, "no flag of a Slurm QOS does this"};
    }
    if (preempts) return {Fate::mapped, "a Preempt list, and PreemptType=preempt/qos"};
    return {Fate::not_mappable,
            "Slurm needs one QOS that is PREEMPTOR and one that is only PREEMPTEE"};
}

/// Each flag is listed by itself.
void write_flags(MauiSite& site, const Section& qos, const Item& item, bool preempts) {
    std::size_t listed = 0;
    const auto list = [&](std::string_view name, Fate fate, std::string note) {
        if (listed++ > 0) {
            site.list_part(item.id, std::string{name}, fate, std::move(note));
            return;
        }
        site.settings[item.id - 1].value = name;
        site.settle(item.id, fate, std::move(note));
    };
    unsigned lifts = 0;
    for (const MauiQosFlag& flag : qos_flags) {
        if (!holds_flag(item.value, flag.name)) continue;
        auto [fate, note] = flag_verdict(flag, preempts);
        list(flag.name, fate, std::move(note));
        lifts |= flag.lifts;
    }
    for (const std::string& stranger : unknown_qos_flags(item.value)) {
        list(stranger, Fate::no_effect, "Maui has no such flag");
    }
    for (std::size_t bit = 0; bit < out_of_reach.size(); ++bit) {
        if ((lifts >> bit & 1U) != 0) modify(site, qos, std::string{out_of_reach[bit]});
    }
}

}  // namespace

std::vector<std::string> unknown_qos_flags(std::string_view value) {
    constexpr std::size_t most = 10;
    std::vector<std::string> strangers;
    for (const std::string_view piece : list_items(value, ":, ")) {
        const bool known = std::ranges::any_of(
            qos_flags, [piece](const auto& flag) { return holds_flag(piece, flag.name); });
        if (!known && strangers.size() < most) strangers.emplace_back(piece);
    }
    return strangers;
}

bool write_qos_flags(MauiSite& site) {
    // Slurm refuses a loop, so a QOS with both flags only preempts.
    std::vector<const Section*> preemptors;
    std::vector<std::string> preemptees;
    for (const Section& qos : site.sections(Kind::qos)) {
        if (has_flag(qos, "PREEMPTOR")) {
            preemptors.push_back(&qos);
        } else if (has_flag(qos, "PREEMPTEE")) {
            preemptees.push_back(site.slurm_qos(qos.name));
        }
    }
    const bool preempts = !preemptors.empty() && !preemptees.empty();
    for (const Section& qos : site.sections(Kind::qos)) {
        const Item* const item = find_item(qos.items, "QFLAGS");
        if (item != nullptr) write_flags(site, qos, *item, preempts);
    }
    if (!preempts) return false;
    for (const Section* const qos : preemptors) {
        modify(site, *qos, fmt::format("Preempt={}", fmt::join(preemptees, ",")));
        if (!has_flag(*qos, "PREEMPTEE")) continue;
        site.warn("preemption-loop", qos->id,
                  fmt::format("QOS {} is both PREEMPTOR and PREEMPTEE, but here nothing preempts "
                              "it. Add it to the Preempt list of each QOS that should.",
                              qos->name));
    }
    return true;
}

}  // namespace fairway::maui
