# SPDX-License-Identifier: GPL-2.0-or-later
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
fairway_library(formats fairway_config nlohmann_json::nlohmann_json ZLIB::ZLIB)
