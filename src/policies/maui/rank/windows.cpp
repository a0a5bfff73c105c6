// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/windows.hpp"

#include <algorithm>
#include <cmath>

namespace fairway::maui {

Time Windows::start_of(Time moment) const {
    return moment - moment.time_since_epoch() % rules_.interval;
}

Index Windows::slot(Kind kind, const std::string& name) {
    const auto [found, is_new] = slots_[kind].try_emplace(name, slot_count_);
    if (is_new) ++slot_count_;
    return found->second;
}

template <typename Visit>
void Windows::visit_windows(Time from, Time until, unsigned count, Visit visit) {
    from = std::max(from, no_time);
    if (until <= from) return;
    present_ = std::max(present_, until);
    for (; until > from && count > 0; --count) {
        const Time start = start_of(until - Seconds{1});
        Window& window = windows_[start];
        window.until = std::max(window.until, until);
        window.usage.resize(slot_count_);
        visit(window.usage, in_seconds(until - std::max(from, start)));
        until = start;
    }
    while (windows_.size() > 2 * rules_.depth + 2) {
        const auto last = std::prev(windows_.end());
        const bool future_is_farther = last->first - present_ > present_ - windows_.begin()->first;
        windows_.erase(future_is_farther ? last : windows_.begin());
    }
}

ByKind<Index> Windows::slots_of(const ByKind<std::string>& names) {
    ByKind<Index> slots{};
    for (const KindName& kind : kinds) {
        if (!names[kind.id].empty()) slots[kind.id] = slot(kind.id, names[kind.id]);
    }
    return slots;
}

void Windows::charge(const ByKind<std::string>& names, double rate, Time from, Time until) {
    const ByKind<Index> slots = slots_of(names);
    visit_windows(from, until, rules_.depth, [&](std::vector<Usage>& usage, double overlap) {
        usage[0] += rate * overlap;
        for (const Index charged : slots) {
            if (charged != 0) usage[charged] += rate * overlap;
        }
    });
}

void Windows::refund(const ByKind<std::string>& names, double rate, Time from, Time until) {
    const ByKind<Index> slots = slots_of(names);
    for (auto& [start, window] : windows_) {
        const Seconds overlap = std::min(until, start + rules_.interval) - std::max(from, start);
        if (overlap <= Seconds{0}) continue;
        const Usage amount = rate * in_seconds(overlap);
        // What rounding leaves would be all of an otherwise empty window, and so 100%.
        const auto take_from = [&](Usage& usage) {
            usage = usage - amount > 1e-9 * std::abs(amount) ? usage - amount : 0;
        };
        window.usage.resize(slot_count_);
        take_from(window.usage[0]);
        for (const Index charged : slots) {
            if (charged != 0) take_from(window.usage[charged]);
        }
    }
}

void Windows::add(const std::map<Time, UsageWindow>& windows) {
    for (const auto& [start, window] : windows) {
        std::vector<std::pair<Index, Usage>> amounts{{0, window.total}};
        for (const KindName& kind : kinds) {
            for (const auto& [name, usage] : window.usage[kind.id]) {
                amounts.emplace_back(slot(kind.id, name), usage);
            }
        }
        const double length = in_seconds(window.length);
        visit_windows(start, start + window.length, 2 * rules_.depth,
                      [&](std::vector<Usage>& usage, double overlap) {
                          for (const auto& [charged, amount] : amounts) {
                              usage[charged] += amount * (overlap / length);
                          }
                      });
    }
}

std::map<Time, UsageWindow> Windows::contents() const {
    std::map<Time, UsageWindow> result;
    for (const auto& [start, window] : windows_) {
        UsageWindow& copy = result[start];
        copy.length = window.until - start;
        copy.total = window.usage[0];
        for (const KindName& kind : kinds) {
            for (const auto& [name, position] : slots_[kind.id]) {
                if (position >= window.usage.size() || window.usage[position] == 0) continue;
                copy.usage[kind.id].emplace(name, window.usage[position]);
            }
        }
    }
    return result;
}

Windows::DecayedUsage Windows::sums(Time now) const {
    DecayedUsage result{slots_, std::vector<Usage>(slot_count_)};
    for (const auto& [start, window] : windows_) {
        // After a small step back of the clock, the next window is still the present one.
        const std::int64_t age = (start_of(now) - start) / rules_.interval;
        if (age < -1 || age >= rules_.depth) continue;
        const double weight = age > 0 ? std::pow(rules_.decay, static_cast<double>(age)) : 1;
        for (std::size_t position = 0; position < window.usage.size(); ++position) {
            result.sums[position] += weight * window.usage[position];
        }
    }
    return result;
}

}  // namespace fairway::maui
