// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/check.hpp"

namespace fairway::state {

/// An empty StateSaveLocation.
struct Folder {
    Folder() { ck_assert(mkdtemp(path.data()) != nullptr); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() { std::filesystem::remove_all(path); }

    std::string path = std::filesystem::temp_directory_path() / "fairway-store-XXXXXX";
};

}  // namespace fairway::state
