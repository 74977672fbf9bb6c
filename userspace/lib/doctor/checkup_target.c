// SPDX-License-Identifier: GPL-2.0
/*
 * Checks of the running kernel. None of them changes anything, or needs root.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/doctor/checkup.h"
#include "uapi/profbuf.h"

static bool file_has(const char *path, const char *text)
{
	char *line = line_after(path, "");
	bool found = line && strstr(line, text);

	free(line);
	return found;
}

static bool locked_down(const char *level)
{
	return file_has("/sys/kernel/security/lockdown", level);
}

static void check_lockdown(struct checkup *checkup)
{
	if (locked_down("[confidentiality]")) {
		diagnose(checkup, "lockdown", HEALTH_LIMITED, "it forbids calls and samples");
		prescribe(checkup, "boot with lockdown=integrity, or with no lockdown");
	} else {
		diagnose(checkup, "lockdown", HEALTH_GOOD,
			 "nothing shows that it forbids profiling");
	}
}

static void check_signing(struct checkup *checkup)
{
	checkup->needs_signatures = locked_down("[integrity]") ||
				    locked_down("[confidentiality]") ||
				    file_has("/sys/module/module/parameters/sig_enforce", "Y");
	if (file_has("/proc/sys/kernel/modules_disabled", "1")) {
		diagnose(checkup, "signing", HEALTH_BAD, "no more modules can be loaded");
		prescribe(checkup, "reboot, and leave kernel.modules_disabled at 0");
	} else if (checkup->needs_signatures) {
		diagnose(checkup, "signing", HEALTH_LIMITED, "only signed modules can be loaded");
		prescribe(checkup,
			  "sign profbuf.ko and each build of your driver with the kernel's "
			  "scripts/sign-file, by a key enrolled with 'mokutil --import'");
	} else {
		diagnose(checkup, "signing", HEALTH_GOOD,
			 "nothing shows that modules must be signed");
	}
}

/* Returns false if the module cannot be asked. */
static bool check_device(struct checkup *checkup, struct profbuf_status *status)
{
	int fd = open(PROFBUF_DEVICE, O_RDWR | O_CLOEXEC);
	int error = fd < 0 || ioctl(fd, PROFBUF_IOC_STATUS, status) ? errno : 0;

	if (fd >= 0)
		close(fd);
	if (access("/sys/module/profbuf", F_OK)) {
		diagnose(checkup, "module", HEALTH_BAD, "profbuf.ko is not loaded");
		prescribe(checkup, "as root, run 'modprobe profbuf' or 'insmod profbuf.ko'; "
				   "on a machine that only builds, use 'profbuf doctor --host'");
		return false;
	}
	diagnose(checkup, "module", HEALTH_GOOD, "profbuf is loaded");
	if (!error) {
		diagnose(checkup, "permissions", HEALTH_GOOD, "%s answers", PROFBUF_DEVICE);
		return true;
	}
	diagnose(checkup, "permissions", HEALTH_BAD, "%s: %s", PROFBUF_DEVICE, strerror(error));
	if (error == EACCES || error == EPERM)
		prescribe(checkup, "run as root, outside any user namespace");
	else
		prescribe(checkup, "mount devtmpfs on /dev, or load profbuf.ko again");
	return false;
}

static void check_ftrace(struct checkup *checkup, const struct profbuf_status *status)
{
	static const char enabled[] = "/proc/sys/kernel/ftrace_enabled";

	if (status ? !(status->features & PROFBUF_CALLS) : access(enabled, F_OK)) {
		diagnose(checkup, "ftrace", HEALTH_LIMITED, "this kernel cannot record calls");
		prescribe(checkup, "use one with CONFIG_DYNAMIC_FTRACE and CONFIG_KALLSYMS, "
				   "or get arcs from 'profbuf build --timing'");
	} else if (file_has(enabled, "0")) {
		diagnose(checkup, "ftrace", HEALTH_LIMITED, "it is off, so calls cannot start");
		prescribe(checkup, "run 'sysctl kernel.ftrace_enabled=1'");
	} else {
		diagnose(checkup, "ftrace", HEALTH_GOOD, "calls can be recorded");
	}
}

static void check_preemption(struct checkup *checkup, const struct profbuf_status *status)
{
	if (status->flags & PROFBUF_STATUS_CONSISTENT) {
		diagnose(checkup, "preemption", HEALTH_GOOD,
			 "a snapshot has every count under load");
		return;
	}
	diagnose(checkup, "preemption", HEALTH_LIMITED,
		 "a module has the compiler's own counters, so busy functions are held back");
	prescribe(checkup, "build it with GCC and the plugin, or read while the driver is idle");
}

void check_target(struct checkup *checkup)
{
	struct profbuf_status status = {};
	struct utsname name;
	bool answers;

	if (!checkup->release && !uname(&name))
		checkup->release = must(strdup(name.release));
	answers = check_device(checkup, &status);
	check_ftrace(checkup, answers ? &status : NULL);
	if (answers)
		check_preemption(checkup, &status);
	check_lockdown(checkup);
	check_signing(checkup);
}
