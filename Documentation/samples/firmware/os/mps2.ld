/* SPDX-License-Identifier: GPL-2.0 OR MIT */
MEMORY {
	FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
	RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
INCLUDE sections.ld
