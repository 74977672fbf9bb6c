/* SPDX-License-Identifier: GPL-2.0 */
/* The first region of each kind is not the one that the firmware uses. */
MEMORY {
	OPTIONS (rx) : ORIGIN = 0x00030000, LENGTH = 16
	BACKUP (rw) : ORIGIN = 0x20003ff0, LENGTH = 16
	ROM (rx) : ORIGIN = 0x00000000, LENGTH = 128K
	SRAM (rw) : ORIGIN = 0x20000000, LENGTH = 15K
}
stack_top = ORIGIN(SRAM) + LENGTH(SRAM);
