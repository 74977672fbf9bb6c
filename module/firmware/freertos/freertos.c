// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Joins profbuf to FreeRTOS. It needs only the kernel's trace macros and a task of its own, so the
 * port keeps its tick's handler, and the application keeps its hooks. It must not be instrumented.
 */
#include "FreeRTOS.h"
#include "semphr.h"
#include "task.h"

#ifndef PROFBUF_FREERTOS_H
#error "profbuf: end FreeRTOSConfig.h with #include <profbuf/freertos.h>"
#endif

#if !configUSE_MUTEXES || !INCLUDE_vTaskDelay
#error "profbuf: set configUSE_MUTEXES and INCLUDE_vTaskDelay to 1 in FreeRTOSConfig.h"
#endif

/* A trace macro uses one of profbuf's if its text gets shorter once that one is empty. */
#define TEXT_SIZE(...) sizeof(#__VA_ARGS__)
#define EXPANDED_SIZE(...) TEXT_SIZE(__VA_ARGS__)
#define REQUIRE_USE(name, argument)                                         \
	_Static_assert(name##_SIZE != EXPANDED_SIZE(trace##name(argument)), \
		       "profbuf: your trace" #name " must also call PROFBUF_" #name)

enum {
	TASK_SWITCHED_IN_SIZE = EXPANDED_SIZE(traceTASK_SWITCHED_IN()),
	TASK_INCREMENT_TICK_SIZE = EXPANDED_SIZE(traceTASK_INCREMENT_TICK(0)),
	INCREASE_TICK_COUNT_SIZE = EXPANDED_SIZE(traceINCREASE_TICK_COUNT(0)),
	TASK_DELETE_SIZE = EXPANDED_SIZE(traceTASK_DELETE(0)),
};

#undef PROFBUF_TASK_SWITCHED_IN
#undef PROFBUF_TASK_INCREMENT_TICK
#undef PROFBUF_INCREASE_TICK_COUNT
#undef PROFBUF_TASK_DELETE
#define PROFBUF_TASK_SWITCHED_IN()
#define PROFBUF_TASK_INCREMENT_TICK()
#define PROFBUF_INCREASE_TICK_COUNT(...)
#define PROFBUF_TASK_DELETE(...)

REQUIRE_USE(TASK_SWITCHED_IN, /* none */);
REQUIRE_USE(TASK_INCREMENT_TICK, 0);
REQUIRE_USE(INCREASE_TICK_COUNT, 0);
REQUIRE_USE(TASK_DELETE, 0);

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define CORTEX_M
#endif

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#define CORES configNUMBER_OF_CORES
#define CORE_ID() portGET_CORE_ID()
#else
#define CORES 1
#define CORE_ID() 0
#endif

/* The settings that FreeRTOSConfig.h can change. Documentation/freertos.md explains them. */
#ifndef PROFBUF_FREERTOS_PERIOD_MS
#define PROFBUF_FREERTOS_PERIOD_MS 5000
#endif
#ifndef PROFBUF_FREERTOS_STACK
#define PROFBUF_FREERTOS_STACK (configMINIMAL_STACK_SIZE + 96)
#endif
#ifndef PROFBUF_FREERTOS_TASKS
#define PROFBUF_FREERTOS_TASKS 16
#endif
#ifndef PROFBUF_FREERTOS_SAMPLES
#define PROFBUF_FREERTOS_SAMPLES 512
#endif
#if !defined(PROFBUF_FREERTOS_ARCS) && defined(PROFBUF_WITH_TIMING)
#define PROFBUF_FREERTOS_ARCS 2048 /* a timed arc takes two slots */
#elif !defined(PROFBUF_FREERTOS_ARCS)
#define PROFBUF_FREERTOS_ARCS 1024
#endif
#ifndef PROFBUF_FREERTOS_STACKS
#define PROFBUF_FREERTOS_STACKS 10
#endif
#ifndef PROFBUF_FREERTOS_DEPTH
#define PROFBUF_FREERTOS_DEPTH 24
#endif
#ifndef PROFBUF_FREERTOS_TREE
#define PROFBUF_FREERTOS_TREE 0
#endif

#define IS_TABLE(slots) ((slots) >= 16 && __builtin_popcount(slots) == 1)

_Static_assert((!PROFBUF_FREERTOS_SAMPLES || IS_TABLE(PROFBUF_FREERTOS_SAMPLES)) &&
		       IS_TABLE(PROFBUF_FREERTOS_ARCS),
	       "profbuf: PROFBUF_FREERTOS_SAMPLES and _ARCS must be powers of two, from 16");

#if defined(PROFBUF_WITH_TIMING) && !PROFBUF_FREERTOS_TASKS
#error "profbuf: timing needs the tasks' switches, so PROFBUF_FREERTOS_TASKS must not be 0"
#endif

/*
 * The clock. Cycle counters are missing on small cores and stop while others sleep, so this is the
 * timer that drives the tick. Each kind defines start_clock(), which returns the rate,
 * read_clock(), and count_ticks().
 */
#if defined(PROFBUF_FREERTOS_CLOCK)

#define start_clock() (PROFBUF_FREERTOS_CLOCK_HZ)
#define count_ticks(ticks) ((void)(ticks))

static uint64_t read_clock(void)
{
	return PROFBUF_FREERTOS_CLOCK();
}

#elif defined(__riscv) && configMTIME_BASE_ADDRESS

#define start_clock() (configCPU_CLOCK_HZ)
#define count_ticks(ticks) ((void)(ticks))

static uint64_t read_clock(void)
{
	volatile uint32_t *mtime = (volatile uint32_t *)(configMTIME_BASE_ADDRESS);
	uint32_t high, low;

	do {
		high = mtime[1];
		low = mtime[0];
	} while (high != mtime[1]);
	return (uint64_t)high << 32 | low;
}

/* Tickless idle needs SysTick's flag, which a read clears. And each core has its own SysTick. */
#elif defined(CORTEX_M) && !configUSE_TICKLESS_IDLE && CORES == 1

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xe000e010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xe000e014)
#define SYSTICK_VALUE (*(volatile uint32_t *)0xe000e018)
#define SYSTICK_ON 0x1
#define SYSTICK_WRAPPED 0x10000

/* In some releases, the port gives this its default in its own source file. */
#ifdef configSYSTICK_CLOCK_HZ
#define SYSTICK_HZ (configSYSTICK_CLOCK_HZ)
#define SYSTICK_SOURCE 0x0
#else
#define SYSTICK_HZ (configCPU_CLOCK_HZ)
#define SYSTICK_SOURCE 0x4
#endif

static struct {
	/* When this period began, and the latest reading. */
	uint64_t base;
	uint64_t latest;
	uint32_t period;
	/* The flag has shown the wrap that the next tick stands for. */
	bool wrapped;
} systick;

/* Timers measure their own cost when they start, so SysTick then has to count already. */
static uint64_t start_clock(void)
{
	systick.period = SYSTICK_HZ / configTICK_RATE_HZ;
#ifdef PROFBUF_CALLBACKS
	if (!(SYSTICK_CONTROL & SYSTICK_ON)) {
		SYSTICK_RELOAD = systick.period - 1;
		SYSTICK_VALUE = 0;
		SYSTICK_CONTROL = SYSTICK_SOURCE | SYSTICK_ON;
	}
#endif
	return SYSTICK_HZ;
}

/*
 * The flag shows a wrap before its tick is handled. If a vendor's handler has cleared the flag, or
 * if another timer drives the tick, then the tick stands in for it.
 */
static uint64_t advance(bool at_tick)
{
	uint32_t mask, value, control;
	uint64_t now;

	__asm__ __volatile__("mrs %0, primask\n\tcpsid i" : "=r"(mask) : : "memory");
	value = SYSTICK_VALUE;
	control = SYSTICK_CONTROL;
	if (!(control & SYSTICK_ON) || SYSTICK_RELOAD != systick.period - 1)
		value = control = 0;
	if (control & SYSTICK_WRAPPED || (at_tick && !systick.wrapped)) {
		systick.base += systick.period;
		systick.wrapped = true;
		value = control ? SYSTICK_VALUE : 0;
	}
	systick.wrapped &= !at_tick;
	now = systick.base + (value ? systick.period - value : 0);
	if (now > systick.latest)
		systick.latest = now;
	now = systick.latest;
	__asm__ __volatile__("msr primask, %0" : : "r"(mask) : "memory");
	return now;
}

#define count_ticks(ticks) ((void)(ticks), advance(true))

static uint64_t read_clock(void)
{
	return advance(false);
}

#else

static volatile uint64_t tick_count;

#define start_clock() (configTICK_RATE_HZ)
#define count_ticks(ticks) (tick_count += (ticks))

static uint64_t read_clock(void)
{
	uint64_t now;

	do {
		now = tick_count;
	} while (now != tick_count);
	return now;
}

#endif

/* Where the tick interrupted a task. The tick has the lowest priority, so it never nests. */
#if defined(CORTEX_M)

#define SAMPLES PROFBUF_FREERTOS_SAMPLES

static uintptr_t interrupted_pc(void)
{
	const uintptr_t *frame;

	__asm__ __volatile__("mrs %0, psp" : "=r"(frame));
	return frame[6];
}

#elif defined(__riscv)

#define SAMPLES PROFBUF_FREERTOS_SAMPLES

static uintptr_t interrupted_pc(void)
{
	uintptr_t pc;

	__asm__ __volatile__("csrr %0, mepc" : "=r"(pc));
	return pc;
}

#else

#define SAMPLES 0
#define interrupted_pc() 0

#endif

static struct profbuf_clock clock_source;
static struct profbuf_sink output;
static struct profbuf_uart console;
static SemaphoreHandle_t console_mutex;

/* Held for each call into the export. It is NULL until the start. */
static SemaphoreHandle_t export_mutex;

void profbuf_freertos_tick(uint32_t suspended, uint32_t pended)
{
	if (!suspended && pended)
		return;
	count_ticks(1);
	if (SAMPLES)
		profbuf_sample(interrupted_pc());
}

void profbuf_freertos_slept(uint32_t ticks)
{
	count_ticks(ticks);
	if (SAMPLES && ticks)
		profbuf_sample_skipped();
}

#if defined(__riscv) && defined(PROFBUF_WITH_TIMING)

static struct {
	uintptr_t task, stack_low, stack_high;
} running;

/* The port's interrupts have their own stack and do not nest, so 1 can stand for them all. */
static uintptr_t current_context(void)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);

	if (running.task && (here < running.stack_low || here > running.stack_high))
		return 1;
	return running.task;
}

#define CURRENT_CONTEXT current_context

#endif

void profbuf_freertos_switched_in(const void *task, const char *name, const void *stack_low,
				  const void *stack_high)
{
#ifdef CURRENT_CONTEXT
	running.task = (uintptr_t)task;
	running.stack_low = (uintptr_t)stack_low;
	running.stack_high = (uintptr_t)stack_high;
#else
	(void)stack_low;
	(void)stack_high;
#endif
	if (PROFBUF_FREERTOS_TASKS)
		profbuf_task_switch((uintptr_t)task, name);
}

void profbuf_freertos_deleted(const void *task)
{
#ifdef PROFBUF_WITH_TIMING
	profbuf_task_ended((uintptr_t)task);
#else
	(void)task;
#endif
}

static bool take(SemaphoreHandle_t mutex)
{
	while (xSemaphoreTake(mutex, portMAX_DELAY) != pdTRUE)
		;
	return true;
}

static bool acquire_console(void)
{
	return take(console_mutex);
}

static void release_console(void)
{
	xSemaphoreGive(console_mutex);
}

struct profbuf_sink profbuf_freertos_console(bool (*put)(uint8_t byte), SemaphoreHandle_t mutex)
{
	console_mutex = mutex;
	console.put = put;
	console.acquire = mutex ? acquire_console : NULL;
	console.release = mutex ? release_console : NULL;
	return profbuf_uart_sink(&console, PROFBUF_TEXT);
}

/*
 * The mutex goes back after each line. FreeRTOS lets a task keep an inherited priority until it
 * holds no mutex at all, so otherwise one line of the log would raise this task for the whole dump.
 */
static void export_task(void *unused)
{
	(void)unused;
	for (;;) {
		int more;

		vTaskDelay(pdMS_TO_TICKS(PROFBUF_FREERTOS_PERIOD_MS));
		take(export_mutex);
		more = !profbuf_dump_begin(&output, PROFBUF_PERIODIC);
		while (more > 0) {
			xSemaphoreGive(export_mutex);
			taskYIELD();
			take(export_mutex);
			more = profbuf_pull();
		}
		xSemaphoreGive(export_mutex);
	}
}

/* The caller finishes a snapshot that the export's task has begun, as that task may be starved. */
static int send(const char *label)
{
	int result;

	if (!export_mutex)
		return PROFBUF_ERR_INVALID;
	take(export_mutex);
	while (profbuf_pull() > 0)
		;
	result = label ? profbuf_mark(&output, label, 0) : profbuf_dump(&output, 0);
	xSemaphoreGive(export_mutex);
	return result;
}

int profbuf_freertos_dump(void)
{
	return send(NULL);
}

int profbuf_freertos_mark(const char *label)
{
	return label ? send(label) : PROFBUF_ERR_INVALID;
}

static bool create_task(void)
{
	const UBaseType_t priority = tskIDLE_PRIORITY | portPRIVILEGE_BIT;
#if configSUPPORT_STATIC_ALLOCATION
	static StackType_t stack[PROFBUF_FREERTOS_STACK];
	static StaticSemaphore_t mutex;
	static StaticTask_t task;

	export_mutex = xSemaphoreCreateMutexStatic(&mutex);
	return !PROFBUF_FREERTOS_PERIOD_MS ||
	       xTaskCreateStatic(export_task, "profbuf", PROFBUF_FREERTOS_STACK, NULL, priority,
				 stack, &task);
#else
	export_mutex = xSemaphoreCreateMutex();
	return export_mutex && (!PROFBUF_FREERTOS_PERIOD_MS ||
				xTaskCreate(export_task, "profbuf", PROFBUF_FREERTOS_STACK, NULL,
					    priority, NULL) == pdPASS);
#endif
}

static unsigned int core_id(void)
{
	return CORE_ID();
}

/* Timed arcs are counted too, and timing takes over from counting. */
static int start_calls(void)
{
#if defined(PROFBUF_WITH_TIMING) || defined(PROFBUF_WITH_CALLS)
	static uint64_t arcs[PROFBUF_TABLE_WORDS(PROFBUF_FREERTOS_ARCS)];
#endif
#if defined(PROFBUF_WITH_TIMING)
	static uint64_t
		stacks[PROFBUF_STACKS_WORDS(PROFBUF_FREERTOS_STACKS, PROFBUF_FREERTOS_DEPTH)];
	static const struct profbuf_timing timing = {
		.clock = &clock_source,
#ifdef CURRENT_CONTEXT
		.task = CURRENT_CONTEXT,
#endif
		.table = arcs,
		.table_size = sizeof(arcs),
		.stacks = stacks,
		.stacks_size = sizeof(stacks),
		.depth = PROFBUF_FREERTOS_DEPTH,
	};
	static uint64_t tree[PROFBUF_TREE_WORDS(PROFBUF_FREERTOS_TREE)];
	int result = profbuf_timing_start(&timing);

	return result || !PROFBUF_FREERTOS_TREE ? result : profbuf_tree_start(tree, sizeof(tree));
#elif defined(PROFBUF_WITH_CALLS)
	return profbuf_calls_start(arcs, sizeof(arcs));
#else
	return 0;
#endif
}

static int start_scopes(void)
{
#ifdef PROFBUF_CALLBACKS
	static uint64_t scopes[PROFBUF_SCOPES_WORDS];

	return profbuf_scopes_start(scopes, &clock_source);
#else
	return 0;
#endif
}

int profbuf_freertos_start(const char *image, uint64_t recording, struct profbuf_sink sink)
{
	static uint64_t tasks[PROFBUF_TASKS_WORDS(PROFBUF_FREERTOS_TASKS + CORES - 1)];
	static uint64_t samples[PROFBUF_TABLE_WORDS(SAMPLES)];
	int result;

	if (export_mutex)
		return PROFBUF_ERR_BUSY;
	output = sink;
	clock_source.read = read_clock;
	clock_source.rate = start_clock();
	profbuf_init(image, recording);

	result = start_calls() ?: start_scopes();
	if (!result && SAMPLES > 0)
		result = profbuf_samples_start_packed(samples, sizeof(samples), configTICK_RATE_HZ);
	if (!result && SAMPLES > 0)
		result = profbuf_samples_clock(&clock_source);
	if (!result && PROFBUF_FREERTOS_TASKS > 0)
		result = profbuf_tasks_start_smp(tasks, sizeof(tasks), &clock_source, CORES,
						 CORES > 1 ? core_id : NULL);
	return result ?: create_task() ? 0 : PROFBUF_ERR_INVALID;
}
