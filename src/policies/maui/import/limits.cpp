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
    LimitName{"MAXMEMPERUSER", "MaxTRESPerUser=mem=", 1, true},
    LimitName{"MAXIJOBPERUSER", "MaxJobsAccruePerUser=", 1, true},
    LimitName{"MAXJOBPERACCT", "MaxJobsPerAccount=", 1, true},
    LimitName{"MAXPROCPERACCT", "MaxTRESPerAccount=cpu=", 1, true},
    LimitName{"MAXNODEPERACCT", "MaxTRESPerAccount=node=", 1, true},
    LimitName{"MAXMEMPERACCT", "MaxTRESPerAccount=mem=", 1, true},
    LimitName{"MAXIJOBPERACCT", "MaxJobsAccruePerAccount=", 1, true},
    LimitName{"MAXPROCPERJOB", "MaxTRESPerJob=cpu=", 1, true},
};

constexpr std::array system_limits{
    LimitName{"SYSTEMMAXPROCPERJOB", "MaxTRESPerJob=cpu="},
    LimitName{"SYSTEMMAXPROCSECONDPERJOB", "MaxTRESMinsPerJob=cpu=", 60},
};

constexpr std::string_view on_existing = "set on those that exist when accounts.sh runs";
constexpr std::string_view only_accrues = "further jobs gain no waiting time, but may still start";
constexpr std::string_view for_each_account = "counted for each of the user's accounts";

/// How Slurm's limit differs from Maui's; empty if it does not.
std::string_view limit_remark(const MauiSite& site, const Section& section,
                              const LimitName& limit) {
    if (section.is_default() && (section.scope == Kind::user || section.scope == Kind::account)) {
        return on_existing;
    }
    if (limit.maui.starts_with("MAXIJOB")) return only_accrues;
    if (section.scope != Kind::qos && section.scope != Kind::job_class) {
        return section.scope == Kind::user ? for_each_account : "";
    }
    if (!limit.on_qos) return "it replaces the same limit of the job's user and account";
    const auto has_it = [&](const Section& one) { return one.items.contains(limit.maui); };
    return section.scope == Kind::qos && std::ranges::any_of(site.sections[Kind::job_class], has_it)
               ? "a class that has the same limit replaces it"
               : "";
}

/// SOFT,HARD or one number for both.
struct LimitValue {
    std::int64_t soft = 0;
    std::int64_t hard = 0;

    /// In Slurm's unit, or -1 for none.
    [[nodiscard]] std::int64_t in_slurm(const LimitName& limit) const {
        // The largest 32-bit values are Slurm's marks for no limit.
        if (hard <= 0 || hard / limit.unit > 2'000'000'000) return -1;
        return (hard + limit.unit - 1) / limit.unit;
    }
};

std::optional<LimitValue> limit_value(MauiSite& site, const Item* item) {
    const auto soft = site.integer(item);
    if (!soft) return std::nullopt;
    const auto hard = soft->rest.starts_with(',') ? leading_integer(soft->rest.substr(1)) : soft;
    return LimitValue{soft->value, std::max(soft->value, hard.value_or(*soft).value)};
}

/// Returns whether it has one.
bool list_soft_limit(MauiSite& site, const Item& item, LimitValue value) {
    if (value.soft <= 0 || value.soft == value.hard) return false;
    site.list_part(item.id, fmt::format("{} (soft limit)", value.soft), Fate::not_mappable,
                   "Slurm has no soft limits");
    return true;
}

/// `section` has the item, or inherits it and so has a verdict already.
void write_limit(MauiSite& site, const Section& section, const LimitName& limit, const Item& item,
                 bool inherited) {
    const auto value = limit_value(site, &item);
    if (!value) return;
    const std::int64_t most = value->in_slurm(limit);
    const std::string change = fmt::format("{}{}", limit.slurm, most);
    if (section.scope != Kind::job_class || !section.is_default()) modify(site, section, change);
    if (inherited) return;
    std::string_view remark = most < 0 ? "" : limit_remark(site, section, limit);
    if (list_soft_limit(site, item, *value) && remark.empty()) remark = "the hard limit alone";
    site.carry_over(item.id, change, remark);
}

/// In Slurm's unit; -1 if `item` is null or sets none.
std::int64_t limit_of(MauiSite& site, const Item* item, const LimitName& limit) {
    return limit_value(site, item).value_or(LimitValue{}).in_slurm(limit);
}

/// The user's limit over all jobs, which stands on each of the user's associations.
std::int64_t users_own_limit(MauiSite& site, const std::string& user, const LimitName& limit) {
    for (const std::string& name : {user, std::string{default_name}}) {
        const Section* const section = site.find(Kind::user, name);
        const Item* const item = section ? find_item(section->items, limit.maui) : nullptr;
        if (item != nullptr && item->value != "0") return limit_of(site, item, limit);
    }
    return -1;
}

/// How an association in the partition can have `limit`, up to the number; empty if it cannot. A
/// limit of the partition's QOS replaces the association's of the same name, so another stands in.
std::string_view name_in_class(MauiSite& site, const Section& job_class, const LimitName& limit) {
    const auto has = [&](std::string_view name) {
        return limit_of(site, class_item(site, job_class, name), limit) > 0;
    };
    if (!has(limit.maui)) return limit.slurm;
    if (limit.maui == "MAXPROC") return "GrpTRES=billing=";
    return limit.maui == "MAXJOB" && !has("MAXJOBPERUSER") ? "MaxJobs=" : "";
}

std::string association_remark(MauiSite& site, const UserPair& pair, const LimitName& limit,
                               std::string_view name) {
    if (limit.maui == "MAXIJOB") return std::string{only_accrues};
    if (pair.kind == Kind::account)
        return std::string{pair.user == default_name ? on_existing : ""};
    std::string remark{for_each_account};
    if (name.ends_with("billing=")) {
        remark +=
            "; billing stands for CPUs, since the class's MAXPROC would replace a limit on "
            "them, so give the partition no TRESBillingWeights";
    }
    const auto has_own = [&](const LimitName& any) {
        return users_own_limit(site, pair.user, any) > 0;
    };
    if (std::ranges::any_of(credential_limits, has_own)) {
        remark += "; the user's own limits count the jobs in this class apart from the others";
    }
    return remark;
}

/// Returns whether it is written.
bool write_association_limit(MauiSite& site, const UserPair& pair, const Section& place,
                             const LimitName& limit, const Item& item, std::int64_t most) {
    const bool is_class = pair.kind == Kind::job_class;
    const std::string_view name = is_class ? name_in_class(site, place, limit) : limit.slurm;
    const std::int64_t for_each =
        is_class
            ? limit_of(site, class_item(site, place, fmt::format("{}PERUSER", limit.maui)), limit)
            : -1;
    if (for_each > 0 && for_each < most) {
        site.settle(item.id, Fate::not_mappable,
                    fmt::format("class {} limits each user to {}, and an association cannot raise "
                                "that; give this user a QOS with Flags=OverPartQOS",
                                place.name, for_each));
        return false;
    }
    if (name.empty()) {
        site.settle(item.id, Fate::not_mappable,
                    fmt::format("in Slurm the {} of class {} replaces that of a user in it",
                                limit.maui, place.name));
        return false;
    }
    const std::int64_t own = users_own_limit(site, pair.user, limit);
    const std::string change = fmt::format("{}{}", name, own > 0 ? std::min(own, most) : most);
    std::vector<std::string> words{"modify", "user", "where"};
    if (pair.user != default_name) words.push_back("name=" + pair.user);
    words.insert(words.end(), {(is_class ? "partition=" : "account=") + place.name, "set", change});
    site.accounts.push_back({std::move(words)});
    site.carry_over(item.id, change + " on the user's association",
                    association_remark(site, pair, limit, name));
    return true;
}

void write_pair_limits(MauiSite& site, const UserPair& pair, const Items& items) {
    for (const LimitName& limit : credential_limits) {
        const Item* const item = find_item(items, limit.maui);
        const auto value = limit_value(site, item);
        if (!value) continue;
        const std::int64_t most = value->in_slurm(limit);
        if (most < 0) {
            site.settle(item->id, Fate::no_effect, "it sets no limit");
            continue;
        }
        // Where it is for several classes, one that cannot have it decides its fate.
        std::optional<ImportedSetting> failed;
        for (const Section* const place : places_of(site, pair)) {
            if (write_association_limit(site, pair, *place, limit, *item, most)) continue;
            failed = site.setting(item->id);
        }
        if (failed) site.settle(item->id, failed->fate, failed->note);
        list_soft_limit(site, *item, *value);
    }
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
    // The more particular a pair is, the later it comes, to replace the others.
    for (const int wide : {2, 1, 0}) {
        for (const auto& [pair, items] : site.pairs) {
            const int each = int{pair.user == default_name} + int{pair.other == default_name};
            if (each == wide) write_pair_limits(site, pair, items);
        }
    }
}

}  // namespace fairway::maui
