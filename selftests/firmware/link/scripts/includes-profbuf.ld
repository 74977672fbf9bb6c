/* SPDX-License-Identifier: GPL-2.0 */
/* The script places profbuf's constants itself. */
INCLUDE memory.x
SECTIONS {
	.text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > ROM
	.chosen : { INCLUDE profbuf.ld } > ROM
	.data : ALIGN(8) { data_start = .; *(.data*) data_end = .; } > SRAM AT > ROM
	data_image = LOADADDR(.data);
	.bss (NOLOAD) : { bss_start = .; *(.bss*) bss_end = .; } > SRAM
	heap_start = .;
	/DISCARD/ : { *(.ARM.exidx*) }
}
