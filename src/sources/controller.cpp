// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/controller.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace fairway {
namespace {

std::unique_ptr<Controller> chosen_controller() {
    const std::string_view choice = text_of(std::getenv("FAIRWAY_SOURCE"));
    if (choice == "module") return module_controller();
    if (choice == "commands") return command_controller("FAIRWAY_SOURCE chooses them");
    if (!choice.empty()) throw UsageError("FAIRWAY_SOURCE takes 'module' or 'commands'");
    try {
        return module_controller();
    } catch (const std::runtime_error& trouble) {
        return command_controller(trouble.what());
    }
}

}  // namespace

void Controller::check_slurm_conf() {
    const char* const path = std::getenv("SLURM_CONF");
    if (path != nullptr && access(path, R_OK) != 0) {
        throw std::runtime_error(std::string{"SLURM_CONF names '"} + path +
                                 "': " + std::generic_category().message(errno) +
                                 ". Set it to your cluster's slurm.conf, or unset it");
    }
}

std::vector<std::string> Controller::connect(const Connection& connection) {
    check_slurm_conf();
    std::vector<std::string> clusters = find_clusters(connection);
    if (!connection.clusters) return clusters;
    if (clusters.empty()) {
        throw std::runtime_error("no cluster '" + *connection.clusters +
                                 "' can be reached. -M needs slurmdbd, and a cluster that "
                                 "'sacctmgr list clusters' shows with a ControlHost");
    }
    select_cluster(clusters.front());
    return clusters;
}

Controller& live_controller() {
    static const std::unique_ptr<Controller> controller = chosen_controller();
    return *controller;
}

}  // namespace fairway
