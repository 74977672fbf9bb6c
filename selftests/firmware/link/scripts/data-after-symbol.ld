/* SPDX-License-Identifier: GPL-2.0 */
/* Only the start-up code assumes that .data's image follows .text, so no linker can check that. */
INCLUDE memory.x
SECTIONS {
	.note.gnu.build-id : { *(.note.gnu.build-id) } > ROM
	.text : { KEEP(*(.vectors)) *(SORT_BY_ALIGNMENT(.text*)) *(.rodata .rodata.*) . = ALIGN(8); } > ROM
	data_image = .;
	.data : { data_start = .; *(.data*) data_end = .; } > SRAM AT > ROM
	.bss (NOLOAD) : { bss_start = .; *(.bss*) bss_end = .; } > SRAM
	.noinit (NOLOAD) : { *(.noinit) } > SRAM
	heap_start = .;
	/DISCARD/ : { *(.ARM.exidx*) }
}
