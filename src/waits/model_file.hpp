// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/snapshot.hpp"
#include "waits/model.hpp"

namespace fairway::waits {

/// A model whose history ends longer than this before a snapshot is stale.
inline constexpr Seconds model_lifetime = std::chrono::days{14};

[[nodiscard]] std::string model_text(const Model& model);

/// Throws `InputError` if it is damaged, or of another version.
[[nodiscard]] Model parse_model(std::string_view text, const std::string& file);

/// fairway-waits.json, beside the slurm.conf of SLURM_CONF or else of the snapshot. Empty if
/// neither names one.
[[nodiscard]] std::string default_model_path(const Snapshot& snapshot);

struct LoadedModel {
    /// Unset if there is none that may be used.
    std::optional<Model> model;
    /// Why not, as a sentence that names the file and the cure.
    std::string trouble;
    /// There is no such file, as at a site that does not learn.
    bool missing = false;
};

/// A model that is missing, damaged, stale, of another version or cluster, or learned from too few
/// jobs is only named. It does not throw for those, and never waits on a pipe.
[[nodiscard]] LoadedModel load_model(const std::string& path, const Snapshot& snapshot);

}  // namespace fairway::waits
