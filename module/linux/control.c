// SPDX-License-Identifier: GPL-2.0
/*
 * The commands start, stop, reset and status, which are the same for every interface. This keeps
 * the selection of images and globs, and has the kinds of data act on it.
 */
#include <linux/security.h>

#include "kind.h"

#define DEFAULT_FLAGS (PROFBUF_CALLS | PROFBUF_SAMPLES)

#define TOO_MANY_NAMES "at most " __stringify(PROFBUF_MAX_NAMES) " images and globs can be on"
#define BAD_LENGTH "a name takes from 1 to less than " __stringify(PROFBUF_NAME_SIZE) " bytes"

/* Words the request's error as "@reason: @subject", or without @subject if NULL. Returns @err. */
int profbuf_refuse(struct profbuf_request *request, int err, const char *reason,
		   const char *subject)
{
	request->reason = reason;
	snprintf(request->error, sizeof(request->error), subject ? "%s: '%s'" : "%s", reason,
		 subject);
	return err;
}

/* @flags are as in struct profbuf_name. @name may have any length, and need not end in NUL. */
int profbuf_request_add(struct profbuf_request *request, u32 flags, const char *name, size_t length)
{
	struct profbuf_selection *selection = &request->selection;
	struct profbuf_selector *selector;

	if (selection->count + request->latency.count == PROFBUF_MAX_NAMES)
		return profbuf_refuse(request, -E2BIG, TOO_MANY_NAMES, NULL);
	if (!length || length >= PROFBUF_NAME_SIZE)
		return profbuf_refuse(request, -EINVAL, BAD_LENGTH, NULL);

	if (flags == PROFBUF_NAME_LATENCY) {
		memcpy(request->latency.globs[request->latency.count++], name, length);
		return 0;
	}
	selector = &selection->list[selection->count++];
	*selector = (struct profbuf_selector){ .glob = flags == PROFBUF_NAME_GLOB };
	memcpy(selector->name, name, length);
	return 0;
}

/* A glob selects all of vmlinux, because samples cannot be narrowed to part of an image. */
static bool selects(const struct profbuf_selector *selector, const struct profbuf_load *load)
{
	return selector->glob ? !load->mod : !strcmp(selector->name, profbuf_load_name(load));
}

/* The flags that are selected for @load, or if that is NULL, for anything. */
u32 profbuf_selected(struct profbuf_selection *selection, const struct profbuf_load *load)
{
	u32 what = 0;

	for_each_selector(selector, selection) {
		if (!load || selects(selector, load))
			what |= selector->what;
	}
	return what;
}

/* The flags of the kinds that this kernel allows. */
static u32 features(void)
{
	const struct profbuf_kind *kind;
	u32 flags = 0;

	list_for_each_entry(kind, &profbuf.kinds, node)
		flags |= kind->flag;
	return flags;
}

/* Starts or stops each kind in @load. One that fails does not keep the others from starting. */
static int apply(struct profbuf_load *load)
{
	u32 what = profbuf_selected(&profbuf.selection, load);
	const struct profbuf_kind *kind;
	int err = 0;

	profbuf_assert_locked();
	if (what && !profbuf_image_of(load))
		return -ENOMEM;
	list_for_each_entry(kind, &profbuf.kinds, node) {
		if (what & kind->flag && kind->start)
			err = kind->start(load) ?: err;
		else if (!(what & kind->flag) && kind->stop)
			kind->stop(load);
	}
	if (!err)
		load->unstarted = false;
	return err;
}

static void apply_to_all(void)
{
	struct profbuf_load *load;

	for_each_load(load)
		apply(load);
}

/* Starts whatever awaited a module that is being loaded. */
void profbuf_apply_selection(struct profbuf_load *load)
{
	int err = apply(load);

	if (!err)
		return;
	pr_warn("%s: cannot start recording: %pe\n", profbuf_load_name(load), ERR_PTR(err));
	load->unstarted = true;
	profbuf.losses[PROFBUF_LOSS_UNRECORDED]++;
}

/* This also gives an image's name the spelling that the kernel has for it. */
static int check_selector(struct profbuf_request *request, struct profbuf_selector *selector)
{
	char *name = selector->name;
	const char *dot = strrchr(name, '.');

	selector->what = request->what;
	if (selector->glob && !IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		return profbuf_refuse(request, -EOPNOTSUPP, "globs need CONFIG_DYNAMIC_FTRACE",
				      NULL);
	if (selector->glob)
		return 0;
	if (strlen(name) >= MODULE_NAME_LEN || strpbrk(name, "/*?[ ") ||
	    (dot && !strcmp(dot, ".ko")))
		return profbuf_refuse(request, -EINVAL,
				      "not a module's name as lsmod would show it", name);
	strreplace(name, '-', '_');
	return 0;
}

/* Says why this kernel does not allow the flags that are @missing. */
static const char *why_missing(u32 missing)
{
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return "this kernel lacks CONFIG_KALLSYMS, which calls and samples need";
	if (missing & PROFBUF_WAITS)
		return "this kernel lacks CONFIG_TRACEPOINTS, which waits need";
	if (missing & PROFBUF_LATENCY)
		return "latency needs a kernel with CONFIG_KRETPROBES and CONFIG_DYNAMIC_FTRACE";
	return "this kernel lacks CONFIG_DYNAMIC_FTRACE, which calls need";
}

static int check(struct profbuf_request *request)
{
	u32 missing;
	int err;

	if (request->what & ~PROFBUF_ALL_FLAGS)
		return profbuf_refuse(request, -EINVAL, "unknown flags", NULL);
	if (!request->selection.count)
		return profbuf_refuse(request, -EINVAL, "start needs a module or --functions GLOB",
				      NULL);
	if (!(request->what & PROFBUF_LATENCY) != !request->latency.count)
		return profbuf_refuse(request, -EINVAL, "latency needs both its flag and a glob",
				      NULL);
	request->what = request->what ?: DEFAULT_FLAGS;
	missing = request->what & ~features();
	if (missing)
		return profbuf_refuse(request, -EOPNOTSUPP, why_missing(missing), NULL);
	if (security_locked_down(LOCKDOWN_PERF))
		return profbuf_refuse(request, -EPERM, "kernel lockdown forbids profiling", NULL);

	err = call_kinds_checked(check, request);
	for_each_selector(selector, &request->selection)
		err = err ?: check_selector(request, selector);
	return err;
}

static bool add_selector(struct profbuf_selection *selection, const struct profbuf_selector *new)
{
	for_each_selector(selector, selection) {
		if (selector->glob == new->glob && !strcmp(selector->name, new->name)) {
			selector->what |= new->what;
			if (new->what & PROFBUF_CALLS)
				selector->unstarted = false;
			return true;
		}
	}
	if (selection->count == PROFBUF_MAX_NAMES)
		return false;
	selection->list[selection->count++] = *new;
	return true;
}

/* All of a request that can fail. */
static int enable(struct profbuf_request *request)
{
	struct profbuf_load *load;

	for_each_selector(selector, &request->selection) {
		if (!add_selector(&profbuf.selection, selector))
			return profbuf_refuse(request, -E2BIG, TOO_MANY_NAMES, NULL);
	}
	for_each_load(load) {
		if (profbuf_selected(&request->selection, load) && !profbuf_image_of(load))
			return -ENOMEM;
	}
	return call_kinds_checked(enable, request);
}

/* Adds to what is being recorded. A request that fails changes nothing. */
int profbuf_command_start(struct profbuf_request *request)
{
	static struct profbuf_selection before; /* too large for the stack */
	int err;

	guard(mutex)(&profbuf.lock);
	err = check(request);
	if (err)
		return err;

	before = profbuf.selection;
	err = enable(request);
	if (err) {
		profbuf.selection = before;
		call_kinds_reverse(disable);
	} else if (request->rate) {
		profbuf.rate = request->rate;
	}
	/* Only now, since samples that a failed request had taken would get the old rate. */
	apply_to_all();
	call_kinds(update);
	return err;
}

void profbuf_command_stop(void)
{
	guard(mutex)(&profbuf.lock);
	profbuf.selection.count = 0;
	call_kinds_reverse(disable);
	profbuf_drain(); /* while the kinds still know which loads they were started in */
	apply_to_all();
	profbuf_drain();
}

/* If this fails, the recording goes on. */
int profbuf_command_reset(void)
{
	int was_read;

	guard(mutex)(&profbuf.lock);
	/* The listener's last snapshot is the new zero, so no count falls between the two. */
	was_read = profbuf.listener ? profbuf.listener->before_reset() : 0;
	if (was_read < 0)
		return was_read;
	profbuf_recording_reset(was_read);
	profbuf_notify(PROFBUF_CMD_RESET, NULL);
	return 0;
}

/* Returns false for an image that only holds the names of callers. */
static bool describe_image(struct profbuf_image_status *line, struct profbuf_image *image,
			   struct profbuf_status *status)
{
	*line = (struct profbuf_image_status){
		.state = image->load ? PROFBUF_STATE_LOADED : PROFBUF_STATE_UNLOADED,
		.what = image->load ? profbuf_selected(&profbuf.selection, image->load) : 0,
		.loads = image->loads,
		.build_id_size = image->build_id_size,
	};
	strscpy(line->name, image->name, sizeof(line->name));
	memcpy(line->build_id, image->build_id, sizeof(line->build_id));
	call_kinds(status, image, line, status);
	return line->what || line->objects || line->refused || line->unhooked || line->arcs ||
	       line->samples;
}

/* Returns false for a loaded module, which has its image's line. */
static bool describe_selector(struct profbuf_image_status *line,
			      const struct profbuf_selector *selector)
{
	struct profbuf_load *load;

	for_each_load(load) {
		if (!selector->glob && selects(selector, load))
			return false;
	}
	*line = (struct profbuf_image_status){
		.state = selector->glob ? PROFBUF_STATE_GLOB : PROFBUF_STATE_AWAITED,
		.what = selector->what,
	};
	strscpy(line->name, selector->name, sizeof(line->name));
	return true;
}

/* Returns status->nr_images lines, for kvfree(), or NULL if there is no memory. */
struct profbuf_image_status *profbuf_command_status(struct profbuf_status *status)
{
	struct profbuf_image_status *lines;
	struct profbuf_image *image;

	guard(mutex)(&profbuf.lock);
	profbuf_drain();
	*status = (struct profbuf_status){
		.flags = PROFBUF_STATUS_CONSISTENT,
		.features = features(),
		.rate = profbuf.rate,
		.recording = profbuf.id,
		.dropped_calls = profbuf.losses[PROFBUF_LOSS_CALLS],
		.dropped_samples = profbuf.losses[PROFBUF_LOSS_SAMPLES],
		.intervals = profbuf.last_interval,
		.folded = profbuf_first_interval() - 1,
	};
	lines = kvcalloc(profbuf.nr_images + profbuf.selection.count, sizeof(*lines), GFP_KERNEL);
	if (!lines)
		return NULL;
	for_each_image(image)
		status->nr_images += describe_image(&lines[status->nr_images], image, status);
	for_each_selector(selector, &profbuf.selection)
		status->nr_images += describe_selector(&lines[status->nr_images], selector);
	return lines;
}
