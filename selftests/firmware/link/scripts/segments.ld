/* SPDX-License-Identifier: GPL-2.0 */
/* Program headers are named, and the script has its own place for a build id. */
INCLUDE memory.x
PHDRS { rom PT_LOAD; image PT_LOAD; ram PT_LOAD; }
SECTIONS {
	.text : { KEEP(*(.vectors)) *(.text .text.*) } >ROM AT>ROM :rom
	.id : { own_id = .; KEEP(*(.note.gnu.build-id)) } >ROM :rom
	.rodata : { *(.rodata .rodata.*) } >ROM :rom
	.data : ALIGN(8) { data_start = .; *(.data .data.*) data_end = .; } >SRAM AT>ROM :image
	data_image = LOADADDR(.data);
	.bss (NOLOAD) : { *(.bss .bss.*) } >SRAM AT>SRAM :ram
	bss_start = ADDR(.bss);
	bss_end = .;
	heap_start = .;
	/DISCARD/ : { *(.ARM.exidx*) }
}
