/* SPDX-License-Identifier: GPL-2.0 */
/* No regions, and no rules for the sections of -ffunction-sections and -fdata-sections. */
SECTIONS {
	.text 0 : { KEEP(*(.vectors)) *(.text) *(.rodata .rodata.str*) . = ALIGN(8); }
	data_image = .;
	. = 0x20000000;
	data_start = .;
	.data : AT(data_image) { *(.data) }
	data_end = .;
	PROVIDE(bss_start = .);
	.sbss : { *(.sbss) . += 4; }
	.bss : { *(.bss) }
	bss_end = .;
	heap_start = .;
	stack_top = 0x20003000;
	/DISCARD/ : { *(.ARM.exidx*) }
}
