# SPDX-License-Identifier: GPL-2.0
#
# wrap_swo.py PORT: turns its input into the ITM's packets for that stimulus port, and mixes in
# every other kind of packet. The output begins in the middle of one.
import random
import sys

port = int(sys.argv[1])
other = (port + 1) % 32
random.seed(port)
noise = [
    lambda: bytes(5) + b"\x80",  # sync
    lambda: b"\x70",  # overflow
    lambda: b"\x30",  # short local timestamp
    lambda: bytes([0xC0, 0x80 | random.randrange(128), port << 3 & 0x7F | 1]),  # long one
    lambda: b"\x94\x81\x82\x83\x01",  # global timestamp
    lambda: b"\x08",  # extension
    lambda: b"\x17" + random.randbytes(4),  # the DWT's sample of the pc
    lambda: bytes([port << 3 | 5]) + random.randbytes(1),  # the DWT, with the port's number
    lambda: bytes([other << 3 | 1]) + random.randbytes(1),
    lambda: bytes([other << 3 | 2]) + random.randbytes(2),
    lambda: bytes([other << 3 | 3]) + random.randbytes(4),
]
out = bytearray(b"\xff\x03" + noise[0]())
for byte in sys.stdin.buffer.read():
    out += bytes([port << 3 | 1, byte]) + random.choice(noise)()
sys.stdout.buffer.write(out)
