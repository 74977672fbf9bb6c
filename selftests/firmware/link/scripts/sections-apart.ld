/* SPDX-License-Identifier: GPL-2.0 */
/* The vector table and the constants have output sections of their own, as in STM32Cube. */
INCLUDE memory.x
SECTIONS {
	.vectors : { KEEP(*(.vectors)) } >ROM
	.text : { *(.text) *(.text*) } >ROM
	/* Not this: .rodata : { *(.rodata*) } */
	.rodata : { *(.rodata) *(.rodata*) . = ALIGN(4); } >ROM
	data_image = LOADADDR(.data);
	.data : { data_start = .; *(.data) *(.data*) data_end = .; } >SRAM AT> ROM
	.bss : { bss_start = .; *(.bss) *(.bss*) *(COMMON) bss_end = .; heap_start = .; } >SRAM
	/DISCARD/ : { *libc.a ( * ) *(.ARM.exidx*) }
}
