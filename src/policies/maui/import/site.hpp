// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "policies/maui/import/values.hpp"
#include "policies/maui/import/vocabulary.hpp"
#include "report/import/import.hpp"

namespace fairway::maui {

inline constexpr std::size_t most_classes = 1000;

/// A parameter or attribute that Maui obeys.
using Item = Given<std::string>;

/// By Maui's name; the last of each.
using Items = std::map<std::string, Item, std::less<>>;

[[nodiscard]] const Item* find_item(const Items& items, std::string_view name);

/// All that is said of one credential, or of the system.
struct Section {
    Scope scope;
    /// As Maui spells it.
    std::string spelt;
    /// As Slurm and fairway.conf do; DEFAULT stays as it is.
    std::string name;
    /// The first setting that names it.
    std::size_t id = 0;
    Items items;
    /// What its QLIST and QDEF allow, and what the latter names, as `name`s of sections.
    QosList allowed;
    std::string default_qos;

    [[nodiscard]] bool is_default() const { return name == default_name; }
};

/// What names an association: a user's, in a class or in an account. The names are those of
/// sections, and DEFAULT stands for each.
struct UserPair {
    std::string user;
    Kind kind = Kind::job_class;
    std::string other;

    friend auto operator<=>(const UserPair&, const UserPair&) = default;
};

/// What a maui.cfg sets, and the import that is being made of it.
class MauiSite : public Import {
public:
    Items parameters;
    Section system;
    /// In the order of first mention. Only `section` adds to them.
    ByKind<std::deque<Section>> sections;
    /// Limits such as MAXPROC[USER:ana] on a class, without their brackets.
    std::map<UserPair, Items> pairs;

    [[nodiscard]] const Section* find(Kind kind, const std::string& name) const;

    /// The section for `spelt`, which setting `id` names; made if need be. Null, and the setting
    /// is settled, if Slurm cannot have that name. Throws `InputError` past a limit.
    Section* section(Kind kind, const std::string& spelt, std::size_t id);

    /// The Slurm QOS that stands for the section of this name.
    [[nodiscard]] std::string slurm_qos(const std::string& name) const;

    [[nodiscard]] const Item* parameter(std::string_view name) const {
        return find_item(parameters, name);
    }

    /// Lists one part of setting `id` by itself.
    void list_part(Id id, std::string value, Fate fate, std::string note);

    /// Empty for null, and for an item that is not of that form, which they settle.
    std::optional<Leading<std::int64_t>> integer(const Item* item);
    std::optional<Seconds> time(const Item* item);

private:
    ByKind<std::map<std::string, std::size_t>> positions_;
};

/// The name of a credential in Slurm and in fairway.conf.
[[nodiscard]] std::string slurm_name(Kind kind, const std::string& spelt);

}  // namespace fairway::maui
