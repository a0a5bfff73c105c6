// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

struct LiftingFlag {
    std::string_view name;
    /// For a flag that lifts one limit: the flag that lifts all of its sort, and the change for it.
    /// A limit on a job's QOS replaces that of its association, so one out of reach lifts it.
    std::string_view family;
    std::string_view out_of_reach;
};

constexpr auto lifting_flags = std::to_array<LiftingFlag>({
    {"IGNJOBPERUSER", "IGNUSER", "GrpJobs=1000000000"},
    {"IGNPROCPERUSER", "IGNUSER", "GrpTRES=cpu=1000000000"},
    {"IGNNODEPERUSER", "IGNUSER", "GrpTRES=node=1000000000"},
    {"IGNPSPERUSER", "IGNUSER", "GrpTRESRunMins=cpu=1000000000000"},
    {"IGNJOBQUEUEDPERUSER", "IGNUSER", "GrpJobsAccrue=1000000000"},
    {"IGNSYSMAXPROC", "IGNSYSTEM", "MaxTRESPerJob=cpu=1000000000"},
    {"IGNSYSMAXTIME", "IGNSYSTEM", "MaxWall=3650-00:00:00"},
    {"IGNSYSMAXPS", "IGNSYSTEM", "MaxTRESMinsPerJob=cpu=1000000000000"},
    {"IGNUSER"},
    {"IGNSYSTEM"},
    {"IGNALL"},
});

constexpr std::array other_flags{"PREEMPTOR",     "PREEMPTEE",      "IGNSRMAXTIME", "IGNHOSTLIST",
                                 "DEDICATED",     "RESERVEALWAYS",  "USERESERVED",  "NOBF",
                                 "NORESERVATION", "RESTARTPREEMPT", "NTR",          "RUNNOW",
                                 "PREEMPTSPV"};

/// Maui looks for each name anywhere in the value.
bool holds_flag(std::string_view value, std::string_view flag) {
    return value.find(flag) != std::string_view::npos;
}

bool has_flag(const Section& qos, std::string_view flag) {
    const Item* const item = find_item(qos.items, "QFLAGS");
    return item != nullptr && holds_flag(item->value, flag);
}

constexpr Verdict lifted{Fate::approximated,
                         "limits out of reach on this QOS override those of associations"};

/// Of one of `other_flags`.
Verdict flag_verdict(std::string_view flag, bool preempts) {
    if (flag != "PREEMPTOR" && flag != "PREEMPTEE") {
        return {Fate::not_mappable, "no flag of a Slurm QOS does this"};
    }
    if (preempts) return {Fate::mapped, "a Preempt list, and PreemptType=preempt/qos"};
    return {Fate::not_mappable,
            "Slurm needs one QOS that is PREEMPTOR and one that is only PREEMPTEE"};
}

/// Each flag is listed by itself.
void write_flags(MauiSite& site, const Section& qos, const Item& item, bool preempts) {
    std::size_t listed = 0;
    const auto list = [&](std::string_view name, const Verdict& verdict) {
        std::string note{verdict.note};
        if (listed++ > 0) return site.list_part(item.id, std::string{name}, verdict.fate, note);
        site.settings[item.id - 1].value = name;
        site.settle(item.id, verdict.fate, note);
    };
    const auto holds = [&](std::string_view flag) { return holds_flag(item.value, flag); };
    for (const auto& [name, family, out_of_reach] : lifting_flags) {
        if (holds(name)) list(name, lifted);
        if (!family.empty() && (holds(name) || holds(family) || holds("IGNALL")))
            modify(site, qos, std::string{out_of_reach});
    }
    for (const std::string_view name : other_flags) {
        if (holds(name)) list(name, flag_verdict(name, preempts));
    }
    for (const std::string& stranger : unknown_qos_flags(item.value)) {
        list(stranger, {Fate::no_effect, "Maui has no such flag"});
    }
}

}  // namespace

std::vector<std::string> unknown_qos_flags(std::string_view value) {
    constexpr std::size_t most = 10;
    std::vector<std::string> strangers;
    for (const std::string_view piece : words_of(value, ":, ")) {
        const auto held = [piece](std::string_view flag) { return holds_flag(piece, flag); };
        const bool known = std::ranges::any_of(lifting_flags, held, &LiftingFlag::name) ||
                           std::ranges::any_of(other_flags, held);
        if (!known && strangers.size() < most) strangers.emplace_back(piece);
    }
    return strangers;
}

bool write_qos_flags(MauiSite& site) {
    // Slurm refuses a loop, so a QOS with both flags only preempts.
    std::vector<const Section*> preemptors;
    std::vector<std::string> preemptees;
    for (const Section& qos : site.sections[Kind::qos]) {
        if (has_flag(qos, "PREEMPTOR")) {
            preemptors.push_back(&qos);
        } else if (has_flag(qos, "PREEMPTEE")) {
            preemptees.push_back(site.slurm_qos(qos.name));
        }
    }
    const bool preempts = !preemptors.empty() && !preemptees.empty();
    for (const Section& qos : site.sections[Kind::qos]) {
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
