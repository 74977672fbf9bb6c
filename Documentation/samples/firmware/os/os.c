// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The sample's scheduler and its console. The scheduler tells profbuf of each switch.
 */
#include <profbuf/profbuf.h>

#include "os.h"

#define MAX_TASKS 4
#define STACK_WORDS 128

static struct task {
	void *stack;
	const char *name;
	void (*run)(void);
	uint64_t memory[STACK_WORDS];
} tasks[MAX_TASKS], *current;

static unsigned int spawned, left;
static unsigned int console_taken;
static volatile uint32_t ticks;

/* From os/sections.ld */
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];

void os_reset(void)
{
	const uint32_t *from = data_image;

	for (uint32_t *to = data_start; to != data_end; to++)
		*to = *from++;
	for (uint32_t *to = bss_start; to != bss_end; to++)
		*to = 0;
	main();
	board_halt();
}

static void run_task(void)
{
	current->run();
	__atomic_fetch_sub(&left, 1, __ATOMIC_SEQ_CST);
	__atomic_store_n(&current->run, 0, __ATOMIC_SEQ_CST);
	for (;;)
		;
}

void os_spawn_named(const char *name, void (*task)(void))
{
	struct task *new = &tasks[spawned++];

	new->name = name;
	new->run = task;
	new->stack = board_first_frame(new->memory + STACK_WORDS, run_task);
	left++;
}

unsigned int os_tasks_left(void)
{
	return __atomic_load_n(&left, __ATOMIC_SEQ_CST);
}

uintptr_t os_current_task(void)
{
	return (uintptr_t)current;
}

uint64_t os_ticks(void)
{
	return ticks;
}

/* One task never returns. */
void *os_switch(void *stack)
{
	if (current) {
		current->stack = stack;
		ticks++;
	}
	do {
		current = current && current + 1 < tasks + spawned ? current + 1 : tasks;
	} while (!current->run);
	profbuf_task_switch((uintptr_t)current, current->name);
	return current->stack;
}

bool os_console_acquire(void)
{
	return !__atomic_exchange_n(&console_taken, 1, __ATOMIC_ACQUIRE);
}

void os_console_release(void)
{
	__atomic_store_n(&console_taken, 0, __ATOMIC_RELEASE);
}

static void print(const char *text)
{
	while (*text)
		text += board_put(*text);
}

void os_log(const char *text, uint32_t number)
{
	char digits[sizeof(" 4294967295")], *at = digits + sizeof(digits) - 1;

	*at = '\0';
	do {
		*--at = (char)('0' + number % 10);
		number /= 10;
	} while (number);
	*--at = ' ';

	while (!os_console_acquire())
		;
	print(text);
	print(at);
	print("\r\n");
	os_console_release();
}
