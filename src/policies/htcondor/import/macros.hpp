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
using Arithmetic = std::function<std::optional<double>(std::string_view)>;

/// The statements of an HTCondor configuration, as the negotiator sees them. Each is a line of the
/// import's report, whose fate stays open until somebody settles it.
class Macros {
public:
    /// A position in `statements`.
    using Id = std::size_t;

    explicit Macros(Arithmetic arithmetic) : arithmetic_(std::move(arithmetic)) {}

    /// Lists a statement that assigns nothing.
    Id list(ImportedSetting statement);

    /// `NAME = value`. A mention of NAME in the value stands for what it was until now.
    Id assign(ImportedSetting statement);

    /// What HTCondor has built in.
    void preset(std::string_view name, std::string value);

    struct Value {
        /// Never empty.
        std::string text;
        Id statement = 0;
    };

    /// The expanded value of a setting; empty unless a statement gives it one. Throws `InputError`.
    [[nodiscard]] std::optional<Value> find(std::string_view name);

    /// Fills in the macros of `text`, which is part of statement `where`. Throws `InputError`.
    [[nodiscard]] std::string expand(std::string_view text, Id where);

    /// As `if defined NAME` asks.
    [[nodiscard]] bool defined(std::string_view name) const;

    /// Replaces any earlier verdict.
    void settle(Id statement, Fate fate, std::string note);
    void warn(std::string id, Id statement, std::string text);
    [[noreturn]] void fail(Id statement, std::string_view cause) const;

    [[nodiscard]] const ImportedSetting& operator[](Id id) const { return statements_[id]; }
    [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }

    /// The statements in force that have no fate yet, by name in lower case without `NEGOTIATOR.`.
    [[nodiscard]] std::vector<std::pair<std::string, Id>> unsettled() const;

    /// Moves the statements and warnings into `import`.
    void finish(Import& import) &&;

private:
    struct Macro {
        std::string value;
        /// Those that make up the value, the latest last; none for a preset.
        std::vector<Id> statements;
    };

    /// `name` is in lower case.
    [[nodiscard]] const Macro* in_force(const std::string& name) const;
    void extend(Macro& macro, const std::string& name, Id statement);
    void expand_into(std::string& result, std::string_view text, Id where, int depth);
    void substitute(std::string& result, std::string_view inside, Id where, int depth);
    std::string call(std::string_view function, std::string_view inside, Id where, int depth);
    void append(std::string& result, std::string_view text, Id where);

    Arithmetic arithmetic_;
    std::map<std::string, Macro, std::less<>> macros_;
    std::vector<ImportedSetting> statements_;
    /// By statement, the one whose value it went into.
    std::map<Id, Id> used_by_;
    /// So that no statement gets a kind of warning twice.
    std::set<std::pair<Id, std::string>> warned_;
    std::vector<ImportWarning> warnings_;
    std::size_t work_ = 0;
};

}  // namespace fairway::htcondor
