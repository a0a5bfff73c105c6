// SPDX-License-Identifier: GPL-2.0-or-later
// A static program must not load the host's libraries, whose C library may be another one. These
// take the place of sources/module.cpp and sources/host_names.cpp, which the linker then leaves in
// their archive.

#include <stdexcept>

#include "sources/commands/process.hpp"
#include "sources/controller.hpp"
#include "sources/host_names.hpp"

namespace fairway {
namespace {

/// getent comes with the host's C library, and asks whatever name services the host has.
std::optional<std::string> name_in(const char* database, std::uint32_t id) {
    try {
        const std::string entry =
            commands::output_of({"getent", {database, std::to_string(id)}, {}, "/usr/bin:/bin"});
        return entry.substr(0, entry.find(':'));
    } catch (const commands::CommandError& failure) {
        if (failure.cause != commands::CommandError::Cause::failed) throw;
        return std::nullopt;
    }
}

}  // namespace

std::unique_ptr<Controller> module_controller() {
    throw std::runtime_error("a static program cannot load the client module");
}

std::optional<std::string> name_of_user(std::uint32_t id) {
    return name_in("passwd", id);
}

std::optional<std::string> name_of_group(std::uint32_t id) {
    return name_in("group", id);
}

}  // namespace fairway
