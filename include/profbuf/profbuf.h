/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * profbuf for firmware and for processes: no libc, no heap, no constructors.
 *
 * Build with the fragments in module/firmware, call profbuf_init() once and
 * profbuf_dump() at will. Documentation/firmware.md is the manual.
 *
 * profbuf_sample(), profbuf_sample_skipped(), profbuf_task_switch() and the compiler's hooks are
 * safe at any time. The other functions must not be called from two contexts at once.
 */
#ifndef PROFBUF_PROFBUF_H
#define PROFBUF_PROFBUF_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#include "scope.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Functions return 0 or a positive value on success, and one of these on failure. */
enum profbuf_error {
	PROFBUF_ERR_SINK = -1, /* the sink failed */
	PROFBUF_ERR_BUSY = -2, /* an export is in progress, or the thing has started already */
	PROFBUF_ERR_INVALID = -3, /* an argument is out of range */
	PROFBUF_ERR_CLANG = -4, /* objects that Clang instrumented cannot be pulled */
};

enum profbuf_form {
	PROFBUF_BINARY,
	PROFBUF_TEXT, /* short printable lines that can share a console */
};

/**
 * struct profbuf_sink - where a stream goes
 * @write: takes up to @size bytes and returns how many it took: 0 if it is busy,
 *	or a negative value to end the export. What it leaves is offered again.
 *	In the text form it is offered one line, or the rest of one, at a time.
 * @context: passed to @write
 * @form: binary or text
 */
struct profbuf_sink {
	long (*write)(void *context, const void *data, size_t size);
	void *context;
	enum profbuf_form form;
};

/**
 * struct profbuf_uart - a device that takes a byte at a time
 * @put: sends one byte, or returns false if the device is busy
 * @acquire: optional; keeps other output off the device, or returns false if
 *	that is not possible now
 * @release: optional; undoes @acquire
 */
struct profbuf_uart {
	bool (*put)(uint8_t byte);
	bool (*acquire)(void);
	void (*release)(void);
};

/**
 * profbuf_uart_sink() - a sink for a UART or the like
 * @uart: must stay valid as long as the sink
 * @form: with PROFBUF_TEXT, a line that has begun is finished before the device is
 *	released, so a console can share it. With PROFBUF_BINARY it never waits.
 *
 * Return: the sink.
 */
struct profbuf_sink profbuf_uart_sink(const struct profbuf_uart *uart, enum profbuf_form form);

/**
 * struct profbuf_memory - room for a capture
 * @data: its start
 * @size: its bytes
 * @used: those that hold the capture; a sink appends to them
 */
struct profbuf_memory {
	void *data;
	size_t size;
	size_t used;
};

/**
 * profbuf_memory_sink() - a sink that fills memory, and fails when that is full
 * @memory: must stay valid as long as the sink
 * @form: binary or text
 *
 * Return: the sink.
 */
struct profbuf_sink profbuf_memory_sink(struct profbuf_memory *memory, enum profbuf_form form);

/**
 * profbuf_init() - start the recording
 * @image: the program's name; the string must stay valid
 * @recording: an id that differs at each boot and on each board, from a random
 *	source or a counter that survives reset. With 0 the host cannot tell a
 *	copy of a capture from a second run.
 *
 * Counters run from the first instruction, and this leaves them as they are.
 *
 * Counters that are built with PROFBUF_RETAIN survive a warm reset. If this build has left some,
 * their recording goes on and @recording is not used. Otherwise this clears them.
 */
void profbuf_init(const char *image, uint64_t recording);

/* With PROFBUF_RETAIN, a static table of calls or samples that has this survives a reset too. */
#define PROFBUF_RETAINED __attribute__((section(".noinit.profbuf")))

/**
 * profbuf_forget() - have the next profbuf_init() clear the retained counts
 *
 * Call it first if the reset may have damaged RAM, as a brown-out can.
 */
void profbuf_forget(void);

/*
 * The caller vouches that no instrumented code is running, or preempted, during the
 * export. With Clang, it also vouches that none is waiting for a call to return. This
 * matters only to the compiler's own counters: the GCC plugin's are right at any moment.
 */
#define PROFBUF_QUIESCENT 0x1

/*
 * The dump is one of an endless series, so a log may well end in the middle of it. The host then
 * uses what has arrived, and the dump before for the rest, and gives no warning.
 */
#define PROFBUF_PERIODIC 0x10

/**
 * profbuf_dump() - write one snapshot
 * @sink: where to; it is offered its bytes until it has taken them all
 * @flags: PROFBUF_QUIESCENT, PROFBUF_PERIODIC or 0
 *
 * Return: 0, or a negative enum profbuf_error.
 */
int profbuf_dump(const struct profbuf_sink *sink, unsigned int flags);

/**
 * profbuf_dump_in_fault() - write one snapshot from a fault handler
 * @sink: where to; it must work without interrupts. A UART's @acquire and @release are left out.
 *
 * This abandons any export in progress, so the code that faulted must not go on afterwards.
 * It works even before profbuf_init().
 *
 * Return: 0 or PROFBUF_ERR_SINK.
 */
int profbuf_dump_in_fault(const struct profbuf_sink *sink);

/**
 * profbuf_dump_begin() - start a snapshot that profbuf_pull() will write
 * @sink: where to; it must stay valid until the export ends
 * @flags: as for profbuf_dump()
 *
 * This and profbuf_mark_begin() refuse a program that has counters from Clang.
 *
 * Return: 0, or a negative enum profbuf_error.
 */
int profbuf_dump_begin(const struct profbuf_sink *sink, unsigned int flags);

/**
 * profbuf_mark() - close the open interval, and write it
 * @sink: where to; it is offered its bytes until it has taken them all
 * @label: names the interval; at most 255 bytes, and may be empty
 * @flags: PROFBUF_QUIESCENT or 0
 *
 * It writes the counts since the start and clears none, so any later snapshot makes up
 * for it in the totals. If the sink fails before the first count, the interval stays
 * open. If it fails later, the host cannot tell this interval from the next, and says so.
 *
 * Return: 0, or a negative enum profbuf_error.
 */
int profbuf_mark(const struct profbuf_sink *sink, const char *label, unsigned int flags);

/**
 * profbuf_mark_begin() - start a mark that profbuf_pull() will write
 * @sink: where to; it must stay valid until the export ends
 * @label: as for profbuf_mark(); it too must stay valid
 * @flags: PROFBUF_QUIESCENT or 0
 *
 * Return: 0, or a negative enum profbuf_error.
 */
int profbuf_mark_begin(const struct profbuf_sink *sink, const char *label, unsigned int flags);

/**
 * profbuf_pull() - do a little of the export in progress
 *
 * It calls the sink at most once and waits for nothing else, so an idle task can call it.
 *
 * Return: 1 while there is more to do, 0 at the end or with no export in
 * progress, or a negative enum profbuf_error, which ends the export.
 */
int profbuf_pull(void);

/*
 * The words of uint64_t that hold so many pointers and other bytes. The sizes below count the
 * fields of profbuf's private structs so, and the library's build checks them.
 */
#define PROFBUF_WORDS(pointers, bytes) ((__SIZEOF_POINTER__ * (pointers) + (bytes) + 7) / 8)

/* A slot is two addresses and a count. In a 64-bit process it is padded to a power of two. */
#define PROFBUF_SLOT_WORDS PROFBUF_WORDS(4, 0)

/*
 * The length of an array of uint64_t that holds a table. @slots is a power of two
 * from 16 to 2^20, and somewhat more than the distinct arcs or addresses to expect.
 */
#define PROFBUF_TABLE_WORDS(slots) (PROFBUF_WORDS(3, 24) + PROFBUF_SLOT_WORDS * (slots))

/**
 * profbuf_calls_start() - count the arcs into code that was compiled with -pg
 * @table: PROFBUF_TABLE_WORDS() words, which profbuf keeps for good
 * @size: of @table, in bytes
 *
 * Calls that find the table full are counted as lost.
 *
 * Return: 0, PROFBUF_ERR_INVALID if @size is too small, or PROFBUF_ERR_BUSY if
 * calls are counted already.
 */
int profbuf_calls_start(uint64_t *table, size_t size);

/**
 * profbuf_samples_start() - count the addresses that are given to profbuf_sample()
 * @table: PROFBUF_TABLE_WORDS() words, which profbuf keeps for good
 * @size: of @table, in bytes
 * @rate: how often a second the application's timer takes a sample; not 0
 *
 * The host takes @rate on trust, unless it is measured with profbuf_samples_clock().
 *
 * Return: as for profbuf_calls_start().
 */
int profbuf_samples_start(uint64_t *table, size_t size, uint32_t rate);

/**
 * profbuf_samples_start_packed() - the same for bare metal, with more code and less RAM
 * @memory: as for profbuf_samples_start(), but an address takes only 4 bytes
 * @size: of @memory, in bytes
 * @rate: as for profbuf_samples_start()
 *
 * Once @memory is three quarters full, a sample at a new address may be counted at one that is less
 * than 32 bytes away, and the host says how many were. @memory must not be PROFBUF_RETAINED.
 *
 * Return: as for profbuf_calls_start().
 */
int profbuf_samples_start_packed(uint64_t *memory, size_t size, uint32_t rate);

/* The words that hold this many distinct values, over all top-N sites and indirect calls. */
#define PROFBUF_VALUES_WORDS(values) (PROFBUF_WORDS(9, 40) + PROFBUF_WORDS(2, 16) * (values))

/**
 * profbuf_values_start() - keep the value profiles of code built with the GCC plugin
 * @memory: PROFBUF_VALUES_WORDS() words, which profbuf keeps for good
 * @size: of @memory, in bytes
 *
 * Events whose value finds @memory full are counted as lost.
 *
 * Return: as for profbuf_calls_start().
 */
int profbuf_values_start(uint64_t *memory, size_t size);

/**
 * profbuf_sample() - count one sample, from a timer's interrupt
 * @pc: the address of the instruction that was interrupted
 */
void profbuf_sample(uintptr_t pc);

/**
 * profbuf_sample_skipped() - say that the timer has left out a sample, as in a tickless sleep
 *
 * The time until the next sample then does not count towards the measured rate.
 */
void profbuf_sample_skipped(void);

/**
 * profbuf_interrupted_pc() - find the address for profbuf_sample()
 *
 * Call it from the interrupt's handler, before that lets other interrupts in. A 32-bit Cortex-A or
 * Cortex-R also needs PROFBUF_IRQ_ENTRY(). A Cortex-M has PROFBUF_SAMPLING_HANDLER() instead.
 *
 * Return: the address of the instruction that this core's latest interrupt came before.
 */
uintptr_t profbuf_interrupted_pc(void);

#if defined(__arm__) && defined(__ARM_ARCH_ISA_ARM)
extern uintptr_t profbuf_irq_entry_lr[16];

/**
 * PROFBUF_IRQ_ENTRY() - define an entry for the IRQ or FIQ vector that notes the address
 * @name: what the vector jumps to
 * @next: the entry code that it jumped to before, which then runs with every register unchanged
 *
 * These cores keep the address only in lr, which a handler's first call overwrites. This takes
 * eight bytes of the mode's stack. A firmware can have one such entry.
 */
#define PROFBUF_IRQ_ENTRY(name, next)                                                             \
	uintptr_t profbuf_irq_entry_lr[16];                                                       \
	void name(void), next(void);                                                              \
	__attribute__((naked, no_instrument_function, no_profile_instrument_function)) void name( \
		void)                                                                             \
	{                                                                                         \
		__asm__("push {r0, r1}\n"                                                         \
			"mrc p15, 0, r0, c0, c0, 5\n"                                             \
			"orr r0, r0, r0, lsr #6\n"                                                \
			"and r0, r0, #15\n"                                                       \
			"ldr r1, 1f\n"                                                            \
			"str lr, [r1, r0, lsl #2]\n"                                              \
			"pop {r0, r1}\n"                                                          \
			"ldr pc, 2f\n"                                                            \
			".balign 4\n"                                                             \
			"1: .word %c0\n"                                                          \
			"2: .word %c1"                                                            \
			:                                                                         \
			: "i"(profbuf_irq_entry_lr), "i"(next));                                  \
	}
#endif

/**
 * struct profbuf_clock - what times are measured with
 * @read: returns ticks, in any context and without instrumentation; or NULL for the
 *	port's cycle counter
 * @rate: ticks a second. The hosted port fills it in for its own clock.
 * @last: the port's own; zero
 */
struct profbuf_clock {
	uint64_t (*read)(void);
	uint64_t rate;
	uint64_t last;
};

/**
 * profbuf_samples_clock() - measure the rate of the samples, on bare metal
 * @clock: it should run on while the core sleeps
 *
 * The host then uses the measured rate in place of a wrong one. profbuf_tasks_start() calls this
 * with its own clock.
 *
 * Return: 0, PROFBUF_ERR_BUSY the second time, or PROFBUF_ERR_INVALID if the clock is refused as
 * by profbuf_scopes_start().
 */
int profbuf_samples_clock(struct profbuf_clock *clock);

#define PROFBUF_SCOPES_WORDS \
	PROFBUF_WORDS(6, 8 + sizeof(struct profbuf_site) + sizeof(struct profbuf_timer))

/**
 * profbuf_scopes_start() - time each PROFBUF_SCOPE() and PROFBUF_FUNCTION()
 * @memory: PROFBUF_SCOPES_WORDS words, which profbuf keeps for good
 * @clock: kept too
 *
 * Return: 0, PROFBUF_ERR_INVALID if the clock has no rate or is a cycle counter that
 * stands still, or PROFBUF_ERR_BUSY if scopes are timed already.
 */
int profbuf_scopes_start(uint64_t *memory, struct profbuf_clock *clock);

/* The length of an array of uint64_t that holds @count stacks of @depth calls. */
#define PROFBUF_STACKS_WORDS(count, depth) \
	(PROFBUF_WORDS(9, 40) + (count) * (PROFBUF_WORDS(3, 20) + PROFBUF_WORDS(5, 20) * (depth)))

/**
 * struct profbuf_timing - what timing functions takes; profbuf keeps all that it points to
 * @clock: measures the times
 * @task: returns the running task's handle, without instrumentation. Where the port
 *	cannot tell that an interrupt is running, it returns another value for each
 *	that can nest. NULL where there are no tasks, for threads, and where
 *	profbuf_task_switch() says which task runs.
 * @table: PROFBUF_TABLE_WORDS() words; an arc takes two slots, and one arc is profbuf's
 * @table_size: in bytes
 * @stacks: PROFBUF_STACKS_WORDS() words. Each task and interrupt holds a stack while
 *	it is in a timed function.
 * @stacks_size: in bytes
 * @depth: calls in each stack; deeper ones are counted and not timed
 */
struct profbuf_timing {
	struct profbuf_clock *clock;
	uintptr_t (*task)(void);
	uint64_t *table;
	size_t table_size;
	uint64_t *stacks;
	size_t stacks_size;
	uint32_t depth;
};

/**
 * profbuf_timing_start() - time the code that was compiled with -finstrument-functions
 * @setup: its clock and memory
 *
 * Return: as for profbuf_calls_start().
 */
int profbuf_timing_start(const struct profbuf_timing *setup);

/* The length of an array of uint64_t that holds a tree of so many nodes, up to 2^18. */
#define PROFBUF_TREE_WORDS(nodes) (PROFBUF_WORDS(2, 32) + ((nodes) + 4) * PROFBUF_WORDS(4, 16))

/**
 * profbuf_tree_start() - add up the timed calls by whole stack, after profbuf_timing_start()
 * @memory: PROFBUF_TREE_WORDS() words, which profbuf keeps for good. Each distinct chain of
 *	functions takes a node, and so does each name of a task.
 * @size: of @memory, in bytes
 *
 * The last quarter of the nodes is kept for ever shallower stacks. A call that finds no node is
 * counted as lost, and its time goes to its nearest caller that has one.
 *
 * Return: 0, PROFBUF_ERR_BUSY the second time, or PROFBUF_ERR_INVALID if @size is too small or
 * timing has not started.
 */
int profbuf_tree_start(uint64_t *memory, size_t size);

/* The bytes of a task's name that are kept. */
#define PROFBUF_TASK_NAME 23

/* The length of an array of uint64_t that holds the figures of so many names of tasks. */
#define PROFBUF_TASKS_WORDS(names) \
	(PROFBUF_WORDS(7, 24) + ((names) + 1) * PROFBUF_WORDS(1, 24 + PROFBUF_TASK_NAME + 1))

/**
 * profbuf_tasks_start() - count the switches, time and samples of an RTOS's tasks
 * @memory: PROFBUF_TASKS_WORDS() words, which profbuf keeps for good
 * @size: of @memory, in bytes
 * @clock: kept too
 *
 * Tasks whose names find @memory full are counted together, and as a loss. A Linux
 * process has no such function.
 *
 * Return: 0, PROFBUF_ERR_BUSY if tasks are counted already, or PROFBUF_ERR_INVALID if
 * @size is too small, or the clock has no rate or is a cycle counter that stands still.
 */
int profbuf_tasks_start(uint64_t *memory, size_t size, struct profbuf_clock *clock);

/**
 * profbuf_tasks_start_smp() - the same for a scheduler that runs on several cores
 * @memory: PROFBUF_TASKS_WORDS() words, in which each core but the first counts as a name
 * @size: of @memory, in bytes
 * @clock: one that the cores share
 * @cores: how many there are
 * @core_id: returns the caller's core, from 0, in any context and without instrumentation
 *
 * Return: as for profbuf_tasks_start().
 */
int profbuf_tasks_start_smp(uint64_t *memory, size_t size, struct profbuf_clock *clock,
			    unsigned int cores, unsigned int (*core_id)(void));

/**
 * profbuf_task_switch() - say which task runs on this core from now on
 * @task: its handle
 * @name: is copied. Tasks that have one name are counted together. With NULL or an
 *	empty name, the handle stands for the name.
 *
 * The scheduler calls this as it switches a task in, where no other switch can interrupt
 * it. It does nothing before profbuf_tasks_start(). The timed functions of a task stop
 * gaining time while the task is switched out.
 */
void profbuf_task_switch(uintptr_t task, const char *name);

/**
 * profbuf_task_ended() - free the stack of a task that was deleted in a timed function
 * @task: its handle. Threads need no such call.
 *
 * With profbuf_task_switch(), its calls in progress end here. Otherwise they are a loss.
 */
void profbuf_task_ended(uintptr_t task);

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
/**
 * PROFBUF_SAMPLING_HANDLER() - define an exception handler that takes a sample
 * @name: the handler for the vector table
 * @next: a global function of type void (void) with C linkage, which then runs as if
 *	it were the handler
 */
#define PROFBUF_SAMPLING_HANDLER(name, next)                                                      \
	void name(void), next(void);                                                              \
	__attribute__((naked, no_instrument_function, no_profile_instrument_function)) void name( \
		void)                                                                             \
	{                                                                                         \
		__asm__("ldr r0, =%c0\n"                                                          \
			"ldr r1, =profbuf_sample_exception\n"                                     \
			"bx r1\n"                                                                 \
			".ltorg"                                                                  \
			:                                                                         \
			: "X"(next));                                                             \
	}
#endif

#ifdef __cplusplus
}
#endif

#endif
