// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fairway::charges {

/// What the records do not tell of a run's price or payer.
enum class Assumption : std::uint8_t {
    weights_changed,
    partition_unknown,
    factor_unknown,
    qos_unknown,
    recounted,
    association_gone,
    automatic_refund,
};
inline constexpr std::size_t assumption_count = 7;

class Assumptions {
public:
    void add(Assumption one) { bits_.set(static_cast<std::size_t>(one)); }
    [[nodiscard]] bool has(Assumption one) const { return bits_[static_cast<std::size_t>(one)]; }
    [[nodiscard]] bool empty() const { return bits_.none(); }
    /// Such as "weights_changed", for JSON.
    [[nodiscard]] std::vector<std::string_view> names() const;

private:
    std::bitset<assumption_count> bits_;
};

/// Sums up what was assumed of many runs.
class AssumptionTally {
public:
    /// `label` is the run's job.
    void add(const Assumptions& assumed, std::string_view label);
    /// One for each kind, with the first few jobs.
    [[nodiscard]] std::vector<std::string> sentences() const;

private:
    struct Kind {
        std::size_t runs = 0;
        std::vector<std::string> first_jobs;
    };
    std::array<Kind, assumption_count> kinds_;
};

}  // namespace fairway::charges
