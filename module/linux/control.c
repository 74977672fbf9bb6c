// SPDX-License-Identifier: GPL-2.0
/*
 * Start, stop, reset and status: the same for every interface.
 */
#include <linux/mm.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "callers.h"
#include "calls.h"
#include "control.h"
#include "followers.h"
#include "image.h"
#include "interval.h"
#include "netlink.h"
#include "sampler.h"
#include "snapshot.h"
#include "tables.h"

#define ALL_SOURCES (PROFBUF_CALLS | PROFBUF_SAMPLES)
#define FEATURES \
	((PROFBUF_HAVE_CALLS ? PROFBUF_CALLS : 0) | (PROFBUF_HAVE_SAMPLES ? PROFBUF_SAMPLES : 0))

#define TOO_MANY_NAMES "at most " __stringify(PROFBUF_MAX_NAMES) " images and globs can be on"

struct choice {
	char name[PROFBUF_NAME_SIZE];
	bool glob;
	u32 what;
};

struct choices {
	struct choice list[PROFBUF_MAX_NAMES];
	unsigned int count;
};

/* What has been started. */
static struct choices chosen;

int profbuf_refuse(struct profbuf_request *request, int err, const char *reason,
		   const char *subject)
{
	request->reason = reason;
	snprintf(request->error, sizeof(request->error), subject ? "%s: '%s'" : "%s", reason,
		 subject);
	return err;
}

int profbuf_request_add(struct profbuf_request *request, u32 flags, const char *name, size_t length)
{
	struct profbuf_name *entry;

	if (request->nr_names == PROFBUF_MAX_NAMES)
		return profbuf_refuse(request, -E2BIG, TOO_MANY_NAMES, NULL);
	if (!length || length >= PROFBUF_NAME_SIZE)
		return profbuf_refuse(
			request, -EINVAL,
			"a name takes from 1 to less than " __stringify(PROFBUF_NAME_SIZE) " bytes",
			NULL);

	entry = &request->names[request->nr_names++];
	*entry = (struct profbuf_name){ .flags = flags };
	memcpy(entry->name, name, length);
	return 0;
}

/* A glob chooses built-in code, and samples cannot be narrowed to part of an image. */
static bool means(const char *name, bool glob, const struct profbuf_load *load)
{
	return glob ? !load->mod : !strcmp(name, profbuf_load_name(load));
}

static u32 chosen_for(const struct profbuf_load *load)
{
	u32 what = 0;

	for (unsigned int i = 0; i < chosen.count; i++) {
		const struct choice *choice = &chosen.list[i];

		if (means(choice->name, choice->glob, load))
			what |= choice->what;
	}
	return what;
}

static bool samples_chosen(void)
{
	for (unsigned int i = 0; i < chosen.count; i++) {
		if (chosen.list[i].what & PROFBUF_SAMPLES)
			return true;
	}
	return false;
}

static int hook(struct profbuf_load *load)
{
	int err = profbuf_calls_attach(load);

	if (!err && !load->counted) {
		profbuf_tables_drain(); /* of the calls that only a glob saw */
		load->counted = true;
	}
	return err;
}

static int apply_calls(struct profbuf_load *load)
{
	u32 what = chosen_for(load);
	int err = 0;

	if (what && !profbuf_image_of(load))
		return -ENOMEM;
	if (load->mod && what & PROFBUF_CALLS) {
		err = hook(load);
	} else {
		load->counted = false;
		profbuf_calls_detach(load);
	}
	if (!err)
		load->unstarted = false;
	return err;
}

static void apply_samples(struct profbuf_load *load)
{
	WRITE_ONCE(load->sampled, load->image && chosen_for(load) & PROFBUF_SAMPLES);
}

void profbuf_control_apply(struct profbuf_load *load)
{
	int err = apply_calls(load);

	apply_samples(load);
	if (!err)
		return;
	pr_warn("%s: cannot start recording: %pe\n", profbuf_load_name(load), ERR_PTR(err));
	load->unstarted = true;
	profbuf_recording.losses[PROFBUF_LOSS_UNRECORDED]++;
}

/* Turns off what is no longer chosen. */
static void withdraw(void)
{
	struct profbuf_load *load;

	if (!samples_chosen())
		profbuf_sampler_stop();
	for_each_load(load) {
		apply_calls(load);
		apply_samples(load);
	}
}

static int check_glob(struct profbuf_request *request, const char *glob)
{
	int err = profbuf_calls_check_glob(glob);

	if (err == -ENOENT)
		return profbuf_refuse(request, err,
				      "the glob matches no function that ftrace can see", glob);
	if (err == -EOPNOTSUPP)
		return profbuf_refuse(request, err, "globs need CONFIG_DYNAMIC_FTRACE", NULL);
	return err;
}

static int check_image(struct profbuf_request *request, char *name, u32 what)
{
	const char *dot = strrchr(name, '.');

	if (strlen(name) >= MODULE_NAME_LEN || strpbrk(name, "/*?[ ") ||
	    (dot && !strcmp(dot, ".ko")))
		return profbuf_refuse(request, -EINVAL,
				      "not a module's name as lsmod would show it", name);
	if (!strcmp(name, PROFBUF_KERNEL_NAME) && what & PROFBUF_CALLS)
		return profbuf_refuse(request, -EINVAL,
				      "calls in vmlinux are chosen with --functions GLOB", NULL);
	strreplace(name, '-', '_');
	return 0;
}

static int check_rate(struct profbuf_request *request)
{
	bool sampled = samples_chosen();
	struct profbuf_image *image;

	if (request->rate > PROFBUF_MAX_RATE)
		return profbuf_refuse(request, -EINVAL,
				      "the rate is at most " __stringify(PROFBUF_MAX_RATE), NULL);
	if (request->rate > profbuf_sampler_max_rate())
		return profbuf_refuse(
			request, -EINVAL,
			"without high-resolution timers the rate is at most CONFIG_HZ", NULL);
	if (!request->rate || request->rate == profbuf_recording.rate)
		return 0;

	for_each_image(image)
		sampled |= image->sites.samples != 0;
	if (sampled)
		return profbuf_refuse(
			request, -EBUSY,
			"this recording has another rate; stop and reset to change it", NULL);
	return 0;
}

static int check(struct profbuf_request *request)
{
	int err;

	if (request->what & ~ALL_SOURCES)
		return profbuf_refuse(request, -EINVAL, "unknown flags", NULL);
	if (!request->nr_names)
		return profbuf_refuse(request, -EINVAL, "start needs a module or --functions GLOB",
				      NULL);
	request->what = request->what ?: ALL_SOURCES;
	if (request->what & ~FEATURES)
		return profbuf_refuse(
			request, -EOPNOTSUPP,
			FEATURES ?
				"this kernel lacks CONFIG_DYNAMIC_FTRACE, which calls need" :
				"this kernel lacks CONFIG_KALLSYMS, which calls and samples need",
			NULL);
	if (security_locked_down(LOCKDOWN_PERF))
		return profbuf_refuse(request, -EPERM, "kernel lockdown forbids profiling", NULL);

	err = check_rate(request);
	for (u32 i = 0; i < request->nr_names && !err; i++) {
		struct profbuf_name *entry = &request->names[i];

		if (entry->flags & PROFBUF_NAME_GLOB)
			err = check_glob(request, entry->name);
		else
			err = check_image(request, entry->name, request->what);
	}
	return err;
}

static int choose(struct profbuf_request *request, const struct profbuf_name *entry)
{
	bool glob = entry->flags & PROFBUF_NAME_GLOB;
	struct choice *choice;

	for (choice = chosen.list; choice < chosen.list + chosen.count; choice++) {
		if (choice->glob == glob && !strcmp(choice->name, entry->name)) {
			choice->what |= request->what;
			return 0;
		}
	}
	if (chosen.count == PROFBUF_MAX_NAMES)
		return profbuf_refuse(request, -E2BIG, TOO_MANY_NAMES, NULL);
	chosen.count++;
	*choice = (struct choice){ .glob = glob, .what = request->what };
	strscpy(choice->name, entry->name, sizeof(choice->name));
	return 0;
}

static bool names(const struct profbuf_request *request, const struct profbuf_load *load)
{
	for (u32 i = 0; i < request->nr_names; i++) {
		const struct profbuf_name *entry = &request->names[i];

		if (means(entry->name, entry->flags & PROFBUF_NAME_GLOB, load))
			return true;
	}
	return false;
}

static void drop_globs(void)
{
	profbuf_calls_drop_globs();
	profbuf_recording.unstarted_globs = 0;
}

/* ftrace cannot take one glob out of a filter, so those from before a failure start again. */
static void restore_globs(const struct choices *before)
{
	drop_globs();
	for (unsigned int i = 0; i < before->count; i++) {
		if (before->list[i].glob && before->list[i].what & PROFBUF_CALLS) {
			if (profbuf_calls_add_glob(before->list[i].name))
				profbuf_recording.unstarted_globs++;
			profbuf_recording.losses[PROFBUF_LOSS_UNRECORDED]++;
		}
	}
}

static int enable(struct profbuf_request *request, const struct choices *before)
{
	u32 rate = request->rate ?: profbuf_recording.rate;
	struct profbuf_load *load;
	int err = 0;

	for (u32 i = 0; i < request->nr_names && !err; i++)
		err = choose(request, &request->names[i]);
	if (!err && samples_chosen())
		err = profbuf_sampler_start(rate);
	if (err)
		return err;

	for_each_load(load) {
		err = names(request, load) ? apply_calls(load) : 0;
		if (err == -ENOENT)
			return profbuf_refuse(request, err,
					      "the module has no function that ftrace can see",
					      profbuf_load_name(load));
		if (err)
			return err;
	}

	/* Last, because undoing this leaves a gap. */
	for (u32 i = 0; i < request->nr_names && !err; i++) {
		if (request->names[i].flags & PROFBUF_NAME_GLOB && request->what & PROFBUF_CALLS)
			err = profbuf_calls_add_glob(request->names[i].name);
	}
	if (err) {
		restore_globs(before);
		return err;
	}

	/* Only now, since samples that a failed start had taken would get the old rate. */
	profbuf_recording.rate = rate;
	for_each_load(load)
		apply_samples(load);
	return 0;
}

int profbuf_control_start(struct profbuf_request *request)
{
	static struct choices before;
	int err;

	mutex_lock(&profbuf_lock);
	err = check(request);
	if (!err) {
		before = chosen;
		err = enable(request, &before);
		if (err == -EBUSY)
			profbuf_refuse(request, err, "set kernel.ftrace_enabled to 1 first", NULL);
		if (err) {
			chosen = before;
			withdraw();
		}
		profbuf_callers_update();
	}
	mutex_unlock(&profbuf_lock);

	return err;
}

void profbuf_control_stop(void)
{
	mutex_lock(&profbuf_lock);
	chosen.count = 0;
	drop_globs();
	profbuf_tables_drain(); /* while it is known which modules counted their own calls */
	withdraw();
	profbuf_tables_drain();
	mutex_unlock(&profbuf_lock);
}

/* If this fails, the recording goes on. */
int profbuf_control_reset(void)
{
	bool followed;
	int err;

	mutex_lock(&profbuf_lock);
	followed = profbuf_followers_exist();
	/* The followers' last snapshot is the new zero, so no count falls between the two. */
	err = followed ? profbuf_snapshot_keep_last() : 0;
	if (!err) {
		profbuf_recording_end(followed);
		if (!followed)
			profbuf_snapshot_read(true);
		profbuf_recording_restart();
		profbuf_netlink_announce(PROFBUF_CMD_RESET, NULL);
	}
	mutex_unlock(&profbuf_lock);
	return err;
}

/* Returns false for an image that only holds the names of callers. */
static bool describe_image(struct profbuf_image_status *line, const struct profbuf_image *image)
{
	const struct profbuf_load *load = image->load;

	*line = (struct profbuf_image_status){
		.state = load ? PROFBUF_STATE_LOADED : PROFBUF_STATE_UNLOADED,
		.what = load ? chosen_for(load) : 0,
		.loads = image->loads,
		.objects = image->coverage.nr_objects,
		.refused = image->coverage.refused,
		.build_id_size = image->build_id_size,
		.unhooked = image->unhooked,
		.counters = image->coverage.nr_counters,
		.arcs = image->sites.nr_arcs,
		.samples = image->sites.samples,
	};
	if (load && load->mod && !profbuf_load_hooked(load))
		line->what &= ~PROFBUF_CALLS;
	strscpy(line->name, image->name, sizeof(line->name));
	memcpy(line->build_id, image->build_id, sizeof(line->build_id));
	return line->what || line->objects || line->refused || line->unhooked || line->arcs ||
	       line->samples;
}

/* Returns false for a loaded module, which has its image's line. */
static bool describe_choice(struct profbuf_image_status *line, const struct choice *choice)
{
	struct profbuf_load *load;

	for_each_load(load) {
		if (!choice->glob && !strcmp(choice->name, profbuf_load_name(load)))
			return false;
	}
	*line = (struct profbuf_image_status){
		.state = choice->glob ? PROFBUF_STATE_GLOB : PROFBUF_STATE_AWAITED,
		.what = choice->what,
	};
	strscpy(line->name, choice->name, sizeof(line->name));
	return true;
}

static u32 status_flags(void)
{
	u32 flags = PROFBUF_STATUS_CONSISTENT;
	struct profbuf_image *image;

	for_each_image(image) {
		const struct profbuf_coverage *coverage = &image->coverage;

		if (!coverage->live || !coverage->can_tear)
			continue;
		if (preempts_anywhere())
			return 0;
		if (coverage->by_clang)
			flags = PROFBUF_STATUS_CLANG;
	}
	return flags;
}

struct profbuf_image_status *profbuf_control_status(struct profbuf_status *status)
{
	const struct profbuf_recording *recording = &profbuf_recording;
	struct profbuf_image_status *lines;
	struct profbuf_image *image;

	mutex_lock(&profbuf_lock);
	profbuf_tables_drain();
	*status = (struct profbuf_status){
		.flags = status_flags(),
		.features = FEATURES,
		.rate = recording->rate,
		.recording = recording->id,
		.dropped_calls = recording->losses[PROFBUF_LOSS_CALLS],
		.dropped_samples = recording->losses[PROFBUF_LOSS_SAMPLES],
		.intervals = profbuf_intervals_last(),
		.folded = profbuf_intervals_first() - 1,
	};
	lines = kvcalloc(recording->nr_images + chosen.count, sizeof(*lines), GFP_KERNEL);
	if (lines) {
		for_each_image(image)
			status->nr_images += describe_image(&lines[status->nr_images], image);
		for (unsigned int i = 0; i < chosen.count; i++)
			status->nr_images +=
				describe_choice(&lines[status->nr_images], &chosen.list[i]);
	}
	mutex_unlock(&profbuf_lock);
	return lines;
}
