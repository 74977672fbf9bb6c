// SPDX-License-Identifier: GPL-2.0
/*
 * Seeded properties of the host's model of stacks. Each is judged by brute force, from the list of
 * stacks that was sent.
 */
#include <kselftest_harness.h>

#include "lib/profile/profile.h"
#include "streams.h"

#define ROUNDS 300
#define STACKS 20
#define DEPTH 6
#define FUNCTION_SIZE 16

/* Image 1 has the functions below OWN, and image 2 only calls them and is called. */
#define OWN 4
#define FUNCTIONS 7

static const char *const tasks[] = { "dd", "kworker/0:1", "" };

struct stack {
	unsigned int task, depth, functions[DEPTH], offsets[DEPTH];
	uint64_t value;
};

static void make_stacks(struct stack *stacks, unsigned int *seed)
{
	for (struct stack *stack = stacks; stack < stacks + STACKS; stack++) {
		*stack = (struct stack){ rand_r(seed) % ARRAY_SIZE(tasks), 1 + rand_r(seed) % DEPTH,
					 .value = 1 + rand_r(seed) % 100 };
		for (unsigned int i = 0; i < stack->depth; i++) {
			stack->functions[i] = rand_r(seed) % FUNCTIONS;
			stack->offsets[i] = rand_r(seed) % 2;
		}
	}
}

static void send_symbols(struct sender *sender, uint32_t image, unsigned int first,
			 unsigned int end)
{
	for (unsigned int function = first; function < end; function++) {
		put_uints(sender, 0, (uint64_t)function * FUNCTION_SIZE, FUNCTION_SIZE);
		put_string(sender, (char[]){ (char)('a' + function), 0 });
	}
	send_record(sender, PROFBUF_RECORD_SYMBOLS, image, 0);
}

static void describe(struct sender *sender)
{
	send_target(sender, 0);
	send_image(sender, 1, "driver", "1", 1);
	send_image(sender, 2, "vmlinux", "2", 1);
	send_symbols(sender, 1, 0, OWN);
	send_symbols(sender, 2, OWN, FUNCTIONS);
}

/* The first @count stacks, each with @times its value in milliseconds. */
static void put_stacks(struct sender *sender, const struct stack *stacks, size_t count, int times)
{
	put_uints(sender, PROFBUF_MEASURE_BLOCKED, 1000);
	for (const struct stack *stack = stacks; stack < stacks + count; stack++) {
		put_uints(sender, 0,
			  *tasks[stack->task] ? PROFBUF_CONTEXT_TASK : PROFBUF_CONTEXT_SOFTIRQ);
		put_string(sender, tasks[stack->task]);
		for (unsigned int i = 0; i < stack->depth; i++) {
			uint64_t function = stack->functions[i], last = i + 1 == stack->depth;

			put_uints(sender, 1, 1 + (function >= OWN), 0,
				  function * FUNCTION_SIZE + stack->offsets[i], last * times,
				  last * times * stack->value);
		}
	}
}

static bool has(const struct stack *stack, unsigned int first, unsigned int end)
{
	for (unsigned int i = 0; i < stack->depth; i++)
		if (stack->functions[i] >= first && stack->functions[i] < end)
			return true;
	return false;
}

/* The nanoseconds of the stacks that are kept, and that have a function from @first to @end. */
static uint64_t expected(const struct stack *stacks, int task, unsigned int first, unsigned int end)
{
	uint64_t sum = 0;

	for (const struct stack *stack = stacks; stack < stacks + STACKS; stack++)
		if (has(stack, 0, OWN) && has(stack, first, end) &&
		    (task < 0 || stack->task == (unsigned int)task))
			sum += stack->value * 1000000;
	return sum;
}

struct reading {
	struct capture capture;
	struct selection selection;
	struct profile profile;
};

static void read_stream(struct reading *reading, const struct sender *sender, struct filter filter)
{
	*reading = (struct reading){};
	capture_read_bytes(&reading->capture, buffer_span(&sender->stream), "stream");
	selection_init(&reading->selection, &reading->capture, &filter);
	profile_init(&reading->profile, &reading->selection, NULL);
}

static void reading_free(struct reading *reading)
{
	profile_free(&reading->profile);
	selection_free(&reading->selection);
	capture_free(&reading->capture);
	diagnostics_clear();
}

static bool agrees(const struct profile *profile, const struct stack *stacks, int task)
{
	uint64_t all = expected(stacks, task, 0, FUNCTIONS);
	bool good = costs_time(&profile->stack_costs, ALL_MEASURES) == all;

	for_each(function, profile->graph.functions) {
		unsigned int number = function->name[0] - 'a';

		good &= costs_time(&function->inclusive, BLOCKED) ==
			expected(stacks, task, number, number + 1);
	}
	for (unsigned int form = 0; form <= (PATHS_BY_ACTOR | PATHS_BRIEF); form++) {
		AUTO_FREE struct paths paths = paths_find(&profile->graph, form);
		uint64_t roots = 0, leaves = 0;

		for_each(path, paths) {
			leaves += costs_time(&path->innermost, BLOCKED);
			roots +=
				path->parent == NO_PATH ? costs_time(&path->inclusive, BLOCKED) : 0;
		}
		good &= roots == all && leaves == all;
	}
	return good;
}

TEST(a_function_has_the_time_of_each_stack_that_it_is_on)
{
	const char *glob = "kworker/*";
	const struct filter filters[] = {
		{},
		{ .tasks = { (const char *[]){ "dd" }, 1 } },
		{ .tasks = { &glob, 1 } },
		{ .contexts = 1 << PROFBUF_CONTEXT_SOFTIRQ },
	};
	unsigned int seed = 1;

	for (int round = 0; round < ROUNDS; round++) {
		struct sender sender = { .recording = 1, .snapshot = 1 };
		int choice = round % (int)ARRAY_SIZE(filters);
		struct stack stacks[STACKS];
		struct reading reading;

		make_stacks(stacks, &seed);
		describe(&sender);
		put_stacks(&sender, stacks, STACKS, 1);
		send_record(&sender, PROFBUF_RECORD_STACKS, 1, 0);
		send_seal(&sender, 0, "");
		read_stream(&reading, &sender, filters[choice]);
		ASSERT_TRUE(agrees(&reading.profile, stacks, choice - 1));
		reading_free(&reading);
		buffer_free(&sender.stream);
	}
}

TEST(an_interval_of_firmware_has_what_its_tree_has_gained)
{
	const char *label = "second";
	unsigned int seed = 2;

	for (int round = 0; round < ROUNDS; round++) {
		struct sender sender = { .recording = 1, .snapshot = 1 };
		size_t early = rand_r(&seed) % (STACKS + 1);
		struct stack stacks[STACKS], sums[STACKS];
		struct reading reading;

		make_stacks(stacks, &seed);
		memcpy(sums, stacks, sizeof(sums));
		for (size_t i = 0; i < early; i++)
			sums[i].value *= 3;
		describe(&sender);
		send_seal(&sender, 2, "");
		sender.interval = 1;
		put_stacks(&sender, stacks, early, 2);
		send_record(&sender, PROFBUF_RECORD_STACKS, 1, 0);
		send_seal(&sender, 0, "first");
		sender.interval = 2;
		put_stacks(&sender, sums, STACKS, 1);
		send_record(&sender, PROFBUF_RECORD_STACKS | PROFBUF_RECORD_CUMULATIVE, 1, 0);
		send_seal(&sender, 0, label);
		read_stream(&reading, &sender, (struct filter){ .labels = { &label, 1 } });
		ASSERT_EQ(diagnostics.worst, DIAG_NOTE);
		ASSERT_TRUE(agrees(&reading.profile, stacks, -1));
		reading_free(&reading);
		buffer_free(&sender.stream);
	}
}

TEST(a_stack_past_the_limit_is_refused_whole)
{
	for (int depth = PROFBUF_MAX_STACK_DEPTH; depth <= PROFBUF_MAX_STACK_DEPTH + 1; depth++) {
		struct sender sender = { .recording = 1, .snapshot = 1 };
		bool fits = depth == PROFBUF_MAX_STACK_DEPTH;
		struct reading reading;

		describe(&sender);
		put_uints(&sender, PROFBUF_MEASURE_SAMPLED, 1000, 0, PROFBUF_CONTEXT_TASK, 0);
		for (int i = 0; i < depth; i++)
			put_uints(&sender, 1, 1, 0, 0, 1, 1);
		send_record(&sender, PROFBUF_RECORD_STACKS, 1, 0);
		send_seal(&sender, 0, "");
		read_stream(&reading, &sender, (struct filter){});
		ASSERT_EQ(reading.profile.graph.frames.count, fits ? (size_t)depth : 0);
		ASSERT_EQ(diagnostics.worst, fits ? DIAG_NOTE : DIAG_ERROR);
		reading_free(&reading);
		buffer_free(&sender.stream);
	}
}

TEST_HARNESS_MAIN
