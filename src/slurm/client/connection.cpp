// SPDX-License-Identifier: GPL-2.0-or-later
#include "slurm/client/connection.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>

#include "model/client/module.hpp"
#include "slurm/compat/commands.hpp"

namespace fairway {
namespace client {
namespace {

// Slurm's library keeps its configuration and its cluster for the whole process, and so must we.
slurm::RawList* chosen_clusters = nullptr;
bool reading_configuration = false;
bool is_verbose = false;

void explain_early_exit() {
    if (!reading_configuration) return;
    static_cast<void>(
        std::fputs("fairway: Slurm's configuration is missing or unusable. Set SLURM_CONF to your "
                   "cluster's slurm.conf; to work without a cluster, give --from FILE\n",
                   stderr));
}

void read_configuration(int verbosity) {
    std::string program = "fairway";
    log_options_t logging = LOG_OPTS_STDERR_ONLY;
    log_init(program.data(), logging, SYSLOG_FACILITY_DAEMON, nullptr);

    reading_configuration = std::atexit(explain_early_exit) == 0;
    slurm_init(nullptr);
    reading_configuration = false;

    is_verbose = verbosity != 0;
    if (!is_verbose) return;
    logging.stderr_level =
        static_cast<log_level_t>(std::min<int>(LOG_LEVEL_INFO + verbosity, LOG_LEVEL_END - 1));
    log_alter(logging, SYSLOG_FACILITY_DAEMON, nullptr);
}

std::string controller_address() {
    if (working_cluster_rec != nullptr) {
        return std::string{working_cluster_rec->control_host} + ":" +
               std::to_string(working_cluster_rec->control_port);
    }
    return std::string{slurm_conf.control_addr[0]} + ":" +
           std::to_string(slurm_conf.slurmctld_port);
}

void say_waiting(int /*signal*/) {
    constexpr std::string_view notice = "fairway: no answer from slurmctld yet; still trying\n";
    const int cause = errno;
    [[maybe_unused]] const auto written = write(STDERR_FILENO, notice.data(), notice.size());
    errno = cause;
}

}  // namespace

std::string cluster_name() {
    const char* const name =
        working_cluster_rec != nullptr ? working_cluster_rec->name : slurm_conf.cluster_name;
    return name != nullptr ? name : "";
}

void throw_controller_error(std::string_view wanted) {
    const int cause = errno;
    std::string message = "cannot get " + std::string{wanted} + " from slurmctld at " +
                          controller_address() + ": " + slurm_strerror(cause);
    if (cause == SLURMCTLD_COMMUNICATIONS_CONNECTION_ERROR) {
        message +=
            ". The controller is down or out of reach; 'scontrol ping' shows when it is back";
    }
    throw ControllerError(message);
}

QuietLibrary::QuietLibrary() {
    log_options_t logging = LOG_OPTS_STDERR_ONLY;
    logging.stderr_level = LOG_LEVEL_FATAL;
    if (!is_verbose) log_alter(logging, SYSLOG_FACILITY_DAEMON, nullptr);
}

QuietLibrary::~QuietLibrary() {
    const int cause = errno;
    if (!is_verbose) log_alter(LOG_OPTS_STDERR_ONLY, SYSLOG_FACILITY_DAEMON, nullptr);
    errno = cause;
}

WaitNotice::WaitNotice() {
    if (isatty(STDERR_FILENO) == 0) return;
    static_cast<void>(std::signal(SIGALRM, say_waiting));
    alarm(2);
}

void WaitNotice::cancel() {
    alarm(0);
}

}  // namespace client

void fairway_connect(const Connection& connection, std::vector<std::string>& clusters) {
    client::read_configuration(connection.verbosity);
    if (!connection.clusters) return;
    std::string names = *connection.clusters;
    client::chosen_clusters = slurm::find_clusters(names.data()).release();
    slurm::for_each<slurmdb_cluster_rec_t>(
        client::chosen_clusters, [&](const auto& cluster) { clusters.emplace_back(cluster.name); });
}

void fairway_select_cluster(const std::string& name) {
    slurm::for_each<slurmdb_cluster_rec_t>(client::chosen_clusters, [&](auto& cluster) {
        if (name == cluster.name) working_cluster_rec = &cluster;
    });
}

void fairway_print_slurm_version(bool verbose) {
    print_slurm_version();
    if (!verbose) return;
    const long number = slurm_api_version();
    std::printf("slurm_api_version: %ld, %ld.%ld.%ld\n", number, SLURM_VERSION_MAJOR(number),
                SLURM_VERSION_MINOR(number), SLURM_VERSION_MICRO(number));
}

bool fairway_complete_option(option* options, const char* word) {
    return slurm::complete_option(options, word);
}

void fairway_log_error(const char* format, std::va_list arguments) {
    const int cause = errno;
    const slurm::Owned<char> message{vxstrfmt(format, arguments)};
    log_var(LOG_LEVEL_ERROR, "%s", message.get());
    errno = cause;
}

}  // namespace fairway
