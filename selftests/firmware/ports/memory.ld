/* SPDX-License-Identifier: GPL-2.0 */
/* Everything is in RAM, where QEMU loads it. The makefile says where that starts. */
ENTRY(reset)
SECTIONS {
	. = origin;
	.text : { KEEP(*(.vectors)) *(.text*) }
	.rodata : { *(.rodata* .srodata*) INCLUDE profbuf.ld }
	.data ALIGN(16K) : { *(.data* .sdata*) }
	.bss : { *(.bss* .sbss*) }
	stack_top = ALIGN(16) + 32K;
}
