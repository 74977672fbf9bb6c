// SPDX-License-Identifier: GPL-2.0
/*
 * Checks the running kernel: profbuf.ko and its device, ftrace, lockdown and module signing.
 * No check changes anything, or needs root.
 */
#include "cli/doctor/doctor.h"

static bool file_has(const char *path, const char *text)
{
	AUTO_FREE char *line = line_after(path, "");

	return line && strstr(line, text);
}

static bool locked_down(const char *level)
{
	return file_has("/sys/kernel/security/lockdown", level);
}

static void check_lockdown(void)
{
	if (locked_down("[confidentiality]")) {
		add_result("lockdown", CHECK_WARN, "it forbids calls and samples");
		add_fix("boot with lockdown=integrity, or with no lockdown");
	} else {
		add_result("lockdown", CHECK_OK, "nothing shows that it forbids profiling");
	}
}

static void check_signing(void)
{
	kernel_needs_signatures = locked_down("[integrity]") || locked_down("[confidentiality]") ||
				  file_has("/sys/module/module/parameters/sig_enforce", "Y");
	if (file_has("/proc/sys/kernel/modules_disabled", "1")) {
		add_result("signing", CHECK_FAIL, "no more modules can be loaded");
		add_fix("reboot, and leave kernel.modules_disabled at 0");
	} else if (kernel_needs_signatures) {
		add_result("signing", CHECK_WARN, "only signed modules can be loaded");
		add_fix("sign profbuf.ko and each build of your driver with the kernel's "
			"scripts/sign-file, by a key enrolled with 'mokutil --import'");
	} else {
		add_result("signing", CHECK_OK, "nothing shows that modules must be signed");
	}
}

/* Returns false if the module cannot be asked. */
static bool check_device(struct profbuf_status *status)
{
	AUTO_CLOSE int fd = open(PROFBUF_DEVICE, O_RDWR | O_CLOEXEC);
	int error = fd < 0 || ioctl(fd, PROFBUF_IOC_STATUS, status) ? errno : 0;

	if (access("/sys/module/profbuf", F_OK)) {
		add_result("module", CHECK_FAIL, "profbuf.ko is not loaded");
		add_fix("as root, run 'modprobe profbuf' or 'insmod profbuf.ko'; "
			"on a machine that only builds, use 'profbuf doctor --host'");
		return false;
	}
	add_result("module", CHECK_OK, "profbuf is loaded");
	if (!error) {
		add_result("permissions", CHECK_OK, "%s answers", PROFBUF_DEVICE);
		return true;
	}
	add_result("permissions", CHECK_FAIL, "%s: %s", PROFBUF_DEVICE, strerror(error));
	if (error == EACCES || error == EPERM)
		add_fix("run as root, outside any user namespace");
	else
		add_fix("mount devtmpfs on /dev, or load profbuf.ko again");
	return false;
}

static void check_ftrace(const struct profbuf_status *status)
{
	static const char enabled[] = "/proc/sys/kernel/ftrace_enabled";

	if (status ? !(status->features & PROFBUF_CALLS) : access(enabled, F_OK)) {
		add_result("ftrace", CHECK_WARN, "this kernel cannot record calls");
		add_fix("use one with CONFIG_DYNAMIC_FTRACE and CONFIG_KALLSYMS, "
			"or get arcs from 'profbuf build --timing'");
	} else if (file_has(enabled, "0")) {
		add_result("ftrace", CHECK_WARN, "it is off, so calls cannot start");
		add_fix("run 'sysctl kernel.ftrace_enabled=1'");
	} else {
		add_result("ftrace", CHECK_OK, "calls can be recorded");
	}
}

static void check_preemption(const struct profbuf_status *status)
{
	if (status->flags & PROFBUF_STATUS_CONSISTENT) {
		add_result("preemption", CHECK_OK, "a snapshot has every count under load");
		return;
	}
	add_result("preemption", CHECK_WARN,
		   "a module has the compiler's own counters, so busy functions are held back");
	add_fix("build it with GCC and the plugin, or read while the driver is idle");
}

void check_target(void)
{
	struct profbuf_status status = {};
	bool answers = check_device(&status);

	check_ftrace(answers ? &status : NULL);
	if (answers)
		check_preemption(&status);
	check_lockdown();
	check_signing();
}
