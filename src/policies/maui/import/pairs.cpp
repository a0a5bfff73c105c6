// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "policies/maui/import/steps.hpp"

// Limits on two credentials at once. CLASSCFG[long] MAXPROC[USER:ana] and USERCFG[ana]
// MAXPROC[CLASS:long] mean the same, and brackets with no name mean each credential of that kind.

namespace fairway::maui {
namespace {

struct PairSide {
    Kind kind = Kind::user;
    std::string spelt;

    [[nodiscard]] bool is_each() const { return spelt == default_name; }
};

std::optional<PairSide> in_brackets(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, Kind>, 6> words{{{"USER", Kind::user},
                                                                      {"GROUP", Kind::group},
                                                                      {"ACCT", Kind::account},
                                                                      {"ACCOUNT", Kind::account},
                                                                      {"QOS", Kind::qos},
                                                                      {"CLASS", Kind::job_class}}};
    name.remove_prefix(name.find('[') + 1);
    const auto parts = words_of(name.substr(0, name.find(']')), ":");
    for (const auto& [word, kind] : words) {
        if (parts.empty() || parts.front() != word) continue;
        return PairSide{kind, std::string{parts.size() > 1 ? parts[1] : default_name}};
    }
    return std::nullopt;
}

/// Empty if Slurm can limit the pair. `member` is the user, or else the account, if it has one.
std::string_view why_no_limit(const PairSide& member, const PairSide& place) {
    if (member.kind == Kind::group || place.kind == Kind::group) {
        return "Slurm has no limits on Unix groups; put the members in the group's account, and "
               "limit that";
    }
    if (member.kind == place.kind) return "a job has only one credential of a kind";
    if (member.kind != Kind::user && member.kind != Kind::account) {
        return "Slurm has no limit on one QOS in one partition; make a QOS that only it allows";
    }
    if (member.is_each() || (member.kind == Kind::user && place.kind != Kind::qos)) return "";
    return place.kind == Kind::qos
               ? "a Slurm QOS has one limit for all its users or accounts; give this one a QOS of "
                 "its own"
               : "only a user has an association in a partition; limit each account there, or "
                 "give this one a QOS of its own";
}

std::string_view why_not_this_limit(std::string_view limit, bool on_association) {
    constexpr std::array<std::string_view, 5> on_qos{"MAXJOB", "MAXPROC", "MAXNODE", "MAXMEM",
                                                     "MAXIJOB"};
    if (std::ranges::count(on_qos, limit) > 0) return "";
    if (limit != "MAXPS") return "Slurm has no such limit on a pair of credentials";
    return on_association ? ""
                          : "from Slurm 24.05, set MaxTRESRunMinsPerUser or PerAccount on the QOS";
}

}  // namespace

std::optional<PairPlace> place_pair_limit(MauiSite& site, Section& section, std::string_view name,
                                          std::size_t id) {
    const auto refuse = [&](Fate fate, std::string_view note) {
        site.settle(id, fate, std::string{note});
        return std::nullopt;
    };
    const auto other = in_brackets(name);
    if (!other) {
        return refuse(Fate::no_effect, "the brackets take USER, GROUP, ACCT, QOS or CLASS");
    }
    if (!section.scope) return refuse(Fate::not_mappable, "write it on that credential's own line");
    PairSide member{*section.scope, section.spelt};
    PairSide place = *other;
    if (place.kind < member.kind) std::swap(member, place);
    const std::string limit{name.substr(0, name.find('['))};
    const bool on_association =
        member.kind == Kind::user && (place.kind == Kind::account || !member.is_each());
    for (const auto cause :
         {why_no_limit(member, place), why_not_this_limit(limit, on_association)}) {
        if (!cause.empty()) return refuse(Fate::not_mappable, cause);
    }
    // QOSCFG[DEFAULT] is one QOS, unlike the DEFAULT of other credentials.
    if (other->kind == Kind::qos && name.find(':') == std::string_view::npos) {
        return refuse(Fate::not_mappable, "name each QOS, as in [QOS:high]");
    }

    Section* const holder = site.section(place.kind, place.spelt, id);
    const Section* const subject = site.section(member.kind, member.spelt, id);
    if (holder == nullptr || subject == nullptr) return std::nullopt;
    site.settle(id, Fate::no_effect, "the file names no class or account that it applies to");
    if (section.scope != Kind::job_class || name != "MAXJOB[USER]") {
        site.warn("pair-limit-now-holds", id,
                  "Some builds of Maui read a limit with these brackets and never enforce it as "
                  "written. Slurm will, so see that it is still wanted.");
    }
    if (on_association) {
        return PairPlace{&site.pairs[{subject->name, place.kind, holder->name}], limit};
    }
    return PairPlace{&holder->items, limit + (member.kind == Kind::user ? "PERUSER" : "PERACCT")};
}

std::vector<const Section*> places_of(const MauiSite& site, const UserPair& pair) {
    if (pair.other != default_name) return {site.find(pair.kind, pair.other)};
    std::vector<const Section*> all;
    for (const Section& section : site.sections[pair.kind]) {
        if (!section.is_default()) all.push_back(&section);
    }
    return all;
}

}  // namespace fairway::maui
