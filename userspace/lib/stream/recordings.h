/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which recording a record belongs to, where its id does not say. A target may have
 * no id, and a bootloader and its application may share one.
 */
#ifndef PROFBUF_RECORDINGS_H
#define PROFBUF_RECORDINGS_H

#include "lib/stream/capture.h"

/* Where an input left a recording that has no id. Zeroed, there is none. */
struct loose_end {
	uint64_t alias;
	uint32_t snapshot;
};

/* Starts as all zeros. */
struct recording_namer {
	uint64_t alias; /* the id of the anonymous recording in progress, or 0 */
	bool alias_ended; /* the next anonymous record starts another */

	/* private: */
	struct record previous; /* the last anonymous record, without its payload */
	struct capture seals; /* those of its snapshot */
	struct capture
		owners; /* for each id of firmware, its first image and the one now sending */
	bool shared; /* some id has had two */
	struct record target; /* the last such record, which comes before the one of its image */
	uint8_t target_payload[64];
};

/*
 * Sets the recording's id in @record. Returns NULL, or an earlier record that has turned out
 * to belong to that recording too.
 */
const struct record *recording_name(struct recording_namer *namer, struct record *record);

/* Goes on with that recording, if the first record of this input follows on from it. */
bool recording_resume(struct recording_namer *namer, const struct record *first,
		      const struct loose_end *end);

/* About how many bytes it holds. */
size_t recording_namer_size(const struct recording_namer *namer);

void recording_namer_free(struct recording_namer *namer);

#endif
