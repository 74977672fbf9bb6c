/* SPDX-License-Identifier: GPL-2.0 OR MIT */
MEMORY {
	FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
	RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

SECTIONS {
	.text : {
		KEEP(*(.vectors))
		*(.text*)
	} > FLASH

	.rodata : {
		*(.rodata*)
	} > FLASH

	.data : ALIGN(8) {
		data_start = .;
		*(.data*)
		data_end = .;
	} > RAM AT > FLASH
	data_image = LOADADDR(.data);

	.bss (NOLOAD) : ALIGN(8) {
		bss_start = .;
		*(.bss*)
		bss_end = .;
	} > RAM

	stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
