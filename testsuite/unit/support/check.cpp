// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/check.hpp"

#include <cstdlib>

namespace fairway::test {
namespace {

Suite* suite() {
    static Suite* const only = suite_create("fairway");
    return only;
}

}  // namespace

bool add_test(const TTest* test) noexcept {
    TCase* const group = tcase_create(test->name);
    tcase_set_timeout(group, 300);
    tcase_add_test(group, test);
    suite_add_tcase(suite(), group);
    return true;
}

}  // namespace fairway::test

int main() {
    setenv("RC_PARAMS", "seed=1", /*replace=*/0);
    SRunner* const runner = srunner_create(fairway::test::suite());
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
