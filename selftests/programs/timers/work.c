// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "timers.h"

#include "../../modules/pbtime/spins.h"

static jmp_buf landing;

APART void fall(int calls) /* NOLINT(misc-no-recursion) */
{
	flat_1();
	if (calls > 1)
		fall(calls - 1);
	else if (calls == 1)
		longjmp(landing, 1);
}

/* Many more calls go unended than a stack has frames. */
APART void jumps(void)
{
	for (volatile int i = 0; i < 100; i++) {
		if (!setjmp(landing))
			fall(3);
	}
	flat_2();
}

APART void overflow(void)
{
	recurse(100);
	flat_2();
}

static inline __attribute__((always_inline)) void inlined(void)
{
	spin_ms(2);
	flat_1();
}

APART void inlining(void)
{
	inlined();
	inlined();
}

static void run_threads(void *(*run)(void *), int at_once, int rounds)
{
	pthread_t threads[2];

	while (rounds--) {
		for (int i = 0; i < at_once; i++) {
			if (pthread_create(&threads[i], NULL, run, NULL))
				abort();
		}
		for (int i = 0; i < at_once; i++)
			pthread_join(threads[i], NULL);
	}
}

static void *hammer(void *unused)
{
	for (int i = 0; i < 100000; i++)
		flat_4();
	return unused;
}

static void threads(void)
{
	run_threads(hammer, 2, 2);
}

static void *doomed(void *unused)
{
	flat_1();
	pthread_exit(unused);
}

/* Many more die than there are stacks. */
static void deaths(void)
{
	run_threads(doomed, 1, 20);
}

APART void straddle(void)
{
	flat_4();
	mark("one");
	flat_4();
	flat_4();
	spin_ms(1);
}

static void marks(void)
{
	straddle();
	mark("two");
}

static void on_enter(const char *name, void **data)
{
	*data = (void *)name;
	spin_ms(100);
}

static void on_leave(const char *name, void **data, uint64_t ticks)
{
	if (*data == name && !strcmp(name, "four ms") && ticks == 4000)
		flat_1();
}

static void callbacks(void)
{
	static const struct profbuf_callbacks own = { on_enter, on_leave };

	profbuf_scope_callbacks(&own);
	flat_4();
	profbuf_scope_callbacks(NULL);
	flat_4();
}

#define WORK(function) .name = #function, .run = function

int work(const char *name)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} works[] = {
		{ WORK(spins) },   { WORK(jumps) },  { WORK(overflow) }, { WORK(inlining) },
		{ WORK(threads) }, { WORK(deaths) }, { WORK(marks) },	 { WORK(callbacks) },
	};

	for (size_t i = 0; i < sizeof(works) / sizeof(*works); i++) {
		if (!strcmp(name, works[i].name)) {
			works[i].run();
			return 0;
		}
	}
	return 1;
}
