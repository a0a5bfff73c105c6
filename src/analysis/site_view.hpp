// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/origins.hpp"
#include "model/snapshot.hpp"

namespace fairway {

/// A site's policy, as far as its files or its controller show it.
struct SiteView {
    Snapshot snapshot;
    Origins origins;
    /// Stands for whatever has no line of its own.
    Origin source;
    /// False for part of a slurm.conf, or a filtered report: a setting that it lacks may be
    /// elsewhere.
    bool whole_config = true;
    /// Whether the associations' limits are known. sshare's output has only the tree.
    bool has_limits = false;
    /// Whether the QOS are known by more than their names, as they are not from an older dump.
    bool has_qos = false;
    /// Whether NodeName lines were read, which also show the GPUs that Slurm does not track.
    bool has_node_lines = false;

    /// False only if the site is known to have no slurmdbd.
    [[nodiscard]] bool has_database() const;

    /// Whether PriorityType is priority/basic, which orders jobs by submission alone.
    [[nodiscard]] bool runs_basic() const { return snapshot.plugin == "priority/basic"; }

    /// The weights that count: age and fair share do not without slurmdbd.
    [[nodiscard]] Weights weights() const;

    /// The number of ranks under Fair Tree; 0 if it is not known.
    [[nodiscard]] std::uint32_t users() const;
};

/// The most points that one factor can give.
struct FactorRange {
    /// Lower case, such as "fair share" or "tres gres/gpu".
    std::string name;
    /// The setting that holds its weight.
    std::string_view key;
    double weight = 0;
    /// The weight, unless a NO_NORMAL flag multiplies it by a raw priority or count.
    double points = 0;
};

/// Of the factors that have a weight.
[[nodiscard]] std::vector<FactorRange> factor_ranges(const SiteView& site);

/// The points of all ranges, added up.
[[nodiscard]] double total_points(const std::vector<FactorRange>& ranges);

/// `number` for a sentence: whole and with commas from 100 up, else to three digits.
[[nodiscard]] std::string in_figures(double number);

}  // namespace fairway
