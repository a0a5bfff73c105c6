// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/import/site.hpp"

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"
#include "policies/maui/rank/rules.hpp"

namespace fairway::maui {

const Item* find_item(const Items& items, std::string_view name) {
    const auto found = items.find(name);
    return found == items.end() ? nullptr : &found->second;
}

std::string slurm_name(Kind kind, const std::string& spelt) {
    if (spelt == default_name) return spelt;
    // PartitionName=default, in any letter case, only sets defaults for later lines.
    if (kind == Kind::job_class && equal_ignoring_case(spelt, default_name)) {
        return spelt + "_class";
    }
    return canonical_name(kind, spelt);
}

const Section* MauiSite::find(Kind kind, const std::string& name) const {
    const auto found = positions_[kind].find(name);
    return found == positions_[kind].end() ? nullptr : &sections[kind][found->second];
}

Section* MauiSite::section(Kind kind, const std::string& spelt, std::size_t id) {
    if (!is_slurm_name(spelt)) {
        settle(id, Fate::not_mappable,
               excerpt(spelt) + " is no name for Slurm; keep to letters, digits and _ . @ -");
        return nullptr;
    }
    const std::string name = slurm_name(kind, spelt);
    const auto [position, is_new] = positions_[kind].try_emplace(name, sections[kind].size());
    if (is_new) {
        const std::size_t most = kind == Kind::qos ? most_qos - 1 : most_classes;
        if ((kind == Kind::qos || kind == Kind::job_class) && position->second == most) {
            throw InputError(setting(id).file, setting(id).line,
                             fmt::format("more than the limit of {} {} names; remove some", most,
                                         kinds[kind].key));
        }
        sections[kind].push_back({.scope = kind, .spelt = spelt, .name = name, .id = id});
        if (kind == Kind::job_class && name != spelt) {
            warn("class-renamed", id,
                 fmt::format("No Slurm partition can be called {}, so this class becomes {}. Give "
                             "it Default=YES, and jobs need not name it.",
                             spelt, name));
        }
    }
    Section& found = sections[kind][position->second];
    if (found.spelt == spelt) return &found;
    settle(
        id, Fate::not_mappable,
        fmt::format("{} and {} would both be {} in Slurm; rename one", found.spelt, spelt, name));
    return nullptr;
}

std::string MauiSite::slurm_qos(const std::string& name) const {
    if (name != default_name) return name;
    return find(Kind::qos, "normal") == nullptr ? "normal" : "maui_default";
}

void MauiSite::list_part(Id id, std::string value, Fate fate, std::string note) {
    const ImportedSetting& whole = setting(id);
    list({whole.file, whole.line, whole.name, std::move(value), fate, std::move(note)});
}

std::optional<Leading<std::int64_t>> MauiSite::integer(const Item* item) {
    if (item == nullptr) return std::nullopt;
    const auto number = leading_integer(item->value);
    if (!number) settle(item->id, Fate::no_effect, "it is not a whole number of up to 18 digits");
    return number;
}

std::optional<Seconds> MauiSite::time(const Item* item) {
    if (item == nullptr) return std::nullopt;
    const auto span = time_span(item->value);
    if (!span) settle(item->id, Fate::no_effect, "it is not a time: seconds, or [DD:]HH:MM:SS");
    return span;
}

}  // namespace fairway::maui
