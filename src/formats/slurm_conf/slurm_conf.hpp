// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_error.hpp"
#include "base/text_file.hpp"
#include "model/origins.hpp"

// slurm.conf as written. site.hpp gives it meaning.

namespace fairway {

/// For a slurm.conf and all that it includes, together.
inline constexpr std::size_t slurm_conf_size_limit = 16 * mebibyte;
inline constexpr std::size_t deepest_include = 16;
inline constexpr std::size_t most_includes = 10000;

/// A NodeName, NodeSet or PartitionName line; that key comes first.
using SiteLine = std::vector<Written>;

struct SlurmConf {
    std::string file;
    /// Whether it is the output of `scontrol show config`, which has no nodes or partitions.
    bool is_report = false;
    /// Whether a setting that it lacks has Slurm's default. A file is whole if it names its cluster
    /// or controller and nothing shows a gap in it; a report, if it runs to its end.
    bool is_whole = false;
    /// The cluster-wide settings in the order read, repeats included. "(null)" is empty.
    std::vector<Written> settings;
    std::vector<SiteLine> nodes;
    std::vector<SiteLine> node_sets;
    std::vector<SiteLine> partitions;
    /// The settings that end at their `=`.
    std::vector<Written> valueless;
    /// A sentence for each included file that was found at another path than it was given.
    std::vector<std::string> moved;
    /// The Include lines that were skipped.
    std::vector<InputError> missing;
};

/// What to do about an included file that cannot be read.
enum class MissingInclude : std::uint8_t { refuse, skip };

/// Gives the clean text of an included file, or throws `InputError`.
using IncludeReader = std::function<std::string(const std::string& path)>;

/// Reads regular files only, so that a stray pipe or device cannot hang the program.
[[nodiscard]] std::string read_included_file(const std::string& path);

/// Reads clean text. A relative Include starts from the folder of `file`, where a file that is not
/// at its path is looked for too. Throws `InputError`.
[[nodiscard]] SlurmConf parse_slurm_conf(std::string_view text, const std::string& file,
                                         const IncludeReader& include = read_included_file,
                                         MissingInclude missing = MissingInclude::refuse);

/// The same for the file at `path`, or standard input for "-".
[[nodiscard]] SlurmConf read_slurm_conf(const std::string& path);

/// Whether some line begins with a key or an Include that only a slurm.conf would have.
[[nodiscard]] bool looks_like_slurm_conf(std::string_view text);

/// Makes `key=value` the only cluster-wide setting of `key`. Messages say that it came from
/// `source`, such as "--vary".
void override_setting(SlurmConf& conf, std::string_view key, std::string value, std::string source);

}  // namespace fairway
