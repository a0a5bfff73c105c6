// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cmath>

#include "report/private_data.hpp"

namespace fairway {

using GaugeLabels = std::vector<std::pair<std::string_view, std::string>>;

struct GaugeSample {
    /// A position in `Gauges::label_sets`.
    std::size_t labels = 0;
    /// May be infinite.
    double value = 0;
};

struct Gauge {
    /// Without "fairway_".
    std::string_view name;
    std::string_view help;
    std::vector<GaugeSample> samples;
};

/// Series share their labels, since an association has a dozen.
struct Gauges {
    /// No series may tell this.
    PrivateData hidden;
    /// Whether a series may name a user.
    bool names_users = true;

    /// In the order of their first samples.
    std::vector<Gauge> all;
    std::vector<GaugeLabels> label_sets;

    /// Makes `labels` those of the samples that are added next.
    void select(GaugeLabels labels) { label_sets.push_back(std::move(labels)); }

    /// NaN stands for a figure that is not known, and adds nothing.
    void add(std::string_view name, double value, std::string_view help) {
        if (std::isnan(value)) return;
        auto gauge = std::ranges::find(all, name, &Gauge::name);
        if (gauge == all.end()) gauge = all.insert(gauge, Gauge{name, help, {}});
        gauge->samples.push_back({label_sets.size() - 1, value});
    }
};

/// The labels of an association.
[[nodiscard]] inline GaugeLabels labels_of(const AssociationName& name) {
    return {{"account", name.account}, {"user", name.user}, {"partition", name.partition}};
}

}  // namespace fairway
