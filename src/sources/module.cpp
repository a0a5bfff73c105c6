// SPDX-License-Identifier: GPL-2.0-or-later
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "sources/controller.hpp"
#include "sources/live.hpp"

namespace fairway {
namespace {

[[noreturn]] void refuse_library(const std::string& trouble) {
    throw std::runtime_error("this Fairway was built for Slurm " FAIRWAY_SLURM_VERSION ", but " +
                             trouble +
                             ". Build or install Fairway again for the Slurm on this host");
}

template <typename Result>
auto* loaded_function(const char* name) {
    return reinterpret_cast<Result (*)()>(dlsym(RTLD_DEFAULT, name));
}

/// The library gives all three numbers only by printing them, as in "slurm 24.11.5-1".
std::string printed_version(void (*print)()) {
    std::array<char, 128> text{};
    std::FILE* const capture = fmemopen(text.data(), text.size() - 1, "w");
    if (capture == nullptr) throw std::bad_alloc{};
    std::FILE* const output = std::exchange(stdout, capture);
    print();
    static_cast<void>(std::fclose(std::exchange(stdout, output)));
    std::string_view version = text.data();
    version.remove_prefix(version.find(' ') + 1);
    return std::string{version.substr(0, version.find_first_not_of("0123456789."))};
}

/// libslurmfull.so has one name in all releases, and promises nothing between any two: the numbers
/// of its JSON types change in micro releases.
void require_own_version() {
    if (auto* const print = loaded_function<void>("print_slurm_version")) {
        const std::string version = printed_version(print);
        if (version != FAIRWAY_SLURM_VERSION)
            refuse_library("Slurm's library is version " + version);
    }
    if (auto* const api_version = loaded_function<long>("slurm_api_version")) {
        if (api_version() != FAIRWAY_SLURM_API_VERSION) {
            refuse_library("Slurm's library has another API version, " +
                           std::to_string(api_version() >> 16));
        }
    }
}

/// Opens the module, and with it Slurm's library, which must be the very version that it was built
/// for.
void* open_with_slurm_library(const std::string& path) {
    // Global, because Slurm's plugins take their symbols from whoever loaded its library.
    constexpr int mode = RTLD_LAZY | RTLD_GLOBAL;
    if (void* const module = dlopen(path.c_str(), mode)) {
        require_own_version();
        return module;
    }
    const std::string failure = dlerror();
    // The likeliest cause is an upgrade, which the library can confirm if it is opened alone.
    if (dlopen("libslurmfull.so", mode) != nullptr ||
        dlopen(FAIRWAY_SLURM_LIBRARY, mode) != nullptr) {
        require_own_version();
    }
    refuse_library("cannot load Slurm's library (" + failure + ")");
}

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
    throw std::runtime_error("the client module " + installed + " is missing");
}

void* client_symbol(const char* name) {
    static void* const module = open_client_module();
    if (void* entry = dlsym(module, name)) return entry;
    throw std::runtime_error(
        "fairway_client.so is from another version of Fairway; install both again");
}

#define FAIRWAY_CLIENT(entry) reinterpret_cast<decltype(&(entry))>(client_symbol(#entry))

class ModuleController final : public Controller {
public:
    void select_cluster(const std::string& name) override {
        FAIRWAY_CLIENT(fairway_select_cluster)(name);
    }

    Snapshot snapshot(Wanted wanted) override {
        LiveReading reading;
        read_cluster_(wanted, reading);
        return snapshot_of_controller(std::move(reading), wanted,
                                      [&](ShareSink& sink) { list_shares({}, sink); });
    }

    void list_shares(const ShareQuery& query, ShareSink& sink) override {
        FAIRWAY_CLIENT(fairway_list_shares)(query, sink);
    }

    std::optional<int> serialise_shares(const ShareQuery& query,
                                        const Serialisation& how) override {
        if (!FAIRWAY_CLIENT(fairway_can_serialise)()) return std::nullopt;
        return FAIRWAY_CLIENT(fairway_serialise_shares)(query, how);
    }

    bool trims_names() override { return FAIRWAY_CLIENT(fairway_trims_names)(); }

    void print_slurm_version(bool verbose) override {
        FAIRWAY_CLIENT(fairway_print_slurm_version)(verbose);
    }

    bool complete_option(option* options, const char* word) override {
        return FAIRWAY_CLIENT(fairway_complete_option)(options, word);
    }

    [[nodiscard]] std::string description() const override { return "module"; }

private:
    std::vector<std::string> find_clusters(const Connection& connection) override {
        std::vector<std::string> clusters;
        FAIRWAY_CLIENT(fairway_connect)(connection, clusters);
        return clusters;
    }

    /// Looking it up loads the module, so one that does not fit is known at once.
    decltype(&fairway_read_cluster) read_cluster_ = FAIRWAY_CLIENT(fairway_read_cluster);
};

}  // namespace

std::unique_ptr<Controller> module_controller() {
    return std::make_unique<ModuleController>();
}

// Slurm's library calls its own `error(format, ...)` through the dynamic linker. Loaded after the C
// library, it would reach glibc's `error(status, number, format, ...)` instead, and crash. Only the
// program comes before the C library, so it has to be the one that passes those calls back.
[[gnu::visibility("default")]] int pass_error_to_slurm(const char* format, ...) __asm__("error");

int pass_error_to_slurm(const char* format, ...) {
    const int cause = errno;
    const auto log_error = FAIRWAY_CLIENT(fairway_log_error);
    errno = cause;
    std::va_list arguments;
    va_start(arguments, format);
    log_error(format, arguments);
    va_end(arguments);
    return -1;
}

}  // namespace fairway
