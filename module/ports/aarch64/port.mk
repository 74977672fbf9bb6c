# SPDX-License-Identifier: GPL-2.0 OR MIT
# The build fragments choose this port if the compiler's target triplet starts with one of these.
profbuf-cpus-aarch64 = aarch64
