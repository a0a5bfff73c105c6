// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/private_data.hpp"
#include "model/snapshot.hpp"

namespace fairway::metrics {

using Labels = std::vector<std::pair<std::string_view, std::string>>;

struct Sample {
    /// A position in `Gauges::label_sets`.
    std::size_t labels = 0;
    /// May be infinite.
    double value = 0;
};

struct Gauge {
    /// Without "fairway_".
    std::string_view name;
    std::string_view help;
    std::vector<Sample> samples;
};

/// Series share their labels, since an association has a dozen.
struct Gauges {
    /// In the order of their first samples.
    std::vector<Gauge> all;
    std::vector<Labels> label_sets;

    /// Makes `labels` those of the samples that are added next.
    void select(Labels labels) { label_sets.push_back(std::move(labels)); }

    /// NaN stands for a figure that is not known, and adds nothing.
    void add(std::string_view name, double value, std::string_view help);
};

/// The labels of an association.
[[nodiscard]] Labels labels_of(const AssociationName& name);

/// Without `users`, no series names a user, and jobs are counted by account. No series tells what
/// is `hidden`.
[[nodiscard]] Gauges gather(const Snapshot& snapshot, bool users, const PrivateData& hidden);

}  // namespace fairway::metrics
