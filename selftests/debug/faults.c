// SPDX-License-Identifier: GPL-2.0
/*
 * faults [OPERATION]...: fails each allocation of each operation in turn. The
 * operation must succeed, or fail for lack of memory and change nothing. Then the
 * counts must be exact, or short by a loss that the snapshot reports.
 */
#include "counts.h"
#include "inject.h"
#include "status.h"

#define CALLS 50
#define MAX_FAULTS 500
#define GLOB "proc_reg_unlocked_ioctl"
#define PARAMETERS "slots=256 timing_stacks=16 latency_calls=2 dump_on_panic=1"

enum {
	ATOMIC,
	TIMED,
	PER_CPU,
	VALUED
};

enum trait {
	IN_LOADER = 1, /* it loads or unloads a module */
	HOOKED = 2, /* the driver's calls are on */
	NO_DRIVER = 4, /* it begins without the driver */
	NO_PROFBUF = 8, /* and without profbuf */
	FRESH = 16, /* it begins with a new profbuf, which has no tables yet */
	RELOAD = 32, /* it begins after the driver has run and gone */
	PROBED = 64, /* the driver's function has a return probe */
	STACKED = 128, /* its samples and waits are on */
};

struct operation {
	const char *name;
	int (*act)(void);
	int driver;
	unsigned int traits;
};

/* The trial in progress. */
static const struct operation *operation;
static char trial[128];
static uint64_t calls, probed_calls;
static bool probed;
static struct link opened, listener;

static bool is_loaded(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/module/%s", name);
	return !access(path, F_OK);
}

static const char *driver_name(void)
{
	return drivers[operation->driver].name;
}

static int load_profbuf(void)
{
	return load_module("profbuf", PARAMETERS);
}

static int unload_profbuf(void)
{
	return unload_module("profbuf");
}

static int load_driver(void)
{
	return load_module(driver_name(), "");
}

static int unload_driver(void)
{
	return unload_module(driver_name());
}

static int read_device(void)
{
	struct counts counts;

	return read_counts(&counts, 0);
}

static int ioctl_status(void)
{
	struct profbuf_image_status lines[4];
	struct profbuf_status status = { .images = (uintptr_t)lines, .nr_images = 4 };

	return device_ioctl(PROFBUF_IOC_STATUS, &status);
}

static int start_by_ioctl(__u32 what, struct profbuf_name name)
{
	struct profbuf_start start = { .what = what, .names = (uintptr_t)&name, .nr_names = 1 };

	return device_ioctl(PROFBUF_IOC_START, &start);
}

static int ioctl_start(void)
{
	return start_by_ioctl(0, (struct profbuf_name){ .name = "pbatomic" });
}

static int start_stacks(void)
{
	return start_drivers("--samples --waits");
}

static int ioctl_glob(void)
{
	struct profbuf_name glob = { PROFBUF_NAME_GLOB, .name = GLOB };

	return start_by_ioctl(PROFBUF_CALLS, glob);
}

static int ioctl_stop(void)
{
	return device_ioctl(PROFBUF_IOC_STOP, NULL);
}

static int ioctl_reset(void)
{
	return device_ioctl(PROFBUF_IOC_RESET, NULL);
}

static int ioctl_mark(void)
{
	return device_ioctl(PROFBUF_IOC_MARK, &(struct profbuf_mark){ "label" });
}

static int text_mark(void)
{
	return write_file(PROFBUF_DEVICE, "mark label");
}

/* Reads to the end. An answer that was lost leaves nothing to read. */
static int exchange(const struct message *message)
{
	int result = ask(&opened, message);

	while (result > 0)
		result = receive(&opened);
	errno = -result;
	return result ? -1 : 0;
}

static int netlink_snapshot(void)
{
	struct counts counts;

	return dump_counts(&counts, &opened, request(&opened, PROFBUF_CMD_SNAPSHOT), 0);
}

static int netlink_status(void)
{
	return exchange(request(&opened, PROFBUF_CMD_STATUS));
}

/* These two ask for no ack, whose loss would hide that they were carried out. */
static int order(struct message *message)
{
	message->head.nlmsg_flags &= ~NLM_F_ACK;
	return exchange(message) && errno != EAGAIN ? -1 : 0;
}

static int netlink_mark(void)
{
	return order(request(&opened, PROFBUF_CMD_MARK));
}

static int netlink_start(void)
{
	struct message *message = request(&opened, PROFBUF_CMD_START);

	put_u32(message, PROFBUF_A_WHAT, PROFBUF_SAMPLES);
	put_text_attr(message, PROFBUF_A_NAME, driver_name());
	return order(message);
}

/* No operation removes a probe, because the kernel warns if it finds no memory for that. */
static const struct operation operations[] = {
	{ "latency-start", start_probes, ATOMIC, FRESH },
	{ "latency-insmod", load_driver, TIMED, IN_LOADER | NO_DRIVER | PROBED },
	{ "latency-read", read_device, TIMED, PROBED },
	{ "latency-mark", ioctl_mark, TIMED, PROBED },
	{ "insmod-profbuf", load_profbuf, ATOMIC, IN_LOADER | NO_DRIVER | NO_PROFBUF },
	{ "rmmod-profbuf", unload_profbuf, ATOMIC, NO_DRIVER | RELOAD | HOOKED },
	{ "insmod-coverage", load_driver, ATOMIC, IN_LOADER | NO_DRIVER | HOOKED },
	{ "insmod-timing", load_driver, TIMED, IN_LOADER | NO_DRIVER | FRESH },
	{ "insmod-per-cpu", load_driver, PER_CPU, IN_LOADER | NO_DRIVER | FRESH },
	{ "insmod-values", load_driver, VALUED, IN_LOADER | NO_DRIVER },
	{ "insmod-again", load_driver, VALUED, IN_LOADER | NO_DRIVER | RELOAD },
	{ "rmmod-driver", unload_driver, TIMED, IN_LOADER | HOOKED },
	{ "read", read_device, TIMED, HOOKED },
	{ "ioctl-status", ioctl_status, TIMED, HOOKED },
	{ "ioctl-mark", ioctl_mark, TIMED, HOOKED },
	{ "ioctl-reset", ioctl_reset, TIMED, HOOKED },
	{ "text-mark", text_mark, TIMED, HOOKED },
	{ "netlink-snapshot", netlink_snapshot, TIMED, HOOKED },
	{ "netlink-status", netlink_status, TIMED, HOOKED },
	{ "netlink-mark", netlink_mark, TIMED, HOOKED },
	{ "ioctl-stop", ioctl_stop, ATOMIC, HOOKED },
	{ "ioctl-start", ioctl_start, ATOMIC, FRESH },
	{ "stacks-start", start_stacks, ATOMIC, FRESH },
	{ "stacks-read", read_device, ATOMIC, STACKED },
	{ "ioctl-glob", ioctl_glob, ATOMIC, 0 },
	{ "netlink-start", netlink_start, ATOMIC, 0 },
};

static void work(void)
{
	MUST(run_driver(operation->driver, CALLS));
	calls += CALLS;
	probed_calls += probed ? CALLS : 0;
}

static void connect_links(void)
{
	close(opened.fd);
	close(listener.fd);
	if (link_open(&opened) || link_open(&listener) || subscribe(&listener))
		errx(1, "%s: cannot reach profbuf through netlink", trial);
}

/* The calls that it makes are still in the tables, so that the operation has to drain them. */
static void prepare(struct settings *settings)
{
	unsigned int traits = operation->traits;

	if (traits & (NO_DRIVER | FRESH))
		unload_drivers();
	if (traits & (NO_PROFBUF | FRESH) && is_loaded("profbuf"))
		MUST(unload_profbuf());
	calls = 0;
	if (traits & NO_PROFBUF)
		return;
	if (!is_loaded("profbuf"))
		MUST(load_profbuf());
	if (!is_loaded(driver_name()) && (!(traits & NO_DRIVER) || traits & RELOAD))
		MUST(load_driver());
	if (probed)
		MUST(stop());
	MUST(traits & HOOKED ? start_drivers("--calls") : stop());
	if (traits & STACKED)
		MUST(start_stacks());
	probed = traits & PROBED;
	probed_calls = 0;
	if (probed)
		MUST(start_probes());
	MUST(send_reset());
	if (traits & RELOAD) {
		work();
		MUST(unload_driver());
	}
	read_settings(settings);
	if (!(traits & NO_DRIVER))
		work();
	connect_links();
}

static bool may_be_short(const struct counts *counts, enum measure measure, uint64_t by)
{
	const uint64_t *lost = counts->lost;

	if (measure == COUNTER)
		return lost[PROFBUF_LOSS_OBJECTS];
	/* Objects count as left out only if their counters are. */
	if (measure == VALUES)
		return lost[PROFBUF_LOSS_UNRECORDED] ||
		       (lost[PROFBUF_LOSS_OBJECTS] &&
			counts->of[operation->driver][COUNTER] < calls);
	if (measure == DURATIONS || measure == PROBES)
		return lost[PROFBUF_LOSS_UNRECORDED] || lost[PROFBUF_LOSS_DURATIONS] >= by;
	return lost[PROFBUF_LOSS_UNRECORDED] ||
	       (measure != SCOPE && lost[PROFBUF_LOSS_CALLS] >= by);
}

/* Returns whether any count is short. */
static bool check_counts(const char *when, uint64_t hooked_calls)
{
	bool any_short = false;
	struct counts counts;

	MUST(read_counts(&counts, 0));
	for (int measure = 0; measure < MEASURES; measure++) {
		uint64_t count = counts.of[operation->driver][measure];
		uint64_t expected = measure == ARCS ? hooked_calls : calls;

		if (measure == PROBES)
			expected = probed_calls;
		if (!drivers[operation->driver].has[measure] || count == expected)
			continue;
		if (count > expected || !may_be_short(&counts, measure, expected - count))
			errx(1, "%s: %s, %" PRIu64 " of %" PRIu64 " calls by the %s, and no loss",
			     trial, when, count, expected, measure_names[measure]);
		any_short = true;
	}
	return any_short;
}

/* What is still not recorded after a reset must still be reported. */
static bool check(bool succeeded)
{
	bool hooked = operation->traits & HOOKED, any_short;
	uint64_t hooked_calls;

	if (succeeded && operation->act == ioctl_reset)
		calls = 0;
	hooked_calls = hooked ? calls : 0;
	if (succeeded && (operation->act == ioctl_start || operation->act == ioctl_stop))
		hooked = !hooked;
	probed |= succeeded && operation->act == start_probes;
	if (!is_loaded(driver_name()))
		return check_counts("afterwards", hooked_calls);

	work();
	any_short = check_counts("afterwards", hooked_calls + (hooked ? CALLS : 0));
	if (any_short) {
		MUST(send_reset());
		calls = 0;
		probed_calls = 0;
		work();
		check_counts("after a reset", hooked ? CALLS : 0);
	}
	return any_short;
}

/* A filter that lost its only entry would trace the whole kernel. One line is pbfault's. */
static void check_glob(bool succeeded)
{
	char text[4096] = "";
	int fd, lines = 0;

	MUST(fd = open("/sys/kernel/tracing/enabled_functions", O_RDONLY));
	MUST(read(fd, text, sizeof(text) - 1));
	close(fd);
	for (const char *at = text; *at; at++)
		lines += *at == '\n';
	if (lines != 1 + succeeded || !strstr(text, GLOB) == succeeded)
		errx(1, "%s: ftrace has these functions on:\n%s", trial, text);
}

static void walk(bool lasting)
{
	unsigned int refusals = 0, losses = 0;
	static struct settings before;
	int nth = 0, error;
	bool fired;

	do {
		snprintf(trial, sizeof(trial), "%s, %s fault %d", operation->name,
			 lasting ? "lasting" : "single", ++nth);
		if (nth > MAX_FAULTS)
			errx(1, "%s: the operation has no end of allocations", trial);
		prepare(&before);
		fired = inject(operation->act, nth, lasting, operation->traits & IN_LOADER, &error);
		if (error && !(fired && (error == ENOMEM || error == ENOBUFS || error == EFAULT)))
			errx(1, "%s: %s", trial, strerror(error));
		refusals += error != 0;
		if (!is_loaded("profbuf"))
			continue;
		if (error && !settings_are(&before))
			errx(1, "%s: it failed, and yet changed the status", trial);
		if (operation->act == ioctl_glob)
			check_glob(!error);
		losses += check(!error);
	} while (fired);
	printf("%s: %d %s faults, of which %u were refusals and %u counted losses\n",
	       operation->name, nth - 1, lasting ? "lasting" : "single", refusals, losses);
}

static void run(const char *name)
{
	size_t count = sizeof(operations) / sizeof(operations[0]), found = 0;

	for (operation = operations; operation < operations + count; operation++) {
		if (strncmp(operation->name, name, strlen(name)) != 0)
			continue;
		found++;
		walk(false);
		walk(true);
	}
	if (!found)
		errx(2, "no operation begins with '%s'", name);
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	opened.fd = -1;
	listener.fd = -1;
	set_up_injection();
	MUST(unload_profbuf()); /* it was loaded without PARAMETERS */
	if (argc == 1)
		run("");
	for (int i = 1; i < argc; i++)
		run(argv[i]);
	return 0;
}
