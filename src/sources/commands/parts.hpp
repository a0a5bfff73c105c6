// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "model/client/assembly.hpp"
#include "model/client/module.hpp"
#include "sources/commands/calls.hpp"

// The parts of a `LiveReading`. Each class starts its commands when it is made, for the cluster of
// `-M` or else "". They are read in this order, after the settings, and throw `CommandError`.

namespace fairway::commands {

/// `scontrol show config`.
void read_settings(const std::string& cluster, LiveReading& reading);

/// TRES, QOS and associations. The controller has their usage and most limits, and only slurmdbd
/// tells the rest.
class AccountingCalls {
public:
    AccountingCalls(const std::string& cluster, const Snapshot& snapshot);
    void read(Snapshot& snapshot, bool may_be_refused) const;

private:
    Call controller_;
    Call qos_;
    Call access_;
};

/// Whether the accounting database makes this user an operator or an administrator.
[[nodiscard]] bool is_operator(const std::string& cluster, const std::string& user);

/// Nodes and partitions, and if they are wanted, reservations and licences.
class ResourceCalls {
public:
    ResourceCalls(const std::string& cluster, Wanted wanted);
    void read(LiveReading& reading) const;

private:
    std::string cluster_;
    Call nodes_;
    Call partitions_;
    std::optional<Call> reservations_;
    std::optional<Call> licences_;
};

/// squeue can keep what users wrote apart from the rest, but it leaves out much of what a job asks
/// for, and merges an array's pending tasks. So scontrol is asked too.
class JobCalls {
public:
    explicit JobCalls(const std::string& cluster);
    void read(Snapshot& snapshot) const;

private:
    Call squeue_;
    Call scontrol_;
};

/// sdiag, for `Snapshot::timers`. It is read before the jobs.
class TimersCall {
public:
    explicit TimersCall(const std::string& cluster) : sdiag_(cluster, "sdiag", {}) {}
    void read(Snapshot& snapshot) const;

private:
    Call sdiag_;
};

/// The terms of pending jobs.
class PriorityCall {
public:
    explicit PriorityCall(const std::string& cluster);
    void read(Snapshot& snapshot) const;

private:
    Call sprio_;
};

/// Asks slurmdbd how the last runs of requeued jobs ended.
void read_last_runs(const std::string& cluster, Snapshot& snapshot);

/// sshare's figures by association id. It is asked for no names, on which it spends most of its
/// time.
class FiguresCall {
public:
    explicit FiguresCall(const std::string& cluster);
    void read(ShareSink& sink) const;

private:
    Call sshare_;
};

/// The options of sshare that choose these associations.
[[nodiscard]] std::vector<std::string> share_options(const ShareQuery& query);

/// sshare's whole listing. `heading` lacks the TRES.
void list_shares(const std::string& cluster, const ShareQuery& query, ShareHeading heading,
                 ShareSink& sink);

}  // namespace fairway::commands
