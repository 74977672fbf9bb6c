# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Makes module/firmware a Zephyr module. The paths are relative to that folder.
name: profbuf
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
