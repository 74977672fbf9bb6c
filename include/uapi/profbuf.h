/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of profbuf.ko.
 *
 * /dev/profbuf
 * ------------
 * Opening it takes CAP_SYS_ADMIN in the initial user namespace.
 *
 * read() returns one snapshot and then end of file. The snapshot is taken at the
 * first read() and belongs to that open file alone.
 *
 * write() takes lines of text. Words are separated by blanks:
 *
 *	start [--calls] [--samples] [--waits] [--rate HZ] [--functions GLOB]...
 *	      [--latency GLOB]... [IMAGE]...
 *	stop
 *	reset
 *	mark [LABEL]		the label is the rest of the line
 *
 * A line is carried out at its newline, or else at close(), unless a signal killed
 * its writer. One that fails makes that call fail, and the kernel log says why.
 *
 * The ioctls do the same, and return the reason as text. Those that change
 * anything need a file that is open for writing. Each struct's size is part of
 * its ioctl's number and never changes. Reserved fields and unknown flags must
 * be zero, and PROFBUF_ABI_VERSION rises when one gains a meaning.
 */
#ifndef _UAPI_PROFBUF_H
#define _UAPI_PROFBUF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PROFBUF_DEVICE "/dev/profbuf"
#define PROFBUF_ABI_VERSION 2

#define PROFBUF_NAME_SIZE 128 /* an image's name or a glob, with its NUL */
#define PROFBUF_LABEL_SIZE 256
#define PROFBUF_ERROR_SIZE 256
#define PROFBUF_BUILD_ID_SIZE 20
#define PROFBUF_MAX_NAMES 64 /* images and globs chosen at one time */
#define PROFBUF_MAX_PROBES 1024 /* functions whose latency is measured at one time */
#define PROFBUF_MAX_LINE 4096

#define PROFBUF_DEFAULT_RATE 1000
#define PROFBUF_MAX_RATE 20000

/* The flags that say what is recorded */
#define PROFBUF_CALLS 0x1
#define PROFBUF_SAMPLES 0x2
#define PROFBUF_WAITS 0x4
#define PROFBUF_LATENCY 0x8

/**
 * struct profbuf_name - something to record
 * @flags: 0, PROFBUF_NAME_GLOB or PROFBUF_NAME_LATENCY
 * @reserved: zero
 * @name: for each of those in turn: a module's name or "vmlinux"; an ftrace glob of built-in
 *	functions; or a glob of the functions to probe in the request's images. A request
 *	has names of the last sort if, and only if, it has PROFBUF_LATENCY.
 */
struct profbuf_name {
	__u32 flags;
	__u32 reserved;
	char name[PROFBUF_NAME_SIZE];
};

#define PROFBUF_NAME_GLOB 0x1
#define PROFBUF_NAME_LATENCY 0x2

/**
 * struct profbuf_start - argument of PROFBUF_IOC_START
 * @what: the flags of what to record; 0 means PROFBUF_CALLS and PROFBUF_SAMPLES
 * @rate: samples a second on each CPU; 0 keeps the recording's rate, which is
 *	PROFBUF_DEFAULT_RATE at first. It cannot change once samples were taken.
 * @names: address of an array of struct profbuf_name
 * @nr_names: its length, from 1 to PROFBUF_MAX_NAMES
 * @reserved: zero
 * @error: out: why the request failed, or empty
 *
 * A request adds to what is being recorded, and one that fails changes nothing.
 * A module that is not loaded is awaited.
 */
struct profbuf_start {
	__u32 what;
	__u32 rate;
	__aligned_u64 names;
	__u32 nr_names;
	__u32 reserved;
	char error[PROFBUF_ERROR_SIZE];
};

/**
 * struct profbuf_image_status - one line of the status
 * @name: the image's name, or the glob
 * @state: an enum profbuf_image_state
 * @what: the flags of what is being recorded
 * @loads: how often this build was loaded in this recording
 * @objects: objects with coverage counters
 * @refused: instrumented objects that could not be covered
 * @build_id_size: bytes used in @build_id
 * @build_id: identifies the build
 * @unhooked: functions whose calls ftrace refuses to count, since their symbols were stripped
 * @counters: coverage counters in all objects
 * @arcs: distinct arcs into the image
 * @samples: samples taken in the image
 */
struct profbuf_image_status {
	char name[PROFBUF_NAME_SIZE];
	__u32 state;
	__u32 what;
	__u32 loads;
	__u32 objects;
	__u32 refused;
	__u32 build_id_size;
	__u8 build_id[PROFBUF_BUILD_ID_SIZE];
	__u32 unhooked;
	__aligned_u64 counters;
	__aligned_u64 arcs;
	__aligned_u64 samples;
};

enum profbuf_image_state {
	PROFBUF_STATE_LOADED,
	PROFBUF_STATE_UNLOADED,
	PROFBUF_STATE_AWAITED,
	PROFBUF_STATE_GLOB,
};

/**
 * struct profbuf_status - argument of PROFBUF_IOC_STATUS
 * @images: in: address of an array of struct profbuf_image_status
 * @nr_images: in: its length. out: the length needed; no more than fit are written.
 * @flags: PROFBUF_STATUS_CONSISTENT, PROFBUF_STATUS_CLANG or neither
 * @features: the flags of what this kernel allows to be recorded
 * @rate: samples a second on each CPU
 * @recording: the recording's id
 * @dropped_calls: calls that found no room
 * @dropped_samples: samples that found no room
 * @intervals: intervals closed in this recording
 * @folded: how many of them are held in the totals only
 * @reserved: zero
 */
struct profbuf_status {
	__aligned_u64 images;
	__u32 nr_images;
	__u32 flags;
	__u32 features;
	__u32 rate;
	__aligned_u64 recording;
	__aligned_u64 dropped_calls;
	__aligned_u64 dropped_samples;
	__u32 intervals;
	__u32 folded;
	__aligned_u64 reserved[4];
};

/*
 * A snapshot has every count, wherever tasks are. With neither flag, a module was built without
 * profbuf's GCC plugin, and the counts of a function in which a task is preempted are held back.
 */
#define PROFBUF_STATUS_CONSISTENT 0x1
/* No task is preempted so, but counts are held back where one sleeps in code from Clang. */
#define PROFBUF_STATUS_CLANG 0x2

/**
 * struct profbuf_mark - argument of PROFBUF_IOC_MARK
 * @label: names the interval that this closes; it ends in NUL and may be empty
 */
struct profbuf_mark {
	char label[PROFBUF_LABEL_SIZE];
};

#define PROFBUF_IOC_MAGIC 0xbf

/* Returns PROFBUF_ABI_VERSION. The argument must be zero. */
#define PROFBUF_IOC_VERSION _IO(PROFBUF_IOC_MAGIC, 0)
#define PROFBUF_IOC_STATUS _IOWR(PROFBUF_IOC_MAGIC, 1, struct profbuf_status)
#define PROFBUF_IOC_START _IOWR(PROFBUF_IOC_MAGIC, 2, struct profbuf_start)
/* Stops all that was started, and keeps what it recorded. The argument must be zero. */
#define PROFBUF_IOC_STOP _IO(PROFBUF_IOC_MAGIC, 3)
/* Starts a new recording from zero; what is on stays on. The argument must be zero. */
#define PROFBUF_IOC_RESET _IO(PROFBUF_IOC_MAGIC, 4)
#define PROFBUF_IOC_MARK _IOW(PROFBUF_IOC_MAGIC, 5, struct profbuf_mark)

#endif
