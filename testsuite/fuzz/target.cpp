// SPDX-License-Identifier: GPL-2.0-or-later
#include "target.hpp"

#include <cstdint>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include "base/input_error.hpp"
#include "base/text_file.hpp"

namespace fairway::fuzz {
namespace {

std::map<std::string_view, Target>& all_targets() {
    static std::map<std::string_view, Target> all;
    return all;
}

Target chosen_target() {
    const char* const name = std::getenv("FUZZ_TARGET");
    const auto found = all_targets().find(name == nullptr ? "" : name);
    require(found != all_targets().end(), "FUZZ_TARGET must name a target");
    return found->second;
}

}  // namespace

bool add_target(std::string_view name, Target target) noexcept {
    return all_targets().emplace(name, target).second;
}

std::string text_of(std::string_view bytes) {
    return clean_text(bytes, "input");
}

void require(bool holds, const char* what) {
    if (!holds) throw std::logic_error(what);
}

}  // namespace fairway::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const fairway::fuzz::Target target = fairway::fuzz::chosen_target();
    try {
        target({reinterpret_cast<const char*>(data), size});
    } catch (const fairway::InputError& refusal) {
        fairway::fuzz::require(!refusal.cause().empty(), "a refusal names its cause");
    }
    return 0;
}
