/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the processes of the stress test do. An action returns 0, or -1 with errno set.
 */
#ifndef SELFTESTS_ACTORS_H
#define SELFTESTS_ACTORS_H

#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "counts.h"
#include "seed.h"

/**
 * struct ledger - the test's own count of one driver's calls
 * @begun: calls that were asked for
 * @finished: calls that are known to have been made
 * @least: by each measure, profbuf has forgotten at least this many of them
 * @most: and at most this many. The two differ only after a race with a reset or a stop.
 */
struct ledger {
	atomic_ullong begun, finished;
	uint64_t least[MEASURES], most[MEASURES];
};

/* In memory that all the processes share. */
struct stage {
	struct ledger ledgers[DRIVERS];
	atomic_uint pause; /* the most that an actor rests between actions, in microseconds */
	atomic_bool over;
};

static struct stage *stage;

#define USUAL_PAUSE 20000

/* Returns from an action that lost a race which the test set up, and so does not count. */
#define LOST_RACE 1

static inline pid_t fork_seeded(void)
{
	unsigned int seed = random();
	pid_t pid = fork();

	MUST(pid);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		srandom(seed);
	}
	return pid;
}

static inline int work(void)
{
	int driver = below(DRIVERS);
	struct ledger *ledger = &stage->ledgers[driver];
	unsigned long calls = 1 + below(3000);

	ledger->begun += calls;
	if (!run_driver(driver, calls)) {
		ledger->finished += calls;
		return 0;
	}
	ledger->begun -= calls;
	return errno == ENOENT || errno == ENOTTY ? LOST_RACE : -1;
}

/* A driver is loaded most of the time, so that its workers get to run. */
static inline int reload_driver(void)
{
	const char *name = ONE_OF(drivers).name;

	if (unload_module(name) && errno != ENOENT && errno != EBUSY && errno != EWOULDBLOCK)
		return -1;
	if (!load_module(name, ""))
		return 0;
	return errno == EEXIST || errno == EBUSY ? LOST_RACE : -1;
}

/* That takes a while, so the driver can be unloaded meanwhile. */
static inline int read_parameter(void)
{
	char path[64], text[32];
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/sys/module/%s/parameters/linger", ONE_OF(drivers).name);
	fd = open(path, O_RDONLY);
	size = fd < 0 ? -1 : read(fd, text, sizeof(text));
	if (size < 0 && errno != ENOENT && errno != ENODEV)
		return -1;
	close(fd);
	return size < 0 ? LOST_RACE : 0;
}

static inline int read_device(void)
{
	struct counts counts;

	return read_counts(&counts, 0);
}

static inline int stall_reading(void)
{
	struct counts counts;

	return read_counts(&counts, 1 + below(500000));
}

static inline int ask_status(void)
{
	struct profbuf_image_status lines[8];
	struct profbuf_status status = { .images = (uintptr_t)lines, .nr_images = below(9) };

	return device_ioctl(PROFBUF_IOC_STATUS, &status);
}

/* Some dumps stall, and some are left unread. */
static inline int dump_on(struct link *link)
{
	struct message *message = request(link, PROFBUF_CMD_SNAPSHOT);
	struct counts counts;

	if (one_in(2))
		put(message, PROFBUF_A_LIVE, "", 0);
	if (one_in(4))
		return ask(link, one_in(2) ? message : request(link, PROFBUF_CMD_STATUS));
	return dump_counts(&counts, link, message, one_in(4) ? below(200000) : 0) ? -errno : 0;
}

static inline int dump(void)
{
	return on_link(dump_on);
}

/* With the least buffer there is, so that it overruns. */
static inline int listen_on(struct link *link)
{
	int result = subscribe(link), size = 0;

	MUST(setsockopt(link->fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size)));
	if (result)
		return result;
	usleep(below(300000));
	do
		result = receive(link);
	while (result > 0 || result == -ENOBUFS);
	return result == -EAGAIN ? 0 : result;
}

static inline int listen_to_events(void)
{
	return on_link(listen_on);
}

static inline int mark_on(struct link *link)
{
	return ask(link, request(link, PROFBUF_CMD_MARK));
}

static inline int mark(void)
{
	return one_in(2) ? on_link(mark_on) : write_file(PROFBUF_DEVICE, "mark stress\n");
}

static inline int start(void)
{
	static const char *const options[] = { "--calls", "--samples", "--waits", "" };

	/* To match a glob, ftrace looks up the name of every function. */
	if (one_in(32))
		return write_file(PROFBUF_DEVICE, "start --calls --functions proc_reg_*");
	if (one_in(8))
		return write_file(PROFBUF_DEVICE, "start --samples --waits vmlinux profbuf");
	return start_drivers(ONE_OF(options));
}

/* The probes come and go while tasks sleep in nap(), and while drivers are being unloaded. */
static inline int probe(void)
{
	if (one_in(2))
		return start_probes();
	if (one_in(2))
		return write_file(PROFBUF_DEVICE, "start --latency * pbatomic pbtimed");
	/* This arms a probe and takes it back, unless the driver is away. */
	if (!write_file(PROFBUF_DEVICE, "start --latency nap --latency absent pbpercpu"))
		return LOST_RACE;
	return errno == ENOENT ? 0 : -1;
}

/* A line without its end is carried out when the client dies. */
static inline int kill_client(void)
{
	static int (*const actions[])(void) = { read_device, stall_reading, dump, mark, start };
	pid_t pid = fork_seeded();
	int status;

	if (!pid) {
		if (one_in(2))
			put_string(open(PROFBUF_DEVICE, O_WRONLY), "mark killed");
		for (;;)
			ONE_OF(actions)();
	}
	usleep(below(200000));
	MUST(kill(pid, SIGKILL));
	MUST(waitpid(pid, &status, 0));
	if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
		errx(1, "a client failed before it was killed");
	return 0;
}

static inline int hotplug(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	char path[64];

	if (cpus < 2)
		errx(1, "the stress test needs two CPUs");
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", 1 + below(cpus - 1));
	if (write_file(path, "0"))
		return errno == EBUSY ? LOST_RACE : -1;
	usleep(below(200000));
	MUST(write_file(path, "1"));
	usleep(below(500000));
	return 0;
}

/* One process at a time runs this, around an @action that starts a new recording. */
static inline int forgetting(int (*action)(void))
{
	uint64_t before[DRIVERS];

	for (int driver = 0; driver < DRIVERS; driver++)
		before[driver] = stage->ledgers[driver].finished;
	if (action())
		return -1;
	for (int driver = 0; driver < DRIVERS; driver++) {
		struct ledger *ledger = &stage->ledgers[driver];

		for (int measure = 0; measure < MEASURES; measure++) {
			ledger->least[measure] = before[driver];
			ledger->most[measure] = ledger->begun;
		}
	}
	return 0;
}

static inline int reset(void)
{
	return forgetting(send_reset);
}

/* The others rest for longer and longer, until there is a moment when none holds it. */
static inline int replace_profbuf(void)
{
	for (unload_drivers(); unload_module("profbuf"); unload_drivers()) {
		if (errno != EWOULDBLOCK)
			err(1, "cannot unload profbuf");
		if (stage->pause < 2000000)
			stage->pause += stage->pause / 4;
		usleep(below(USUAL_PAUSE));
	}
	stage->pause = USUAL_PAUSE;
	/* It refuses to load for as long as a listener keeps joining its group ahead of it. */
	while (load_module("profbuf", one_in(2) ? "" : "interval_bytes=4096")) {
		if (errno != EBUSY)
			err(1, "cannot load profbuf");
	}
	return 0;
}

static inline int reload_profbuf(void)
{
	return forgetting(replace_profbuf);
}

#endif
