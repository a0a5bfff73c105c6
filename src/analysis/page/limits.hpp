// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/page.hpp"

namespace fairway::page {

/// Adds a section with every limit and budget of the QOS and the associations, if there are any.
void list_limits(PageWriter& out);

}  // namespace fairway::page
