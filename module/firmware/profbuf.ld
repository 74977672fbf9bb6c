/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The build adds these lines to a copy of the firmware's linker script. To place them yourself,
 * include this inside a read-only output section:
 *
 *	.rodata : {
 *		*(.rodata*)
 *		INCLUDE profbuf.ld
 *	} > FLASH
 */
. = ALIGN(8);
__start_profbuf_objects = .;
KEEP(*(profbuf_objects))
__stop_profbuf_objects = .;

. = ALIGN(4);
profbuf_build_id_start = .;
KEEP(*(.note.gnu.build-id))
profbuf_build_id_end = .;

/* An object's table names merge functions, which are only ever compared with NULL. */
PROVIDE(__gcov_merge_add = 1);
PROVIDE(__gcov_merge_ior = 1);
PROVIDE(__gcov_merge_topn = 1);
PROVIDE(__gcov_merge_time_profile = 1);
