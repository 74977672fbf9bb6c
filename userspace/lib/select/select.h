/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a capture that a command works on, arranged by build. A selection points into its
 * capture, which must stay unchanged. Its records are in memory only during a batch.
 */
#ifndef PROFBUF_SELECT_H
#define PROFBUF_SELECT_H

#include "lib/capture/capture.h"

NAMED_ARRAY(elf_files, const struct elf_file *);

/* What the user chose. In each list, any one word may match. With none, everything does. */
struct filter {
	struct words images; /* names */
	struct words builds; /* leading hex digits of build ids */
	struct words recordings; /* leading hex digits of 16-digit recording ids */
	struct words labels; /* with any, intervals take the place of the totals */
	struct words tasks; /* globs of names */
	unsigned int contexts; /* a bit for each enum profbuf_context */
	bool intervals; /* they do so without labels too */
	bool every_build; /* an image's older builds are used beside its newest */
	bool quiescent; /* the user says that no instrumented function was in progress */
	struct elf_files programs; /* linked ones; their builds count as the newest */
	struct elf_files modules; /* each names the functions of its build */
};

/* If so, only the figures that say who ran the code are used. */
static inline bool filter_has_actors(const struct filter *filter)
{
	return filter->tasks.count || filter->contexts;
}

/* One build of one image, across the selected recordings. */
struct build {
	char *name;
	char *id; /* in hex; may be empty */
	uint64_t flags; /* PROFBUF_IMAGE_*, at the latest load */
	uint64_t time; /* of the latest load */
	uint64_t arrival; /* settles equal times */
	uint64_t loads;
	struct target target;
	bool accepted; /* by the filter */
	bool superseded; /* a newer build of this image is used in its place */
	bool chosen; /* its counts are wanted */
	bool profiled; /* so are its calls and samples */
	bool can_tear; /* it has counters of the compiler's own, and not only the plugin's */
	bool has_figures; /* and is not only named, as an image that callers are in is */
	const struct elf_file *elf; /* the one of the filter's programs that is this build */
	const struct elf_file *module; /* likewise, from the filter's modules */
	struct records
		records; /* the present batch's that count towards the result, in key order */
};

static inline bool is_firmware(const struct build *build)
{
	return build->flags & PROFBUF_IMAGE_ELF_ADDRESSES;
}

/* Whether the code is the user's own, and not only code that calls it or that it calls. */
static inline bool is_profiled_code(const struct build *build)
{
	return build && build->profiled && build->has_figures;
}

struct recording {
	uint64_t id;
	bool anonymous;
	struct target target; /* if its record is lost: machine 0, 64-bit, little-endian */
	const char *system;
	struct groups groups;
	uint32_t folded; /* intervals that only the totals hold */
	enum verdict verdict; /* the worst of its chosen groups' */
	bool consistent; /* so are all the counters that count towards the result */
};

/* One interval of one recording. */
struct interval {
	const struct recording *recording;
	const struct group *group;
};

NAMED_ARRAY(intervals, struct interval);

/* One image of one recording. */
struct instance {
	const struct recording *recording;
	uint32_t number;
	uint64_t arrival;
	struct image image;
	struct build *build;
};

/* In nanoseconds. */
struct time_span {
	uint64_t start; /* since 1970 */
	uint64_t duration; /* summed over recordings and intervals */
};

/* Events that the target could not record. */
struct loss {
	uint64_t cause; /* enum profbuf_loss */
	uint64_t count;
	uint64_t detail;
	bool undivided; /* it is the whole recording's, though only some intervals are chosen */
};

struct selection {
	struct capture *capture;
	struct filter filter;
	bool totals; /* are chosen, and not single intervals */
	struct capture deltas; /* what groups hold in place of cumulative records */
	uint64_t bytes; /* of the payloads of the capture's distinct records */
	uint64_t batch_size; /* in the spool; at least that of the largest recording */
	struct set names; /* the lasting text of recordings, groups and instances */
	ARRAY(struct recording) recordings; /* by id */
	ARRAY(struct build) builds; /* by name, then id */
	ARRAY(struct instance) instances; /* by recording, then image number */
	struct records orphans; /* in a batch: LAYOUT records whose IMAGE is lost */
	ARRAY(struct loss) losses; /* summed by cause and detail */
};

/*
 * selection.c: judges the seals of the recordings that @filter lets through, and arranges their
 * records. Returns false, with a diagnostic, if a word of @filter matches nothing, if none of its
 * programs does, or if there are too many images. The selection must be freed either way.
 */
bool selection_init(struct selection *selection, struct capture *capture,
		    const struct filter *filter);
void selection_free(struct selection *selection);

/* The chosen intervals, by recording and number. The caller frees the array. */
struct intervals selection_intervals(const struct selection *selection);

/* Selects some of those, in the same order, at a cost that does not grow with the others. */
void selection_narrow(struct selection *part, const struct selection *whole,
		      struct intervals intervals);

/* Whether a record of @group describes its image's code, or counts towards the result. */
bool selection_wants(const struct selection *selection, const struct group *group,
		     const struct record *record);

/* builds.c: fills in the instances and the builds, and each recording's target. */
void builds_find(struct selection *selection);

/* What the image number of @key means in its recording, or NULL. The build may not be chosen. */
struct instance *selection_instance(const struct selection *selection, const struct key *key);
struct build *selection_build(const struct selection *selection, const struct key *key);

/* choose_builds.c: chooses among the builds that the filter accepts. */
void builds_choose(struct selection *selection);

/* elf_match.c: gives each of the filter's ELF files to its build. */
void builds_attach_files(struct selection *selection);

/* Whether any of the filter's programs is a build of the selection. Diagnostics say if not. */
bool selection_has_program(const struct selection *selection);

/* Likewise, whether each of its programs and modules is a build of @selection or of @other. */
bool selections_have_files(const struct selection *selection, const struct selection *other);

/* batch.c */

struct batch {
	struct selection part; /* the selection with only this batch's recordings */
	bool spooled; /* its records are freed at the next batch */

	/* private: */
	size_t next;
	struct capture capture, deltas;
};

/* Frees the last batch and loads the next, until it returns false. A loop must not end sooner. */
bool batch_next(struct batch *batch, const struct selection *selection);

/* The same, and lists the batch's records in their builds, or in @batch->part.orphans. */
bool batch_next_by_build(struct batch *batch, const struct selection *selection);

#define for_each_batch(batch_name, selection) \
	for (struct batch(batch_name) = {}; batch_next_by_build(&(batch_name), selection);)

/* Loops over the recordings, each with its records in memory. */
#define for_each_loaded(recording, selection)                           \
	for (struct batch loaded = {}; batch_next(&loaded, selection);) \
		for_each(recording, loaded.part.recordings)

/* Writes each group to the spool, and takes its records away. @capture holds only @recording. */
void batch_store(struct selection *selection, struct recording *recording, struct capture *capture);

/*
 * deltas.c: gives each chosen group of firmware what it alone adds, in @selection->deltas. For the
 * totals, a record also brings the counts of any lost ones before it. Otherwise one that cannot be
 * told from those is left out.
 */
void deltas_find(struct selection *selection);

/* subtract.c */

struct subtraction {
	const struct record *later;
	const struct record *earlier; /* NULL stands for all zeros */
	const struct layout *layout; /* for COUNTS and VALUES; NULL if it is lost */
	bool totals; /* what cannot be subtracted is wanted for the recording, not the interval */

	struct buffer payload; /* the result, which is that of an ordinary record */
	bool saturated; /* a counter has counted less than it should */
};

/* Returns false if either record is malformed. */
bool subtract(struct subtraction *job);

/* subtract_stacks.c: the same for two trees of stacks. @earlier may be empty. */
void subtract_stacks(struct buffer *out, struct cursor *later, struct cursor *earlier);

/* subtract_latency.c: likewise for the entries of two LATENCY records. */
void subtract_latency(struct buffer *out, struct cursor *later, struct cursor *earlier);

/* labels.c */

struct label {
	char *text; /* may be empty */
	const char *name; /* ASCII letters, digits and '_', as lcov wants; no other label has it */
	struct intervals intervals; /* by recording and number */
};

struct labels {
	ARRAY(struct label) list; /* by text */
	struct intervals intervals;
	struct set names;
};

/* The result points into @selection. */
void labels_init(struct labels *labels, const struct selection *selection);
void labels_free(struct labels *labels);

/* losses.c: adds the entries of a LOSSES record to the selection's. */
void losses_add(struct selection *selection, const struct record *record);

/* Sums them by cause and detail, and reports each that is a real loss. */
void losses_finish(struct selection *selection);

/* A few words for what @cause counts. */
const char *loss_name(uint64_t cause);

/* What to say after the name of @loss, if anything. */
const char *loss_extent(const struct loss *loss);

/* What to do about it, or NULL if nothing wanted was lost. */
const char *loss_remedy(uint64_t cause);

#endif
