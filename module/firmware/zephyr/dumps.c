// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Sends the dumps that the application does not ask for: when main() returns, before a reboot,
 * on a fatal error, and at regular times.
 */
#include "glue.h"

#include <zephyr/fatal.h>
#include <zephyr/sys/reboot.h>

#if defined(CONFIG_PROFBUF_DUMP_AT_EXIT) && !defined(CONFIG_ZTEST)
/* Only with CONFIG_BOOTARGS do the arguments mean anything, and only then does main() read them. */
int __wrap_main(int argc, char **argv), __real_main(int argc, char **argv);

int __wrap_main(int argc, char **argv)
{
	int status = __real_main(argc, argv);

	profbuf_zephyr_dump();
	return status;
}
#endif

#if defined(CONFIG_PROFBUF_DUMP_AT_EXIT) && defined(CONFIG_REBOOT)
DECLARE_WRAPPER(sys_reboot);

void __wrap_sys_reboot(int type)
{
	unsigned int key = arch_irq_lock();

	if (arch_irq_unlocked(key) && !k_is_in_isr()) {
		arch_irq_unlock(key);
		profbuf_zephyr_dump();
	} else {
		profbuf_zephyr_dump_in_fault();
	}
	__real_sys_reboot(type);
}
#endif

#ifdef CONFIG_PROFBUF_DUMP_ON_FATAL_ERROR
DECLARE_WRAPPER(z_fatal_error);

/*
 * The dump comes first, because the handler may never return, and Twister stops reading at its
 * message. But the handler may also let the system go on, and with it a thread that is exporting.
 * So in that case the dump waits until the system halts or reboots.
 */
void __wrap_z_fatal_error(unsigned int reason, const struct arch_esf *esf)
{
	if (!profbuf_zephyr_exporter)
		profbuf_zephyr_dump_in_fault();
	__real_z_fatal_error(reason, esf);
}

/* The kernel's own is weak too, and comes later in the link. A board's or the application's wins. */
FUNC_NORETURN __weak void arch_system_halt(unsigned int reason)
{
	(void)arch_irq_lock();
	if (profbuf_zephyr_exporter)
		profbuf_zephyr_dump_in_fault();
	for (;;)
		;
}
#endif

#if CONFIG_PROFBUF_DUMP_SECONDS
static void dump_regularly(void *unused1, void *unused2, void *unused3)
{
	for (;;) {
		k_sleep(K_SECONDS(CONFIG_PROFBUF_DUMP_SECONDS));
		profbuf_zephyr_dump();
	}
}

K_THREAD_DEFINE(profbuf, CONFIG_PROFBUF_DUMP_STACK_SIZE, dump_regularly, NULL, NULL, NULL,
		K_LOWEST_APPLICATION_THREAD_PRIO, 0, 0);
#endif
