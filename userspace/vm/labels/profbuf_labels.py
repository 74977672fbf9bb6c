# SPDX-License-Identifier: GPL-2.0
"""A pytest plugin that gives each test an interval of its own, with the test's id as its label.

The interval includes the setup and teardown of the test's fixtures.
"""

import hashlib

MAX_LABEL = 255  # PROFBUF_MAX_LABEL, in bytes


def label_of(test_id: str) -> bytes:
    """Shortens an id that is too long, and ends it with a hash so that it stays unique."""
    label = test_id.replace("\n", " ").encode(errors="backslashreplace")
    if len(label) <= MAX_LABEL:
        return label
    ending = b"~" + hashlib.sha256(label).hexdigest()[:8].encode()
    return label[: MAX_LABEL - len(ending)].decode(errors="ignore").encode() + ending


def mark(label: bytes) -> None:
    with open("/dev/profbuf", "wb", buffering=0) as device:
        device.write(b"mark " + label + b"\n")


def pytest_runtest_logstart() -> None:
    mark(b"")


def pytest_runtest_logfinish(nodeid: str) -> None:
    mark(label_of(nodeid))
