/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Constants of the stream format. Documentation/format.md is its specification.
 */
#ifndef PROFBUF_FORMAT_H
#define PROFBUF_FORMAT_H

#define PROFBUF_FORMAT_VERSION 1

/* The head byte of a frame */
#define PROFBUF_HEAD_VERSION_SHIFT 4
#define PROFBUF_HEAD_REQUIRED 0x1
#define PROFBUF_HEAD_DETAIL 0x2

/* Recording id, snapshot number and check */
#define PROFBUF_TRAILER_SIZE 16

#define PROFBUF_MAX_FRAME (16UL << 20)
#define PROFBUF_MAX_KINDS 16
#define PROFBUF_MAX_COUNTERS (1UL << 22)
#define PROFBUF_MAX_LABEL 255

/*
 * A counter of 4 bytes stops one past this, and its count is then "at least this". A mark
 * takes that one away, so that the next interval shows whether the code still runs.
 */
#define PROFBUF_SATURATED 0xffff0000U

/* A counter of 1 byte is odd if its code has run in this interval, and this if only before. */
#define PROFBUF_HIT_EARLIER 2

/* GCC's number for conditions. It and the kinds after it are bit sets, which a mark empties. */
#define PROFBUF_KIND_BIT_SETS 8

/* Binary framing */
#define PROFBUF_BINARY_START 0xfb
#define PROFBUF_BINARY_ESCAPE 0xfc
#define PROFBUF_BINARY_FLIP 0x20

/* Text framing */
#define PROFBUF_TEXT_MARKER "@pb"
#define PROFBUF_TEXT_FIRST '['
#define PROFBUF_TEXT_MIDDLE '-'
#define PROFBUF_TEXT_LAST ']'
#define PROFBUF_TEXT_ONLY '='
#define PROFBUF_TEXT_PIECE 54
#define PROFBUF_TEXT_CHECK_DIGITS 3
#define PROFBUF_TEXT_LINE 80 /* with its newline */

/* Tokens of a COUNTS record */
#define PROFBUF_TOKEN_MAX_ZEROS 32
#define PROFBUF_TOKEN_SMALL_BIAS 0x1f
#define PROFBUF_TOKEN_MAX_SMALL 96

/* SCOPE and TIMES records give what the hooks of this many calls cost. */
#define PROFBUF_COST_CALLS 256

/* A top-N site has this many counters in a layout, and at most this many values in a .gcda. */
#define PROFBUF_SITE_COUNTERS 3
#define PROFBUF_MAX_SITE_VALUES 32

enum profbuf_record_type {
	PROFBUF_RECORD_SEAL = 1,
	PROFBUF_RECORD_TARGET = 2,
	PROFBUF_RECORD_IMAGE = 3,
	PROFBUF_RECORD_LAYOUT = 4,
	PROFBUF_RECORD_COUNTS = 5,
	PROFBUF_RECORD_SYMBOLS = 6,
	PROFBUF_RECORD_ARCS = 7,
	PROFBUF_RECORD_SAMPLES = 8,
	PROFBUF_RECORD_LOSSES = 9,
	PROFBUF_RECORD_VALUES = 10,
	PROFBUF_RECORD_SCOPE = 11,
	PROFBUF_RECORD_TIMES = 12,
	PROFBUF_RECORD_HELD = 13,
	PROFBUF_RECORD_HOOKS = 14,
	PROFBUF_RECORD_STACKS = 15,
	PROFBUF_RECORD_TASKS = 16,
	PROFBUF_RECORD_LATENCY = 17,
	PROFBUF_RECORD_SAMPLE_RATE = 18,
};

/* In SAMPLE_RATE: the clock counts the core's cycles, and so may stop while the core sleeps. */
#define PROFBUF_RATE_CYCLES 0x1

/* Added to a type: the record also holds the counts of all earlier intervals. */
#define PROFBUF_RECORD_CUMULATIVE 0x80

#define PROFBUF_SEAL_CLOSED 0x1
#define PROFBUF_SEAL_CONSISTENT 0x2
#define PROFBUF_SEAL_PREEMPTIBLE 0x4
#define PROFBUF_SEAL_PANIC 0x8
#define PROFBUF_SEAL_CLANG 0x10
#define PROFBUF_SEAL_PERIODIC 0x20

#define PROFBUF_HELD_TRAINING 0x1

/* Clang's objects have this, "Clng", in the place of a GCC table's version word. */
#define PROFBUF_CLANG_TABLE 0x436c6e67

/* And those of profbuf's GCC plugin have this, "pppp", which a Thumb instruction can hold. */
#define PROFBUF_PLUGIN_TABLE 0x70707070

/* The section in which a firmware's ELF file keeps the layouts that the firmware itself lacks. */
#define PROFBUF_ELF_TABLES ".profbuf.tables"

#define PROFBUF_TARGET_BIG_ENDIAN 0x1

#define PROFBUF_IMAGE_ELF_ADDRESSES 0x1
#define PROFBUF_IMAGE_LOADED 0x2

enum profbuf_compiler {
	PROFBUF_COMPILER_GCC = 1,
	PROFBUF_COMPILER_CLANG = 2,
	PROFBUF_COMPILER_PLUGIN = 3,
};

enum profbuf_rule {
	PROFBUF_RULE_SUM = 0,
	PROFBUF_RULE_OR = 1,
	PROFBUF_RULE_LEAST = 2,
	PROFBUF_RULE_TOPN = 3,
};

enum profbuf_section {
	PROFBUF_SECTION_TEXT = 0,
	PROFBUF_SECTION_INIT = 1,
};

/* The section of a caller whose image is 0 */
enum profbuf_caller {
	PROFBUF_CALLER_UNKNOWN = 0,
	PROFBUF_CALLER_INTERRUPT = 1,
};

/* What the values of a STACKS record measure */
enum profbuf_measure {
	PROFBUF_MEASURE_SAMPLED = 0,
	PROFBUF_MEASURE_BLOCKED = 1,
	PROFBUF_MEASURE_RUNNABLE = 2,
	PROFBUF_MEASURE_TIMED = 3,
	PROFBUF_MEASURES
};

#define PROFBUF_MAX_STACK_DEPTH 256

enum profbuf_context {
	PROFBUF_CONTEXT_TASK = 0,
	PROFBUF_CONTEXT_SOFTIRQ = 1,
	PROFBUF_CONTEXT_INTERRUPT = 2,
	PROFBUF_CONTEXTS
};

/* How the calls in a LATENCY record were timed */
enum profbuf_method {
	PROFBUF_METHOD_PROBE = 0,
	PROFBUF_METHOD_TIMING = 1,
	PROFBUF_METHODS
};

#define PROFBUF_LATENCY_SUBTRACTED 0x1
#define PROFBUF_LATENCY_WAITING 0x2

/* That record's histograms have this many buckets for each doubling of the time. */
#define PROFBUF_OCTAVE 16

enum profbuf_loss {
	PROFBUF_LOSS_CALLS = 1,
	PROFBUF_LOSS_SAMPLES = 2,
	PROFBUF_LOSS_COMPILER = 3,
	PROFBUF_LOSS_OBJECTS = 4,
	PROFBUF_LOSS_SAMPLES_OUTSIDE = 5,
	PROFBUF_LOSS_SAMPLES_LATE = 6,
	PROFBUF_LOSS_GLOB_IN_MODULE = 7,
	PROFBUF_LOSS_UNRECORDED = 8,
	PROFBUF_LOSS_VALUES = 9,
	PROFBUF_LOSS_UNTIMED = 10,
	PROFBUF_LOSS_UNENDED = 11,
	PROFBUF_LOSS_UNHOOKED = 12,
	PROFBUF_LOSS_TASKS = 13,
	PROFBUF_LOSS_STACKS = 14,
	PROFBUF_LOSS_STACKS_CUT = 15,
	PROFBUF_LOSS_STACKS_COARSE = 16,
	PROFBUF_LOSS_DURATIONS = 17,
	PROFBUF_LOSS_UNPROBED = 18,
	PROFBUF_LOSS_TASK_NAMES = 19,
	PROFBUF_LOSS_TREE = 20,
	PROFBUF_LOSS_MOVED = 21,
};

/* The detail of a total loss of which each interval also has its own share. */
#define PROFBUF_DIVIDED_LOSS 1

#endif
