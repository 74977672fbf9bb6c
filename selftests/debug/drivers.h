/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The builds of modules/pbstress, one for each kind of instrumentation. They and
 * profbuf.ko are in the current folder.
 */
#ifndef SELFTESTS_DRIVERS_H
#define SELFTESTS_DRIVERS_H

#include <err.h>

#include "../kernel/device.h"

/* The ways in which profbuf counts the calls of pbstress_counted(). */
enum measure {
	COUNTER,
	ARCS,
	TIMES,
	SCOPE,
	VALUES,
	DURATIONS, /* in the histograms of the timing hooks */
	PROBES, /* and in those of return probes */
	MEASURES
};

static const char *const measure_names[] = { "counter", "arcs",	     "times", "scope",
					     "values",	"durations", "probes" };

static const struct driver {
	const char *name;
	bool has[MEASURES];
} drivers[] = {
	{ "pbatomic", { [COUNTER] = true, [ARCS] = true, [PROBES] = true } },
	{ "pbtimed",
	  { [COUNTER] = true,
	    [ARCS] = true,
	    [TIMES] = true,
	    [SCOPE] = true,
	    [DURATIONS] = true,
	    [PROBES] = true } },
	{ "pbpercpu", { [COUNTER] = true, [ARCS] = true } },
	{ "pbvalued", { [COUNTER] = true, [ARCS] = true, [VALUES] = true } },
};

#define DRIVERS ((int)(sizeof(drivers) / sizeof(drivers[0])))

/* For a call that returns a negative number and sets errno. */
#define MUST(call) ((call) < 0 ? err(1, "%s:%d: %s", __FILE__, __LINE__, #call) : (void)0)

/* Makes all @calls, or fails and makes none. */
static inline int run_driver(int driver, unsigned long calls)
{
	char path[64];
	int fd, result;

	snprintf(path, sizeof(path), "/proc/%s", drivers[driver].name);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return -1;
	result = ioctl(fd, 0, calls);
	close(fd);
	return result;
}

/* Sends "start OPTIONS" with the name of every driver. */
static inline int start_drivers(const char *options)
{
	char line[256];
	int at = snprintf(line, sizeof(line), "start %s", options);

	for (int driver = 0; driver < DRIVERS; driver++)
		at += snprintf(line + at, sizeof(line) - at, " %s", drivers[driver].name);
	return write_file(PROFBUF_DEVICE, line);
}

/* The other drivers' calls keep a path of their own through ftrace. */
static inline int start_probes(void)
{
	return write_file(PROFBUF_DEVICE, "start --latency pbstress_counted pbatomic pbtimed");
}

static inline int send_reset(void)
{
	return write_file(PROFBUF_DEVICE, "reset\n");
}

static inline int stop(void)
{
	return write_file(PROFBUF_DEVICE, "stop\n");
}

/* Opens the device for one ioctl. */
static inline int device_ioctl(unsigned long command, void *argument)
{
	int fd = open(PROFBUF_DEVICE, O_RDWR), result;

	if (fd < 0)
		return -1;
	result = ioctl(fd, command, argument);
	close(fd);
	return result;
}

static inline void load_drivers(void)
{
	for (int driver = 0; driver < DRIVERS; driver++)
		MUST(load_module(drivers[driver].name, ""));
}

/* Those that are loaded and idle. */
static inline void unload_drivers(void)
{
	for (int driver = 0; driver < DRIVERS; driver++)
		unload_module(drivers[driver].name);
}

#endif
