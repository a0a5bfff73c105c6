# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures for all tests. See the docstring of the harness package for what a cluster can do."""

import contextlib
import dataclasses
import os
import signal
import threading

import pytest

import harness

_LIVE_CLUSTERS = []


class Program:
    """The program on files: program("lint", path).stdout. A failure raises, unless check=False."""

    def __init__(self, path):
        self.path = path

    def __call__(self, *arguments, env=None, **options):
        # No cluster is there, whatever the machine's own Slurm configuration says.
        variables = {**os.environ, "SLURM_CONF": os.devnull, "TZ": "UTC", **(env or {})}
        return harness.run(self.path, *arguments, env=variables, **options)


@pytest.fixture(scope="session")
def program():
    path = harness.Build.from_environment().program
    assert path.exists(), f"{path} is missing: build it, or set FAIRWAY_BUILD"
    return Program(path)


@pytest.fixture(scope="session")
def services():
    with contextlib.closing(harness.Services()) as shared:
        yield shared


def _cluster_factory(services):
    with contextlib.ExitStack() as stack:

        def start(config=harness.Config(), **parts):
            cluster = harness.Cluster(dataclasses.replace(config, **parts), services)
            _LIVE_CLUSTERS.append(cluster)
            stack.callback(_LIVE_CLUSTERS.remove, cluster)
            return stack.enter_context(cluster)

        yield start


@pytest.fixture
def make_cluster(services):
    """make_cluster(tree=..., settings=...) takes Config's fields. It lasts for one test."""
    yield from _cluster_factory(services)


@pytest.fixture(scope="module")
def make_module_cluster(services):
    """As make_cluster, for a cluster that the tests of one file share."""
    yield from _cluster_factory(services)


def pytest_configure():
    # Fixtures are torn down after an interrupt, so a termination is made into one. On a busy
    # machine a worker of xdist may be given another thread, which cannot ask for that.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)


def _fits_release(item):
    def release(text):
        return tuple(map(int, text.split(".")))

    return all(
        release(mark.kwargs.get("since", "0.0"))
        <= harness.slurm_release()
        < release(mark.kwargs.get("before", "99.0"))
        for mark in item.iter_markers("slurm")
    )


def pytest_collection_modifyitems(config, items):
    """A test of what this Slurm release lacks is deselected, so that a skip always means a gap."""
    config.hook.pytest_deselected(items=[item for item in items if not _fits_release(item)])
    items[:] = filter(_fits_release, items)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.failed:
        for cluster in _LIVE_CLUSTERS:
            tail = cluster.log().splitlines()[-60:]
            report.sections.append((f"end of {cluster.controller.log_file}", "\n".join(tail)))
