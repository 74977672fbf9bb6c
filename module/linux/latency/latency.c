// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the globs of "start --latency", and gives each function that they match a return probe,
 * for as long as its text is loaded. Only what ftrace can see is probed: the rest is code that
 * must not be traced, or that is not entered by a call, such as the cold part of a function.
 */
#include <linux/glob.h>

#include "latency/latency.h"

#define MAX_PATTERNS 1024

#define TOO_MANY_PROBES "at most " __stringify(PROFBUF_MAX_PROBES) " functions can be probed"
#define TOO_MUCH_MEMORY \
	"so many probes would take over a quarter of the memory; lower latency_calls"

/* The functions of one image that are to be probed. */
struct pattern {
	struct list_head node;
	/* It is from a request that may yet fail. */
	bool pending;
	char image[MODULE_NAME_LEN];
	char glob[PROFBUF_NAME_SIZE];
};

/* The data in each load. */
struct load_probes {
	struct hlist_head list;
	/* The kernel has been asked for a probe in each function that the patterns match. */
	bool complete;
};

extern struct profbuf_kind profbuf_latency_kind;

/* profbuf.lock protects these, and the data in the loads and images. */
static LIST_HEAD(patterns);
static unsigned int nr_patterns, nr_probes;

static struct load_probes *probes_of(const struct profbuf_load *load)
{
	return profbuf_load_data(load, &profbuf_latency_kind);
}

/* The data in each image: how many of its functions were chosen, and could not be probed. */
static u32 *refused_in(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_latency_kind);
}

#define to_probe(entry) hlist_entry_safe(entry, struct profbuf_return_probe, node)

#define for_each_probe(probe, load)                                                             \
	for (struct profbuf_return_probe *probe = to_probe(probes_of(load)->list.first); probe; \
	     probe = to_probe(probe->node.next))

#define for_each_glob(glob, request)                                    \
	for (char(*glob)[PROFBUF_NAME_SIZE] = (request)->latency.globs; \
	     glob < (request)->latency.globs + (request)->latency.count; glob++)

static const char *image_of(const struct profbuf_selector *selector)
{
	return selector->glob ? PROFBUF_KERNEL_NAME : selector->name;
}

static int add_pattern(struct profbuf_request *request, const char *image, const char *glob)
{
	struct pattern *pattern;

	list_for_each_entry(pattern, &patterns, node) {
		if (!strcmp(pattern->image, image) && !strcmp(pattern->glob, glob))
			return 0;
	}
	if (nr_patterns == MAX_PATTERNS)
		return profbuf_refuse(request, -E2BIG, "too many globs are on for latency", NULL);
	pattern = kzalloc(sizeof(*pattern), GFP_KERNEL);
	if (!pattern)
		return -ENOMEM;
	pattern->pending = true;
	strscpy(pattern->image, image, sizeof(pattern->image));
	strscpy(pattern->glob, glob, sizeof(pattern->glob));
	list_add_tail(&pattern->node, &patterns);
	nr_patterns++;
	return 0;
}

/* The compiler may rename a function, as in "lookup.isra.0", and "lookup" means that copy too. */
static bool means(const char *glob, const char *name)
{
	char plain[PROFBUF_NAME_SIZE];
	size_t length = strcspn(name, ".");

	if (glob_match(glob, name))
		return true;
	/* "lookup.part.0" is only the rest of a call that began elsewhere. */
	if (!name[length] || length >= sizeof(plain) || strstr(name, ".part."))
		return false;
	strscpy(plain, name, length + 1);
	return glob_match(glob, plain);
}

static bool is_chosen(const struct profbuf_load *load, const char *name)
{
	const struct pattern *pattern;

	list_for_each_entry(pattern, &patterns, node) {
		if (!strcmp(pattern->image, profbuf_load_name(load)) && means(pattern->glob, name))
			return true;
	}
	return false;
}

static int add_probe(struct profbuf_load *load, enum profbuf_section section,
		     unsigned long function, const char *name)
{
	struct profbuf_return_probe *new;

	for_each_probe(probe, load) {
		if (probe->function == function)
			return 0;
	}
	if (nr_probes == PROFBUF_MAX_PROBES)
		return -E2BIG;
	new = kzalloc(struct_size(new, name, strlen(name) + 1), GFP_KERNEL);
	if (!new)
		return -ENOMEM;
	new->function = function;
	new->section = section;
	new->pending = true;
	memcpy(new->name, name, strlen(name) + 1);
	hlist_add_head_rcu(&new->node, &probes_of(load)->list);
	nr_probes++;
	return 0;
}

/* @scratch is an ftrace_ops that is not registered, with which ftrace is asked what it can see. */
static int search_module(struct profbuf_load *load, enum profbuf_section section,
			 struct ftrace_ops *scratch)
{
	struct profbuf_range function;
	unsigned long *ips;
	int count, err;

	ips = kvmalloc_array(load->mod->num_ftrace_callsites, sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	count = profbuf_ftrace_sites(load->mod, load->text[section], scratch, ips);
	err = min(count, 0);
	for (int i = 0; i < count && !err; i++) {
		const char *name = profbuf_function_name(load->mod, ips[i], &function);

		if (name && is_chosen(load, name))
			err = add_probe(load, section, function.base, name);
		cond_resched();
	}
	kvfree(ips);
	return err;
}

/* A module cannot list ftrace's sites in vmlinux, so this goes from each symbol to the next. */
static int search_vmlinux(struct profbuf_load *load, struct ftrace_ops *scratch)
{
	struct profbuf_range text = profbuf_vmlinux_text(), function;
	unsigned long address = text.base;
	int found = 0;

	while (profbuf_in_range(address, text) && found >= 0) {
		const char *name = profbuf_nearest_symbol(address, &function);

		address = name ? max(function.base + function.size, address + 1) : address + 1;
		found = name && is_chosen(load, name) ? profbuf_ftrace_sees(function, scratch) : 0;
		if (found > 0)
			found = add_probe(load, PROFBUF_SECTION_TEXT, function.base, name);
		cond_resched();
	}
	return min(found, 0);
}

/* Adds a probe, not yet armed, for each function of @load that is chosen and has none. */
static int search(struct profbuf_load *load)
{
	struct ftrace_ops *scratch = kzalloc(sizeof(*scratch), GFP_KERNEL);
	int err;

	if (!scratch)
		return -ENOMEM;
	if (load->mod)
		err = search_module(load, PROFBUF_SECTION_TEXT, scratch) ?:
			      search_module(load, PROFBUF_SECTION_INIT, scratch);
	else
		err = search_vmlinux(load, scratch);
	ftrace_free_filter(scratch);
	kfree(scratch);
	return err;
}

/* Fails only for lack of memory. A function that the kernel refuses is noted. */
static int arm(struct profbuf_load *load)
{
	if (nr_probes > profbuf_return_probes_that_fit())
		return -ENOMEM;
	for_each_probe(probe, load) {
		int err = -EINVAL;

		if (probe->state != PROFBUF_PROBE_NEW)
			continue;
		if (!profbuf_module_forbids_probe(load->mod, probe->function))
			err = profbuf_return_probe_arm(probe);
		if (err == -ENOMEM)
			return err;
		probe->state = err ? PROFBUF_PROBE_REFUSED : PROFBUF_PROBE_ARMED;
		if (err == -ENOENT && load->mod)
			probe->state = PROFBUF_PROBE_TOO_LATE;
		else if (err)
			pr_warn("%s: cannot probe %s: %pe\n", profbuf_load_name(load), probe->name,
				ERR_PTR(err));
	}
	return 0;
}

/* A glob must get a probe in one of the request's images, unless one of those is awaited. */
static int check_matches(struct profbuf_request *request, const char *glob)
{
	const char *reason = "the glob matches no function there that ftrace can see";
	unsigned int loaded = 0;
	struct profbuf_load *load;

	for_each_load(load) {
		if (!profbuf_selected(&request->selection, load))
			continue;
		for_each_selector(selector, &request->selection)
			loaded += !strcmp(image_of(selector), profbuf_load_name(load));
		for_each_probe(probe, load) {
			if (!means(glob, probe->name))
				continue;
			if (probe->state != PROFBUF_PROBE_REFUSED)
				return 0;
			reason = "the kernel refuses to probe every function that matches";
		}
	}
	return loaded < request->selection.count ? 0 :
						   profbuf_refuse(request, -ENOENT, reason, glob);
}

static int latency_check(struct profbuf_request *request)
{
	u32 what = request->what | profbuf_selected(&profbuf.selection, NULL);

	if (!PROFBUF_UNWINDS_RETURN_PROBES && what & PROFBUF_LATENCY &&
	    what & (PROFBUF_SAMPLES | PROFBUF_WAITS))
		return profbuf_refuse(
			request, -EOPNOTSUPP,
			"a return probe cuts this kernel's stacks short, so latency cannot be on with samples or waits",
			NULL);
	return 0;
}

/* All images are searched before any probe is armed, since arming and undoing that are slow. */
static int probe_request(struct profbuf_request *request)
{
	struct profbuf_load *load;
	int err = 0;

	for_each_load(load) {
		if (!err && profbuf_selected(&request->selection, load))
			err = search(load);
	}
	if (err == -E2BIG)
		return profbuf_refuse(request, err, TOO_MANY_PROBES, NULL);
	if (nr_probes > profbuf_return_probes_that_fit())
		return profbuf_refuse(request, -E2BIG, TOO_MUCH_MEMORY, NULL);
	for_each_load(load) {
		if (err || !profbuf_selected(&request->selection, load))
			continue;
		err = arm(load);
		probes_of(load)->complete = !err;
	}
	return err;
}

static int latency_enable(struct profbuf_request *request)
{
	int err;

	if (!(request->what & PROFBUF_LATENCY))
		return 0;
	err = profbuf_durations_prepare() ?: profbuf_return_probes_try();
	if (err == -EBUSY)
		return profbuf_refuse(request, err, "write 1 to kprobes/enabled in debugfs first",
				      NULL);
	for_each_selector(selector, &request->selection) {
		for_each_glob(glob, request)
			err = err ?: add_pattern(request, image_of(selector), *glob);
	}
	err = err ?: probe_request(request);
	for_each_glob(glob, request)
		err = err ?: check_matches(request, *glob);
	return err;
}

static bool is_any(const struct profbuf_return_probe *probe)
{
	return true;
}

static bool is_pending(const struct profbuf_return_probe *probe)
{
	return probe->pending;
}

static bool is_in_init(const struct profbuf_return_probe *probe)
{
	return probe->section == PROFBUF_SECTION_INIT;
}

static void remove_probes(struct profbuf_load *load,
			  bool (*doomed)(const struct profbuf_return_probe *))
{
	nr_probes -= profbuf_return_probes_remove(&probes_of(load)->list, doomed);
}

static void latency_disable(void)
{
	struct pattern *pattern, *next;
	struct profbuf_load *load;

	list_for_each_entry_safe(pattern, next, &patterns, node) {
		if (profbuf.selection.count && !pattern->pending)
			continue;
		list_del(&pattern->node);
		kfree(pattern);
		nr_patterns--;
	}
	for_each_load(load) {
		/* The failed request may also have added what an earlier one had no memory for. */
		probes_of(load)->complete &= !load->unstarted;
		remove_probes(load, is_pending);
	}
}

static unsigned int count_probes(const struct profbuf_load *load, enum profbuf_probe_state state)
{
	unsigned int count = 0;

	for_each_probe(probe, load)
		count += probe->state == state;
	return count;
}

/* A request has searched the loads that there were, so this is for a module that was awaited. */
static int latency_start(struct profbuf_load *load)
{
	int err;

	if (probes_of(load)->complete)
		return 0;
	err = search(load);
	if (!err && hlist_empty(&probes_of(load)->list))
		pr_warn("%s: no function matches --latency\n", profbuf_load_name(load));
	err = arm(load) ?: err;
	probes_of(load)->complete = !err;
	return err;
}

static void latency_stop(struct profbuf_load *load)
{
	remove_probes(load, is_any);
	probes_of(load)->complete = false;
}

static void latency_unhook(struct profbuf_load *load, enum profbuf_section section)
{
	remove_probes(load, section == PROFBUF_SECTION_INIT ? is_in_init : is_any);
}

/* What is still there has outlived its request. */
static void latency_update(void)
{
	struct profbuf_load *load;
	struct pattern *pattern;

	list_for_each_entry(pattern, &patterns, node)
		pattern->pending = false;
	for_each_load(load) {
		for_each_probe(probe, load)
			probe->pending = false;
		if (load->image)
			*refused_in(load->image) = max(*refused_in(load->image),
						       count_probes(load, PROFBUF_PROBE_REFUSED));
	}
}

static void latency_drain(void)
{
	struct profbuf_load *load;

	for_each_load(load) {
		for_each_probe(probe, load)
			profbuf_return_probe_drain(probe);
	}
}

static void latency_describe(struct profbuf_image *image, struct profbuf_encoder *enc)
{
	profbuf_encode_loss(enc, image, 0, PROFBUF_LOSS_UNPROBED, *refused_in(image));
}

static void latency_status(struct profbuf_image *image, struct profbuf_image_status *line,
			   struct profbuf_status *status)
{
	if (image->load && !count_probes(image->load, PROFBUF_PROBE_ARMED))
		line->what &= ~PROFBUF_LATENCY;
}

static void latency_reset(struct profbuf_image *image)
{
	*refused_in(image) = count_probes(image->load, PROFBUF_PROBE_REFUSED);
}

PROFBUF_KIND(latency) = {
	.image_size = sizeof(u32),
	.load_size = sizeof(struct load_probes),
	.flag = PROFBUF_LATENCY,
	.unhook = latency_unhook,
	.update = latency_update,
	.check = latency_check,
	.enable = latency_enable,
	.disable = latency_disable,
	.start = latency_start,
	.stop = latency_stop,
	.drain = latency_drain,
	.describe = latency_describe,
	.status = latency_status,
	.reset = latency_reset,
};
