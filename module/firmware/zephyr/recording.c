// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Starts the recording, and lets threads take turns to export it. CMakeLists.txt defines
 * PROFBUF_IMAGE_NAME, and PROFBUF_GCC_COUNTERS, which is 1 for coverage without the GCC plugin.
 */
#include "glue.h"

#include <zephyr/drivers/entropy.h>
#include <zephyr/init.h>

static K_MUTEX_DEFINE(export_lock);

const struct k_thread *profbuf_zephyr_exporter;

/*
 * The test generators are of no use here. They give the same id at every boot, and the host
 * would take two runs for copies of one.
 */
__weak uint64_t profbuf_zephyr_recording_id(void)
{
#ifdef CONFIG_ENTROPY_HAS_DRIVER
	const struct device *source = DEVICE_DT_GET_OR_NULL(DT_CHOSEN(zephyr_entropy));
	uint64_t id;

	if (device_is_ready(source) && !entropy_get_entropy(source, (uint8_t *)&id, sizeof(id)))
		return id;
#endif
	return 0;
}

/* Only the first call counts. An export that comes before the drivers are ready has no id. */
static void start_recording(uint64_t id)
{
	static atomic_t started;

	if (atomic_cas(&started, false, true))
		profbuf_init(PROFBUF_IMAGE_NAME, id);
}

static int start_with_id(void)
{
	start_recording(profbuf_zephyr_recording_id());
	return 0;
}
SYS_INIT(start_with_id, APPLICATION, 0);

#ifdef CONFIG_PROFBUF_CALLS
DEFINE_TABLE(arcs, CONFIG_PROFBUF_CALL_SLOTS);

static int start_calls(void)
{
	return profbuf_calls_start(arcs, sizeof(arcs));
}
SYS_INIT(start_calls, EARLY, 0);
#endif

static void set_exporter(const struct k_thread *thread)
{
	profbuf_zephyr_exporter = thread;
	if (IS_ENABLED(CONFIG_PROFBUF_TASKS))
		profbuf_zephyr_note_thread();
}

static int send(const struct profbuf_sink *sink, const char *label, unsigned int flags)
{
	return label ? profbuf_mark(sink, label, flags) : profbuf_dump(sink, flags);
}

/* If the system cannot be stopped, the host holds back GCC's own counts, and says so. */
static int stop_and_send(const struct profbuf_sink *sink, const char *label)
{
	unsigned int key;
	int result;

	if (!PROFBUF_GCC_COUNTERS || sink->write != profbuf_zephyr_console.write ||
	    !profbuf_zephyr_quiesce(&key))
		return send(sink, label, 0);
	result = send(&profbuf_zephyr_polled_console, label, PROFBUF_QUIESCENT);
	irq_unlock(key);
	return result;
}

int profbuf_zephyr_export(const struct profbuf_sink *sink, const char *label)
{
	int result;

	if (k_is_in_isr() || k_is_pre_kernel())
		return PROFBUF_ERR_INVALID;
	if (IS_ENABLED(CONFIG_MULTITHREADING)) {
		k_mutex_lock(&export_lock, K_FOREVER);
		set_exporter(k_current_get());
	}
	start_recording(0);
	result = stop_and_send(sink, label);
	if (IS_ENABLED(CONFIG_MULTITHREADING)) {
		set_exporter(NULL);
		k_mutex_unlock(&export_lock);
	}
	return result;
}

int profbuf_zephyr_dump(void)
{
	return profbuf_zephyr_export(&profbuf_zephyr_console, NULL);
}

int profbuf_zephyr_mark(const char *label)
{
	return label ? profbuf_zephyr_export(&profbuf_zephyr_console, label) : PROFBUF_ERR_INVALID;
}

void profbuf_zephyr_dump_in_fault(void)
{
	/* If the dump itself faults, the second fault must reach Zephyr's handler. */
	static atomic_t dumping;
	unsigned int key = arch_irq_lock();

	if (atomic_cas(&dumping, false, true)) {
		start_recording(0);
		profbuf_dump_in_fault(&profbuf_zephyr_polled_console);
		atomic_clear(&dumping);
	}
	arch_irq_unlock(key);
}
