// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/import/import.hpp"

namespace fairway::htcondor {

/// Of macros inside one another.
inline constexpr int macro_depth_limit = 64;
/// Of one value, and of all values together, once macros are filled in.
inline constexpr std::size_t macro_size_limit = std::size_t{4} << 20;
inline constexpr std::size_t expansion_limit = std::size_t{256} << 20;

/// Works out ClassAd arithmetic; empty if the result is no number.
[[nodiscard]] std::optional<double> classad_number(std::string_view text);

/// The statements of an HTCondor configuration, as the negotiator sees them. Each is a line of the
/// import's report, whose fate stays open until somebody settles it.
class Macros : public ImportReport {
public:
    /// `NAME = value`. A mention of NAME in the value stands for what it was until now.
    Id assign(ImportedSetting statement);

    /// What HTCondor has built in.
    void preset(std::string_view name, std::string value);

    /// Makes `NAME.X` count as `NEGOTIATOR.X`, for a negotiator with that local name in lower case.
    void adopt_local_name(const std::string& name);

    /// The value as it is written; empty if it is not set.
    [[nodiscard]] std::string_view written(std::string_view name) const;

    /// A macro that statement `id` needed and that has no value here; empty if there is none.
    [[nodiscard]] std::string_view lacking(Id id) const;

    /// The expanded value of a setting, unless it is empty or not set. Throws `InputError`.
    [[nodiscard]] std::optional<Given<std::string>> find(std::string_view name);

    /// Fills in the macros of `text`, which is part of statement `where`. Throws `InputError`.
    [[nodiscard]] std::string expand(std::string_view text, Id where);

    /// As `if defined NAME` asks.
    [[nodiscard]] bool defined(std::string_view name) const;

    /// No statement gets one kind of warning twice.
    void warn(std::string id, Id statement, std::string text);
    [[noreturn]] void fail(Id statement, std::string_view cause) const;
    /// Fails if the statement is `lacking` a macro.
    void refuse_lacking(Id statement) const;

    /// The statements in force that have no fate yet, by name in lower case without `NEGOTIATOR.`.
    [[nodiscard]] std::vector<std::pair<std::string, Id>> unsettled() const;

    /// Settles the statements that only served others.
    [[nodiscard]] ImportReport finish() &&;

private:
    struct Macro {
        std::string value;
        /// Those that make up the value, the latest last; none for a preset.
        std::vector<Id> statements;
    };

    /// `name` is in lower case, for these two.
    [[nodiscard]] std::string without_prefix(const std::string& name) const;
    [[nodiscard]] const Macro* in_force(const std::string& name) const;
    void define(const std::string& name, Id id);
    void extend(Macro& macro, const std::string& name, Id statement);
    void expand_into(std::string& result, std::string_view text, Id where, int depth);
    void substitute(std::string& result, std::string_view inside, Id where, int depth);
    std::string call(std::string_view function, std::string_view inside, Id where, int depth);
    void append(std::string& result, std::string_view text, Id where);

    std::map<std::string, Macro, std::less<>> macros_;
    /// By statement, the one whose value it went into.
    std::map<Id, Id> used_by_;
    std::map<Id, std::string> lacking_;
    /// Such as "main."; empty unless the negotiator has a local name.
    std::string local_prefix_;
    std::set<std::pair<Id, std::string>> warned_;
    std::size_t work_ = 0;
};

/// Gives `macros` HTCondor's constants, and the defaults that a policy may build on.
void preset_built_in(Macros& macros);

/// Whether HTCondor defines this macro from the host that it runs on, or from where it is
/// installed.
[[nodiscard]] bool comes_from_host(std::string_view name);

}  // namespace fairway::htcondor
