// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "formats/slurm_conf/site.hpp"

// The parts of `describe_site`.

namespace fairway {

/// Walks the NodeName or the PartitionName lines, keeping what their DEFAULT lines have set.
class SiteLines {
public:
    explicit SiteLines(std::vector<InputError>& errors) : errors_(&errors) {}

    /// Makes `line` the current one; it must outlive this. False for a DEFAULT line.
    [[nodiscard]] bool enter(const SiteLine& line);

    /// The current line's setting of a lower-case key, else the default's, else null.
    [[nodiscard]] const Written* find(const std::string& key) const;

    /// The default's setting if the current line has none, else null.
    [[nodiscard]] const Written* inherited(const std::string& key) const {
        return current_.contains(key) ? nullptr : find(key);
    }

    /// Calls `use` with the value of `key` if it has one, and records what that throws as an error.
    template <typename Use>
    void read(const std::string& key, Use use) {
        const Written* const setting = find(key);
        if (setting == nullptr || setting->value.empty()) return;
        try {
            use(std::string_view{setting->value});
        } catch (const std::invalid_argument& failure) {
            refuse(*setting, failure.what());
        }
    }

    /// `slurm_number` of the value of `key`.
    [[nodiscard]] std::uint64_t number(const std::string& key, std::uint64_t otherwise,
                                       std::uint64_t largest);

private:
    void refuse(const Written& setting, const std::string& cause);

    std::vector<InputError>* errors_;
    std::map<std::string, const Written*> defaults_;
    std::map<std::string, const Written*> current_;
};

/// What the nodes of the current line have in common. `tres` gains their GRES.
[[nodiscard]] Node node_of_line(SiteLines& lines, std::vector<std::string>& tres);

/// Without its `tres`. `cluster` gains the QOS and the TRES that the current line names.
[[nodiscard]] Partition partition_of_line(const std::string& name, SiteLines& lines,
                                          Cluster& cluster);

/// Fills the nodes.
void read_nodes(const SlurmConf& conf, Site& site);

/// Fills the partitions, once the nodes are there.
void read_partitions(const SlurmConf& conf, Site& site);

}  // namespace fairway
