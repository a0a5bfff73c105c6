// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/client/module.hpp"

namespace fairway {

/// sshare cannot be used, though the controller answers.
class NoShareListing : public ControllerError {
public:
    using ControllerError::ControllerError;
};

/// A way to ask the live cluster. A failure throws `ControllerError` or `std::runtime_error`, with
/// a message for the user.
class Controller {
public:
    virtual ~Controller() = default;

    /// Returns the clusters that `-M` chose, if it was given; requests go to the first. Call it
    /// once, before any request.
    std::vector<std::string> connect(const Connection& connection);

    /// Sends further requests to another of those clusters.
    virtual void select_cluster(const std::string& name) = 0;

    [[nodiscard]] virtual Snapshot snapshot(Wanted wanted) = 0;

    /// May throw `NoShareListing`.
    virtual void list_shares(const ShareQuery& query, ShareSink& sink) = 0;

    /// Has Slurm write the listing to standard output, and returns its error number or 0. Unset if
    /// this release cannot.
    [[nodiscard]] virtual std::optional<int> serialise_shares(const ShareQuery& query,
                                                              const Serialisation& how) = 0;

    /// Whether this release allows spaces around the names of sshare's `-A` and `-o`.
    [[nodiscard]] virtual bool trims_names() = 0;

    /// Prints what `-V` prints in Slurm's commands.
    virtual void print_slurm_version(bool verbose) = 0;

    /// Prints the options that complete `word`; false if this release has no `--autocomplete`.
    [[nodiscard]] virtual bool complete_option(option* options, const char* word) = 0;

    /// "module", or "commands" with the reason.
    [[nodiscard]] virtual std::string description() const = 0;

protected:
    /// Throws if SLURM_CONF names no file, for which Slurm would wait a minute.
    static void check_slurm_conf();

private:
    /// `connect`, without its checks. Those that cannot be reached are left out.
    virtual std::vector<std::string> find_clusters(const Connection& connection) = 0;
};

/// The client module if it fits this host's Slurm, else Slurm's commands. The variable
/// FAIRWAY_SOURCE chooses one outright.
[[nodiscard]] Controller& live_controller();

/// Throws `std::runtime_error` with the reason if the module cannot be used.
[[nodiscard]] std::unique_ptr<Controller> module_controller();

/// `reason` says why the module is not used.
[[nodiscard]] std::unique_ptr<Controller> command_controller(std::string reason);

}  // namespace fairway
