# SPDX-License-Identifier: GPL-2.0-or-later
import contextlib

import pytest

from harness import Schedulers


@pytest.fixture(scope="module")
def make_schedulers(services):
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(Schedulers(services)))
