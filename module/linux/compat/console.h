/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing to a console's driver in a panic, for which the kernel exports nothing. The
 * other CPUs have been stopped, so none of this takes the locks that it otherwise would.
 */
#ifndef PROFBUF_COMPAT_CONSOLE_H
#define PROFBUF_COMPAT_CONSOLE_H

#include <linux/console.h>

#include "compat/compat.h"

#ifdef HAVE_CONSOLE_LIST
#define for_each_console_in_panic(console) hlist_for_each_entry(console, &console_list, node)
#else
#define for_each_console_in_panic(console) for_each_console(console)
#endif

#ifndef HAVE_CON_SUSPENDED
#define CON_SUSPENDED 0
#endif

#ifdef HAVE_NBCON

static inline struct nbcon_state nbcon_state_of(struct console *console)
{
	return (struct nbcon_state){ .atom = atomic_read(&ACCESS_PRIVATE(console, nbcon_state)) };
}

/*
 * An nbcon driver writes only for the console's owner. printk would take the console by force
 * at the end of the panic. This does the same for one write, and then gives it back as it was.
 */
static inline void nbcon_write_in_panic(struct console *console, const char *text, size_t size)
{
	const struct nbcon_state before = nbcon_state_of(console);
	const struct nbcon_state ours = { .prio = NBCON_PRIO_PANIC,
					  .cpu = raw_smp_processor_id(),
					  .unsafe = before.unsafe,
					  .unsafe_takeover = before.unsafe };
	struct nbcon_write_context write = { .outbuf = (char *)text,
					     .len = size,
					     .unsafe_takeover = before.unsafe };

	ACCESS_PRIVATE(&write, ctxt).console = console;
	ACCESS_PRIVATE(&write, ctxt).prio = NBCON_PRIO_PANIC;
	atomic_set(&ACCESS_PRIVATE(console, nbcon_state), ours.atom);
	console->write_atomic(console, &write);
	atomic_set(&ACCESS_PRIVATE(console, nbcon_state), before.atom);
}

#endif

/* Whether a CPU may have been stopped inside the console's driver. */
static inline bool console_was_interrupted(struct console *console)
{
#ifdef HAVE_NBCON
	if (console->flags & CON_NBCON)
		return nbcon_state_of(console).unsafe;
#endif
	return is_console_locked();
}

static inline void console_write_in_panic(struct console *console, const char *text, size_t size)
{
#ifdef HAVE_NBCON
	if (console->flags & CON_NBCON) {
		if (console->write_atomic)
			nbcon_write_in_panic(console, text, size);
		return;
	}
#endif
	if (console->write)
		console->write(console, text, size);
}

#endif
