# SPDX-License-Identifier: GPL-2.0 OR MIT
# The build fragments choose this port if the compiler's target triplet starts with one of these,
profbuf-cpus-cortex-ar = arm thumb
# and if the compiler, given the firmware's flags, predefines one of these. They are 'A' and 'R'.
profbuf-macros-cortex-ar = __ARM_ARCH_PROFILE=65 __ARM_ARCH_PROFILE=82
