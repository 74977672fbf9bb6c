# SPDX-License-Identifier: GPL-2.0
#
# read_rtt.py RAM BASE QEMU...: runs QEMU, whose 32-bit guest has its RAM in that file and at that
# address. After the guest's first line, it reads RTT's channel 0 into rtt.pbuf, as a probe would.
import mmap
import struct
import subprocess
import sys
import time

base = int(sys.argv[2], 0)
with subprocess.Popen(sys.argv[3:], stdout=subprocess.PIPE) as qemu, open("rtt.pbuf", "wb") as out:
    sys.stdout.buffer.write(qemu.stdout.readline())
    with open(sys.argv[1], "r+b") as file:
        ram = mmap.mmap(file.fileno(), 0)
    block = ram.find(b"SEGGER RTT")
    assert block >= 0 and ram.find(b"SEGGER RTT", block + 1) < 0, "not exactly one id"
    up, _, name, ring, size = struct.unpack_from("<5I", ram, block + 16)
    assert up == 1 and ram[name - base:][:8] == b"profbuf\0"

    # A view of words reads and writes each in one access.
    offsets = memoryview(ram)[block + 36:block + 44].cast("I")
    while True:
        ended = qemu.poll() is not None
        written, read = offsets[0], offsets[1]
        if written != read:
            count = min(5, (written if written > read else size) - read)
            out.write(ram[ring - base + read:ring - base + read + count])
            offsets[1] = (read + count) % size
        elif ended:
            break
        else:
            time.sleep(0.001)
    sys.stdout.buffer.write(qemu.stdout.read())
sys.exit(qemu.returncode)
