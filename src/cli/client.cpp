// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/client.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <stdexcept>

#include "cli/slurm_library.hpp"

namespace fairway::cli {
namespace {

std::string program_folder() {
    std::array<char, PATH_MAX> path{};
    if (readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) {
        throw std::runtime_error("cannot find the program's own folder; is /proc mounted?");
    }
    const std::string program = path.data();
    return program.substr(0, program.rfind('/') + 1);
}

void* open_client_module() {
    const std::string folder = program_folder();
    const std::string installed = folder + FAIRWAY_MODULES_FROM_PROGRAM "/fairway_client.so";
    for (const std::string& path : {folder + "fairway_client.so", installed}) {
        if (access(path.c_str(), F_OK) == 0) return open_with_slurm_library(path);
    }
    throw std::runtime_error("this copy of Fairway cannot talk to Slurm: " + installed +
                             " is missing. Install a build made with Slurm; to work without a "
                             "cluster, give --from FILE");
}

}  // namespace

void* client_symbol(const char* name) {
    static void* const module = open_client_module();
    if (void* entry = dlsym(module, name)) return entry;
    throw std::runtime_error(
        "fairway_client.so is from another version of Fairway; install both again");
}

std::vector<std::string> connect_to_slurm(const Connection& connection) {
    std::vector<std::string> clusters;
    FAIRWAY_CLIENT(fairway_connect)(connection, clusters);
    return clusters;
}

// Slurm's library calls its own `error(format, ...)` through the dynamic linker. Loaded after the C
// library, it would reach glibc's `error(status, number, format, ...)` instead, and crash. Only the
// program comes before the C library, so it has to be the one that passes those calls back.
[[gnu::visibility("default")]] int pass_error_to_slurm(const char* format, ...) __asm__("error");

int pass_error_to_slurm(const char* format, ...) {  // NOLINT(cert-dcl50-cpp)
    const int cause = errno;
    const auto log_error = FAIRWAY_CLIENT(fairway_log_error);
    errno = cause;
    std::va_list arguments;
    va_start(arguments, format);
    log_error(format, arguments);
    va_end(arguments);
    return -1;
}

}  // namespace fairway::cli
