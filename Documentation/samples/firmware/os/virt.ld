/* SPDX-License-Identifier: GPL-2.0 OR MIT */
MEMORY {
	FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 4M
	RAM (rw) : ORIGIN = 0x80400000, LENGTH = 4M
}
INCLUDE sections.ld
