// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The sink for semihosting, by which a debugger or an emulator writes a file for the firmware.
 * Arm and RISC-V have the same operations, and the port has the instruction that asks for one.
 */
#include <profbuf/probe.h>

#include "encoder.h"
#include "port.h"

#ifdef PROFBUF_PORT_SEMIHOSTING

enum operation {
	SYS_OPEN = 0x01,
	SYS_CLOSE = 0x02,
	SYS_WRITE = 0x05,
	SYS_SEEK = 0x0a,
	SYS_FLEN = 0x0c,
};

/* fopen()'s "w" and "ab". On the console, the first means standard output. */
#define MODE_WRITE 4
#define MODE_APPEND 9
#define CONSOLE ":tt"

#define FAILED UINTPTR_MAX

/* Each operation takes as many of the arguments as it needs. */
static __attribute__((noinline)) uintptr_t ask(enum operation operation, uintptr_t first,
					       uintptr_t second, uintptr_t third)
{
	const uintptr_t arguments[] = { first, second, third };

	return profbuf_port_semihost(operation, arguments);
}

/* The context is the file's handle. The host answers with the number of bytes that it left. */
static long write_host(void *context, const void *data, size_t size)
{
	uintptr_t handle = (uintptr_t)context;
	uintptr_t left = handle == FAILED ? size : ask(SYS_WRITE, handle, (uintptr_t)data, size);

	return left < size ? (long)(size - left) : PROFBUF_ERR_SINK;
}

struct profbuf_sink profbuf_semihosting_sink(const char *path, enum profbuf_form form)
{
	const char *name = path ? path : CONSOLE;
	uintptr_t handle = ask(SYS_OPEN, (uintptr_t)name, path ? MODE_APPEND : MODE_WRITE,
			       profbuf_length(name));

	/* QEMU ignores the mode's "a", and would write over the captures of earlier boots. */
	if (path && handle != FAILED)
		ask(SYS_SEEK, handle, ask(SYS_FLEN, handle, 0, 0), 0);
	return (struct profbuf_sink){ write_host, (void *)handle, form };
}

int profbuf_semihosting_close(struct profbuf_sink *sink)
{
	uintptr_t handle = (uintptr_t)sink->context;

	sink->context = (void *)FAILED;
	return handle == FAILED || ask(SYS_CLOSE, handle, 0, 0) ? PROFBUF_ERR_SINK : 0;
}

#endif
