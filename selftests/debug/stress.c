// SPDX-License-Identifier: GPL-2.0
/*
 * Races all that can be done to profbuf, for STRESS_SECONDS, in rounds. After each
 * round, its counts must agree with the test's own: exactly, unless a reset or a
 * stop was in the race, and then to within the calls that overlapped it.
 *
 * SEED fixes what each process does, but the scheduler still decides when.
 */
#include <time.h>

#include "actors.h"

/* A round that takes this long has hung. */
#define ROUND_LIMIT 300

enum hazard {
	STOPS = 1,
	RESETS = 2,
	RELOADS = 4,
	PROBING = 8, /* which keeps profbuf's lock so busy that most rounds do without */
};

static const struct actor {
	const char *name;
	int (*act)(void);
	int processes;
	unsigned int only_with;
} actors[] = {
	{ "workloads", work, 3, 0 },
	{ "driver reloads", reload_driver, 2, 0 },
	{ "parameter reads", read_parameter, 2, 0 },
	{ "reads", read_device, 1, 0 },
	{ "stalled reads", stall_reading, 1, 0 },
	{ "status requests", ask_status, 1, 0 },
	{ "netlink dumps", dump, 1, 0 },
	{ "netlink listeners", listen_to_events, 1, 0 },
	{ "marks", mark, 1, 0 },
	{ "starts", start, 1, 0 },
	{ "probe starts", probe, 1, PROBING },
	{ "killed clients", kill_client, 1, 0 },
	{ "CPU hotplugs", hotplug, 1, 0 },
	{ "stops", stop, 1, STOPS },
	{ "resets", reset, 1, RESETS },
	{ "profbuf reloads", reload_profbuf, 1, RELOADS },
};

#define ACTORS (sizeof(actors) / sizeof(actors[0]))

static atomic_ulong *actions_done;
static unsigned long exact_checks, bounded_checks;
static uint64_t stacks[PROFBUF_MEASURES]; /* at the last check */
static uint64_t longest_wait;

static void *share(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

/* How the device, the family, its group and a driver's symbols tell that profbuf is away. */
static bool is_absence(int error)
{
	return error == ENOENT || error == ENODEV || error == ENXIO || error == EINVAL ||
	       error == EPROTONOSUPPORT || error == EAGAIN;
}

static void play(size_t index, unsigned int hazards)
{
	do {
		int result = actors[index].act();

		if (result < 0 && !(hazards & RELOADS && is_absence(errno)))
			err(1, "%s", actors[index].name);
		actions_done[index] += !result;
		usleep(below(stage->pause));
	} while (!stage->over);
	_exit(0);
}

static void race(unsigned int hazards, unsigned int milliseconds)
{
	bool failed = false;
	int status;

	stage->over = false;
	for (size_t index = 0; index < ACTORS; index++) {
		if (actors[index].only_with & ~hazards)
			continue;
		for (int i = 0; i < actors[index].processes; i++) {
			if (!fork_seeded())
				play(index, hazards);
		}
	}
	usleep(milliseconds * 1000);
	stage->over = true;
	while (wait(&status) > 0)
		failed |= status != 0;
	if (failed)
		errx(1, "a process failed in the race");
}

/* What is forgotten is known from here on, so the next check can be exact. */
static void check_measure(int driver, enum measure measure, uint64_t count)
{
	struct ledger *ledger = &stage->ledgers[driver];
	uint64_t calls = ledger->finished;
	uint64_t least = ledger->least[measure];
	uint64_t most = ledger->most[measure] < calls ? ledger->most[measure] : calls;

	if (count < calls - most || count > calls - least)
		errx(1, "%s: %" PRIu64 " calls by its %s, expected %" PRIu64 " to %" PRIu64,
		     drivers[driver].name, count, measure_names[measure], calls - most,
		     calls - least);
	*(least == most ? &exact_checks : &bounded_checks) += 1;
	ledger->least[measure] = calls - count;
	ledger->most[measure] = calls - count;
}

/* A probe misses a call that interrupts its handler, and the snapshot must say so. */
static void check_latency(const struct counts *counts, unsigned int hazards)
{
	for (int driver = 0; driver < DRIVERS; driver++) {
		uint64_t *most = &stage->ledgers[driver].most[PROBES];

		if (hazards & (STOPS | RELOADS) || !(hazards & PROBING))
			*most = UINT64_MAX;
		else
			*most += counts->lost[PROFBUF_LOSS_DURATIONS];
	}
	if (counts->waited > counts->timed)
		errx(1, "timed calls took %" PRIu64 " ns, and waited for %" PRIu64, counts->timed,
		     counts->waited);
	longest_wait = MAX(longest_wait, counts->waited);
}

static void check(unsigned int hazards)
{
	struct counts counts;

	MUST(mark());
	MUST(read_counts(&counts, 0));
	memcpy(stacks, counts.stacks, sizeof(stacks));
	check_latency(&counts, hazards);
	for (int driver = 0; driver < DRIVERS; driver++) {
		if (hazards & (STOPS | RELOADS))
			stage->ledgers[driver].most[ARCS] = UINT64_MAX;
		for (int measure = 0; measure < MEASURES; measure++) {
			if (drivers[driver].has[measure])
				check_measure(driver, measure, counts.of[driver][measure]);
		}
		if (!counts.folded && counts.marked[driver] != counts.of[driver][COUNTER])
			errx(1,
			     "%s: its intervals add up to %" PRIu64 ", and its total is %" PRIu64,
			     drivers[driver].name, counts.marked[driver],
			     counts.of[driver][COUNTER]);
	}
}

static void run_round(unsigned int hazards, unsigned int milliseconds)
{
	alarm(ROUND_LIMIT);
	/* Only without full preemption does a snapshot stop the machine. */
	MUST(write_file("/sys/kernel/debug/sched/preempt", one_in(3) ? "voluntary" : "full"));
	MUST(stop());
	MUST(start_drivers("--calls --samples --waits"));
	if (hazards & PROBING)
		MUST(start_probes());
	for (int driver = 0; driver < DRIVERS; driver++) {
		if (load_module(drivers[driver].name, "") && errno != EEXIST)
			err(1, "cannot load %s", drivers[driver].name);
	}
	race(hazards, milliseconds);
	check(hazards);
}

static time_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec;
}

static void report(unsigned long rounds, time_t seconds)
{
	printf("%lu rounds in %ld seconds\n", rounds, (long)seconds);
	for (size_t index = 0; index < ACTORS; index++)
		printf("%lu %s\n", actions_done[index], actors[index].name);
	for (int driver = 0; driver < DRIVERS; driver++)
		printf("%llu calls in %s\n", stage->ledgers[driver].finished, drivers[driver].name);
	printf("%lu counts exact, and %lu within their bounds\n", exact_checks, bounded_checks);
	printf("%" PRIu64 " samples, %" PRIu64 " sleeps and %" PRIu64
	       " delays in the last recording\n",
	       stacks[PROFBUF_MEASURE_SAMPLED], stacks[PROFBUF_MEASURE_BLOCKED],
	       stacks[PROFBUF_MEASURE_RUNNABLE]);
}

int main(void)
{
	static const unsigned int mixes[] = { 0, 0, 0, STOPS, RESETS, STOPS | RESETS, RELOADS };
	unsigned long seconds = setting("STRESS_SECONDS", 60), seed = setting("SEED", 1),
		      rounds = 3;
	unsigned int longest = seconds < 60 ? 2000 : 10000;
	time_t began = now();

	setlinebuf(stdout);
	printf("SEED=%lu\n", seed);
	srandom(seed);
	stage = share(sizeof(*stage));
	stage->pause = USUAL_PAUSE;
	actions_done = share(ACTORS * sizeof(*actions_done));
	MUST(stop());
	MUST(reset());

	/* Even the shortest run meets every hazard, and ends with an exact check. */
	run_round(RELOADS | PROBING, longest);
	run_round(STOPS | RESETS | PROBING, longest);
	for (; now() - began < seconds; rounds++)
		run_round(ONE_OF(mixes) | (one_in(3) ? PROBING : 0), below(longest));
	run_round(PROBING, longest);
	if (!stacks[PROFBUF_MEASURE_SAMPLED] || !stacks[PROFBUF_MEASURE_RUNNABLE])
		errx(1, "the last round has no stacks of samples, or none of waits");
	if (!longest_wait)
		errx(1, "no timed call was seen to wait");

	unload_drivers();
	MUST(unload_module("profbuf"));
	report(rounds, now() - began);
	return 0;
}
