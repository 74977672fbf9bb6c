/* SPDX-License-Identifier: GPL-2.0 OR MIT */
SECTIONS {
	.text : {
		KEEP(*(.vectors))
		*(.text*)
	} > FLASH

	.rodata : {
		*(.rodata* .srodata*)
	} > FLASH

	.data : ALIGN(8) {
		data_start = .;
		*(.data* .sdata*)
		data_end = ALIGN(4);
	} > RAM AT > FLASH
	data_image = LOADADDR(.data);

	.bss (NOLOAD) : ALIGN(8) {
		bss_start = .;
		*(.bss* .sbss*)
		bss_end = ALIGN(4);
	} > RAM

	stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
