// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/slurm_library.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace fairway::cli {
namespace {

[[noreturn]] void refuse(const std::string& trouble) {
    throw std::runtime_error("this Fairway was built for Slurm " FAIRWAY_SLURM_VERSION ", but " +
                             trouble +
                             ". Build or install Fairway again for the Slurm on this host; to work "
                             "without a cluster, give --from FILE");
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
        if (version != FAIRWAY_SLURM_VERSION) refuse("Slurm's library is version " + version);
    }
    if (auto* const api_version = loaded_function<long>("slurm_api_version")) {
        if (api_version() != FAIRWAY_SLURM_API_VERSION) {
            refuse("Slurm's library has another API version, " +
                   std::to_string(api_version() >> 16));
        }
    }
}

}  // namespace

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
    refuse("cannot load Slurm's library (" + failure + ")");
}

}  // namespace fairway::cli
