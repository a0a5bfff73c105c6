// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

struct LimitName {
    std::string_view maui;
    /// sacctmgr's, up to the number.
    std::string_view slurm;
    /// Maui's units in one of Slurm's.
    std::int64_t unit = 1;
    /// Only a QOS, and so a class, can have it.
    bool on_qos = false;
};

constexpr std::array credential_limits{
    LimitName{"MAXJOB", "GrpJobs="},
    LimitName{"MAXPROC", "GrpTRES=cpu="},
    LimitName{"MAXNODE", "GrpTRES=node="},
    LimitName{"MAXMEM", "GrpTRES=mem="},
    LimitName{"MAXPS", "GrpTRESRunMins=cpu=", 60},
    LimitName{"MAXIJOB", "GrpJobsAccrue="},
    LimitName{"MAXJOBPERUSER", "MaxJobsPerUser=", 1, true},
    LimitName{"MAXPROCPERUSER", "MaxTRESPerUser=cpu=", 1, true},
    LimitName{"MAXNODEPERUSER", "MaxTRESPerUser=node=", 1, true},
    LimitName{"MAXPROCPERJOB", "MaxTRESPerJob=cpu=", 1, true},
};

constexpr std::array system_limits{
    LimitName{"SYSTEMMAXPROCPERJOB", "MaxTRESPerJob=cpu="},
    LimitName{"SYSTEMMAXPROCSECONDPERJOB", "MaxTRESMinsPerJob=cpu=", 60},
};

/// How Slurm's limit differs from Maui's; empty if it does not.
std::string_view limit_remark(const Section& section, const LimitName& limit) {
    if (section.is_default() && (section.scope == Kind::user || section.scope == Kind::account)) {
        return "set on those that exist when accounts.sh runs";
    }
    if (limit.maui == "MAXIJOB") return "further jobs gain no waiting time, but may still start";
    if (section.scope == Kind::qos || section.scope == Kind::job_class) {
        return limit.on_qos ? "" : "it replaces the same limit of the job's user and account";
    }
    return section.scope == Kind::user ? "counted for each of the user's accounts" : "";
}

/// `section` has the item, or inherits it and so has a verdict already.
void write_limit(MauiSite& site, const Section& section, const LimitName& limit, const Item& item,
                 bool inherited) {
    const auto soft = site.integer(&item);
    if (!soft) return;
    const auto hard = soft->rest.starts_with(',') ? leading_integer(soft->rest.substr(1)) : soft;
    const std::int64_t most = std::max(soft->value, hard.value_or(*soft).value);
    // The largest 32-bit values are Slurm's marks for no limit.
    const bool unlimited = most <= 0 || most / limit.unit > 2'000'000'000;
    const std::string change =
        fmt::format("{}{}", limit.slurm, unlimited ? -1 : (most + limit.unit - 1) / limit.unit);
    if (section.scope != Kind::job_class || !section.is_default()) modify(site, section, change);
    if (inherited) return;
    std::string_view remark = unlimited ? "" : limit_remark(section, limit);
    if (soft->value > 0 && soft->value < most) {
        site.list_part(item.id, fmt::format("{} (soft limit)", soft->value), Fate::not_mappable,
                       "Slurm has no soft limits");
        if (remark.empty()) remark = "the hard limit alone";
    }
    site.carry_over(item.id, change, remark);
}

void write_section_limits(MauiSite& site, const Section& section) {
    const bool is_class = section.scope == Kind::job_class;
    for (const LimitName& limit : credential_limits) {
        const Item* const own = find_item(section.items, limit.maui);
        const Item* const item = is_class ? class_item(site, section, limit.maui) : own;
        if (item == nullptr || (limit.on_qos && !is_class && section.scope != Kind::qos)) continue;
        if (section.scope == Kind::group) {
            site.settle(item->id, Fate::not_mappable,
                        "Slurm has no limits on Unix groups; put the members in the group's "
                        "account, and limit that");
        } else if (section.scope == Kind::account && section.name == "root") {
            site.settle(item->id, Fate::not_mappable, "account root is all of a Slurm cluster");
        } else if (item->value == "0") {
            site.settle(item->id, Fate::no_effect, "Maui takes 0 for a limit that is not set");
        } else {
            write_limit(site, section, limit, *item, own == nullptr);
        }
    }
}

}  // namespace

const Item* class_item(const MauiSite& site, const Section& job_class, std::string_view name) {
    if (const Item* const own = find_item(job_class.items, name)) return own;
    const Section* const fallback = site.find(Kind::job_class, "DEFAULT");
    return fallback == nullptr ? nullptr : find_item(fallback->items, name);
}

std::string partition_qos(const MauiSite& site, const Section& job_class) {
    const bool limited = std::ranges::any_of(credential_limits, [&](const auto& limit) {
        return class_item(site, job_class, limit.maui) != nullptr;
    });
    return limited && !job_class.is_default() ? "class_" + lower_case(job_class.name) : "";
}

void write_limits(MauiSite& site) {
    for (const LimitName& limit : system_limits) {
        const Item* const item = site.parameter(limit.maui);
        if (item != nullptr) write_limit(site, site.system, limit, *item, false);
    }
    const Item* const wall = site.parameter("SYSTEMMAXJOBWALLTIME");
    if (const auto span = site.time(wall)) {
        const bool unlimited = *span == Seconds{0} || *span == longest_time;
        const std::string change = "MaxWall=" + (unlimited ? "-1" : slurm_time(*span));
        modify(site, site.system, change);
        site.carry_over(wall->id, change);
    }
    write_section_limits(site, site.system);
    for (const KindName& kind : kinds) {
        // DEFAULT first, for the others to replace.
        const Section* const fallback = site.find(kind.id, "DEFAULT");
        if (fallback != nullptr) write_section_limits(site, *fallback);
        for (const Section& section : site.sections[kind.id]) {
            if (!section.is_default()) write_section_limits(site, section);
        }
    }
}

}  // namespace fairway::maui
