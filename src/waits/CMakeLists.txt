# SPDX-License-Identifier: GPL-2.0-or-later
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
fairway_shared_or_static(zlib ZLIB::ZLIB z)
fairway_library(waits fairway_rules nlohmann_json::nlohmann_json ${zlib})
