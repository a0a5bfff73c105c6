// SPDX-License-Identifier: GPL-2.0-or-later
#include "refusal.hpp"

#include <dlfcn.h>

#include <string_view>

#include "slurm/compat/controller.hpp"

namespace fairway::plugin {
namespace {

const char* own_path() {
    Dl_info place{};
    return dladdr(reinterpret_cast<void*>(&own_path), &place) != 0 ? place.dli_fname : "";
}

/// Slurm calls nothing in a plugin of another version, but it has to open the file to find that
/// out, which runs this. It may be in any release then, so it reads none of Slurm's records.
[[gnu::constructor]] void report_refusal() {
    if (!slurm::in_controller()) return;
    // The loader's own test. Later releases have dropped its last parameter.
    using Peek = int(const char* path, char* type, std::size_t size, std::uint32_t* version);
    auto* const peek = reinterpret_cast<Peek*>(dlsym(RTLD_DEFAULT, "plugin_peek"));
    if (peek == nullptr || peek(own_path(), nullptr, 0, nullptr) == SLURM_SUCCESS) return;
    log_var(LOG_LEVEL_ERROR,
            "priority/fairway: slurmctld refuses %s, which was built for another version of Slurm "
            "(%s). Build Fairway for the version that 'slurmctld -V' shows, and restart slurmctld",
            own_path(), SLURM_VERSION_STRING);
    log_fall_back_to_stock();
}

}  // namespace

void log_fall_back_to_stock() noexcept {
    if (!std::string_view{own_path()}.ends_with("/priority_multifactor.so")) return;
    log_var(LOG_LEVEL_ERROR,
            "priority/fairway: Fairway is not running: slurmctld takes the stock plugin from the "
            "next folder of PluginDir, which ignores PriorityParameters and fairway.conf");
}

}  // namespace fairway::plugin
