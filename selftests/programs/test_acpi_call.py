# SPDX-License-Identifier: GPL-2.0
"""Tests of Debian's acpi_call driver, as its own team might write them. They know nothing of profbuf."""

import subprocess
from pathlib import Path

import pytest

CALL = Path("/proc/acpi/call")
TIMER_STATUS = r"\_SB.HPET._STA"


def call(method):
    CALL.write_text(method)
    return CALL.read_text().rstrip("\0")


def test_the_timer_is_present():
    assert call(TIMER_STATUS) == "0xf"


@pytest.mark.parametrize("name", ["NONE", "X" * 300])
def test_an_unknown_method(name):
    assert call("\\" + name).startswith("Error: AE_")


def test_reload():
    subprocess.run(["modprobe", "--remove", "acpi_call"], check=True)
    assert not CALL.exists()
    subprocess.run(["modprobe", "acpi_call"], check=True)
    assert call(TIMER_STATUS) == "0xf"
