// SPDX-License-Identifier: GPL-2.0
/*
 * A last snapshot, printed on the console when the kernel panics.
 *
 * The other CPUs have been stopped wherever they were, so no lock can be taken and
 * no allocator called. What draining the tables needs was set aside beforehand.
 */
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "console.h"
#include "panic.h"
#include "snapshot.h"

/* Room for some ten thousand arcs and names that no snapshot has seen yet. */
#define RESERVE_SIZE SZ_1M

static bool dump_on_panic;
module_param(dump_on_panic, bool, 0444);
MODULE_PARM_DESC(dump_on_panic, "Print a text capture on the console if the kernel panics");

/* A serial line takes about ten seconds for these, and the totals' seal has to wait. */
static unsigned int panic_interval_bytes = SZ_64K;
module_param(panic_interval_bytes, uint, 0644);
MODULE_PARM_DESC(panic_interval_bytes, "How much of the newest closed intervals a panic prints");

static u8 *reserve;
static size_t reserve_used;
static bool panicking;

void *profbuf_alloc(size_t size)
{
	if (!panicking)
		return kzalloc(size, GFP_KERNEL);

	size = ALIGN(size, sizeof(u64));
	if (size > RESERVE_SIZE - reserve_used)
		return NULL;
	reserve_used += size;
	return reserve + reserve_used - size;
}

static int dump(struct notifier_block *block, unsigned long event, void *message)
{
	static u8 line[PROFBUF_TEXT_LINE];
	struct profbuf_encoder enc = { .sink = &profbuf_console,
				       .buffer = line,
				       .size = sizeof(line) };

	/* Had the dump itself crashed, a second attempt would only do the same. */
	if (panicking)
		return NOTIFY_DONE;
	panicking = true;
	profbuf_snapshot_put_panic(&enc, READ_ONCE(panic_interval_bytes));
	profbuf_flush(&enc);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = dump };

int profbuf_panic_init(void)
{
	if (!dump_on_panic)
		return 0;
	reserve = kvzalloc(RESERVE_SIZE, GFP_KERNEL);
	if (!reserve)
		return -ENOMEM;
	return atomic_notifier_chain_register(&panic_notifier_list, &notifier);
}

void profbuf_panic_uninit(void)
{
	if (reserve)
		atomic_notifier_chain_unregister(&panic_notifier_list, &notifier);
	kvfree(reserve);
}
