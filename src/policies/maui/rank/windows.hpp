// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/levels.hpp"
#include "policies/maui/rank/rules.hpp"

namespace fairway::maui {

/// Usage by credential, in windows that begin at multiples of the interval since 1970.
///
/// Windows are dropped by count and not by age, those farthest from the present first, and twice
/// the depth are kept. So a clock that jumps and is put right again loses no history.
class Windows {
public:
    explicit Windows(const WindowRules& rules) : rules_(rules) {}

    /// Charges each of `names` and the total `rate` a second. An empty name is left out.
    void charge(const ByKind<std::string>& names, double rate, Time from, Time until);

    /// Takes such a charge off the windows that are still kept, down to zero at most. A negative
    /// `rate` puts it back.
    void refund(const ByKind<std::string>& names, double rate, Time from, Time until);

    /// Adds windows of any length, spreading each evenly over those here that it overlaps.
    void add(const std::map<Time, UsageWindow>& windows);

    /// All windows, each as long as the part of it that was charged.
    [[nodiscard]] std::map<Time, UsageWindow> contents() const;

    /// Says what time it is, which decides the windows to drop.
    void set_present(Time now) { present_ = now; }

    using Slots = ByKind<std::unordered_map<std::string, Index>>;

    /// The decayed sums, by slot, over the windows that count at one moment.
    struct DecayedUsage {
        const Slots& slots;
        std::vector<Usage> sums;

        [[nodiscard]] Usage total() const { return sums[0]; }
        [[nodiscard]] Usage of(Kind kind, const std::string& name) const {
            const auto found = slots[kind].find(name);
            return found == slots[kind].end() ? 0 : sums[found->second];
        }
    };

    /// Valid until this object changes.
    [[nodiscard]] DecayedUsage sums(Time now) const;

private:
    struct Window {
        /// The end of the latest usage in it.
        Time until;
        /// By slot; those past the end have none.
        std::vector<Usage> usage;
    };

    [[nodiscard]] Time start_of(Time moment) const;
    Index slot(Kind kind, const std::string& name);
    /// 0 for an empty name.
    ByKind<Index> slots_of(const ByKind<std::string>& names);

    /// Calls `visit(usage, overlap)` for each of the last `count` windows of a stretch.
    template <typename Visit>
    void visit_windows(Time from, Time until, unsigned count, Visit visit);

    WindowRules rules_;
    std::map<Time, Window> windows_;
    /// Slot 0 is the total's.
    Slots slots_;
    Index slot_count_ = 1;
    Time present_ = no_time;
};

/// Each credential's part of what counts at one moment: charged usage and imported history.
struct UsedShares {
    Windows::DecayedUsage charged;
    Windows::DecayedUsage history;

    [[nodiscard]] Usage total() const { return charged.total() + history.total(); }

    /// `name` is a `canonical_name`.
    [[nodiscard]] double percent(Kind kind, const std::string& name) const {
        return fraction(charged.of(kind, name) + history.of(kind, name), total()) * 100;
    }
};

/// Versioned text that keeps every figure exactly; empty if there are no windows.
[[nodiscard]] std::string save_windows(const std::map<Time, UsageWindow>& windows);

/// The reverse. Throws `InputError` for text that is cut short, damaged or of another version.
[[nodiscard]] std::map<Time, UsageWindow> parse_saved_windows(std::string_view saved);

}  // namespace fairway::maui
