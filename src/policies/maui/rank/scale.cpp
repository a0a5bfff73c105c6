// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/scale.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/factors.hpp"

namespace fairway::maui {
namespace {

constexpr double band_width = 1e9;
/// The plain range, in priorities; it starts at 1 unless negatives are enabled.
constexpr double plain_bottom = 1e9;
constexpr double plain_top = 3e9;

/// `distance` within 0 to `room` - 1: as it is over the first half, which is where waiting moves
/// a job between cycles, and by its logarithm after that.
double squeezed(double distance, double room) {
    constexpr double widest_logarithm = 140;
    const double half = std::floor((room - 1) / 2);
    if (distance <= half) return distance;
    return half + std::floor(half * std::min(1.0, std::log1p(distance - half) / widest_logarithm));
}

/// From 0 to `band_width` - 2. The marks are evenly spaced over that.
double place_in_band(double standing, std::span<const double> marks) {
    const double room = std::floor((band_width - 1) / static_cast<double>(marks.size() + 1));
    const auto next = std::upper_bound(marks.begin(), marks.end(), standing);
    if (next == marks.begin()) return room - 1 - squeezed(*next - standing, room);
    return static_cast<double>(next - marks.begin()) * room + squeezed(standing - next[-1], room);
}

}  // namespace

bool Scale::is_plain(double standing) const {
    const double shifted = standing + offset();
    return shifted <= plain_top && (!negatives_ || shifted >= plain_bottom);
}

void Scale::make_room(std::vector<double> standings) {
    std::sort(standings.begin(), standings.end());
    standings.erase(std::unique(standings.begin(), standings.end()), standings.end());
    const auto first_above = std::upper_bound(standings.begin(), standings.end(), 0.0);
    below_.assign(standings.begin(), first_above);
    above_.assign(first_above, standings.end());
}

std::uint32_t Scale::priority(double standing) const {
    if (is_plain(standing)) return as_priority(standing + offset());
    const bool high = standing > 0;
    const double edge = (high ? plain_top : plain_bottom) - offset();
    const std::span<const double> marks = high ? above_ : below_;
    return as_priority((high ? plain_top : 0) + 1 +
                       place_in_band(standing, marks.empty() ? std::span{&edge, 1} : marks));
}

std::optional<double> Scale::standing(std::uint32_t priority) const {
    const double standing = priority - offset();
    if (priority < lowest_priority || !is_plain(standing)) return std::nullopt;
    return standing;
}

}  // namespace fairway::maui
