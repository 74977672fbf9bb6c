/* SPDX-License-Identifier: GPL-2.0 */
/* The vector table is first in .text, and the image of .data is at the very end of that. */
INCLUDE "memory.x"
SECTIONS {
	/DISCARD/ : { *(.note*) *(.ARM.exidx*) }
	.text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(8); data_image = .; } > ROM
	.data : AT(data_image) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > SRAM
	/* The start-up code clears everything from the end of .data on. */
	bss_start = data_end;
	.bss (NOLOAD) : { *(.bss*) } > SRAM
	bss_end = .;
	heap_start = .;
}
