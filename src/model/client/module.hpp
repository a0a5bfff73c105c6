// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdarg>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/client/share_listing.hpp"
#include "model/snapshot.hpp"

// The entry points of the module that talks to Slurm (src/slurm/client). The program looks them
// up by name, in sources/module.cpp. They have C names but are C++ functions, built together
// with the program: they take its types, and throw `std::runtime_error` with a message for the
// user.

#define FAIRWAY_CLIENT_ENTRY extern "C" [[gnu::visibility("default")]]

struct option;

namespace fairway {

struct Connection {
    /// `-M`: names separated by commas, or "all". Unset for the cluster of slurm.conf.
    std::optional<std::string> clusters;
    /// How much more Slurm's library logs: the count of `-v`.
    int verbosity = 0;
};

/// The controller gave no answer, or refused the request.
class ControllerError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// `--json` or `--yaml`, for the Slurm releases that write these themselves.
struct Serialisation {
    bool yaml = false;
    /// Slurm's data_parser, such as "v0.0.42"; unset for the newest.
    std::optional<std::string> parser;
    /// The command line, which Slurm puts in the output.
    std::vector<std::string> command;
};

/// Reads slurm.conf, and appends the names of the clusters that `-M` chose. Call it once, before
/// any request. If slurm.conf is unusable, Slurm ends the process.
FAIRWAY_CLIENT_ENTRY void fairway_connect(const Connection& connection,
                                          std::vector<std::string>& clusters);

/// Sends further requests to one of those clusters.
FAIRWAY_CLIENT_ENTRY void fairway_select_cluster(const std::string& name);

FAIRWAY_CLIENT_ENTRY void fairway_list_shares(const ShareQuery& query, ShareSink& sink);

/// What to ask the controller for beside settings and accounts. Each part makes it work.
struct Wanted {
    bool jobs = false;
    /// Nodes, reservations and licences.
    bool resources = false;
};

struct LiveNode {
    /// Without its GRES and partitions. Unless resources were wanted, it has only what
    /// `Cluster::capacity` needs. It has no name if the controller hides it.
    Node node;
    /// As in "gpu:a100:4(S:0-1)".
    std::string gres;
    std::string gres_used;
};

/// Positions in `LiveReading::nodes`, both included.
struct NodeRange {
    Index first = 0;
    Index last = 0;
};

/// What a `Partition` has no place for, or has only once it is parsed.
struct LivePartition {
    std::string billing_weights;
    /// In rising order.
    std::vector<NodeRange> nodes;
    std::uint32_t total_nodes = 0;
    std::uint32_t total_cpus = 0;
};

/// The controller's replies as they are. Whatever takes a parser or one of Slurm's rules is left to
/// sources/live.hpp, so that another way to ask the controller has only this to fill.
struct LiveReading {
    Snapshot snapshot;
    /// These two are unset if PrivateData hides them.
    std::optional<std::vector<LiveNode>> nodes;
    /// Indexed like `Cluster::partitions`, to which a job may have added names.
    std::optional<std::vector<LivePartition>> partitions;
    /// The local slurm.conf; empty if it describes another cluster.
    std::string slurm_conf;
    /// Whether the controller shows that Fairway is its priority plugin, under whatever name.
    /// Unset for Slurm's commands, which do not print that.
    std::optional<bool> shows_fairway;
    /// PreemptMode has WITHIN, which its text does not show beside GANG.
    bool preempts_within = false;
};

FAIRWAY_CLIENT_ENTRY void fairway_read_cluster(Wanted wanted, LiveReading& reading);

/// Whether this release allows spaces around the names of `-A` and `-o`.
FAIRWAY_CLIENT_ENTRY bool fairway_trims_names();

/// Whether this release has `fairway_serialise_shares`.
FAIRWAY_CLIENT_ENTRY bool fairway_can_serialise();

/// Has Slurm write the listing to standard output. Returns its error number, or 0.
FAIRWAY_CLIENT_ENTRY int fairway_serialise_shares(const ShareQuery& query,
                                                  const Serialisation& serialisation);

/// Prints what `-V` prints in Slurm's commands.
FAIRWAY_CLIENT_ENTRY void fairway_print_slurm_version(bool verbose);

/// Prints the options that complete `word`; false if this release has no `--autocomplete`.
FAIRWAY_CLIENT_ENTRY bool fairway_complete_option(option* options, const char* word);

/// Slurm's `error()`.
FAIRWAY_CLIENT_ENTRY void fairway_log_error(const char* format, std::va_list arguments);

}  // namespace fairway
