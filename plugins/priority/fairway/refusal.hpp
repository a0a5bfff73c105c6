// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

namespace fairway::plugin {

/// If this file stands in under stock's name, logs that slurmctld goes on without it. Slurm itself
/// tries the next folder of PluginDir without a word.
void log_fall_back_to_stock() noexcept;

}  // namespace fairway::plugin
