# SPDX-License-Identifier: GPL-2.0-or-later
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
fairway_library(formats fairway_model fairway_config fmt::fmt-header-only
                nlohmann_json::nlohmann_json ZLIB::ZLIB)
