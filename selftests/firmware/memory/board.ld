/* SPDX-License-Identifier: GPL-2.0 */
MEMORY {
	FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
	RAM (rw) : ORIGIN = 0x20000000, LENGTH = 32K
}
SECTIONS {
	.text : { KEEP(*(.vectors)) *(.text*) } > FLASH
	.rodata : { *(.rodata*) } > FLASH
	.data : ALIGN(4) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
	data_image = LOADADDR(.data);
	.bss (NOLOAD) : { bss_start = .; *(.bss*) bss_end = .; } > RAM AT > RAM
	.noinit (NOLOAD) : { *(.noinit*) } > RAM AT > RAM
	stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
