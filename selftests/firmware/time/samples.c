// SPDX-License-Identifier: GPL-2.0
/*
 * Plays a timer that takes samples, at known moments and addresses.
 */
#include "cases.h"

#define LARGE_PLACES 2000

/* The second begins in the block of 32 bytes in which the first ends. */
__asm__(".text\n.balign 32\n"
	".type large, %function\nlarge: .rept 2004\nnop\n.endr\n.size large, . - large\n"
	".type small, %function\nsmall: .rept 4\nnop\n.endr\n.size small, . - small");
extern const char large[], small[];

static void start(uint32_t rate)
{
	static uint64_t samples[PROFBUF_TABLE_WORDS(128)];

	profbuf_samples_start_packed(samples, sizeof(samples), rate);
}

static void sample_at(const char *function, uint32_t place, uint32_t gap)
{
	now += gap;
	profbuf_sample((uintptr_t)function + 2 * place);
}

/* Each sample is a little late, as an interrupt is. */
static void take(uint32_t count, uint32_t gap)
{
	for (uint32_t i = 0; i < count; i++)
		sample_at(small, 0, gap + (i + 1) % 5 - i % 5);
}

static void measure(uint32_t declared, uint32_t gap)
{
	start(declared);
	profbuf_samples_clock(&clock);
	os_log("twice", -profbuf_samples_clock(&clock));
	take(520, gap);
}

void wrong_rate(void)
{
	measure(17000, 1000);
	mark("first");
	take(3, 1000);
	mark("short");
}

void rate_too_low(void)
{
	measure(100, 1000);
}

/* The timer is stopped for long, and then its interrupt is often held off. */
void pauses(void)
{
	measure(1000, 1000);
	now += 5000000;
	for (int i = 0; i < 200; i++) {
		take(1, 1000);
		take(1, 2000);
	}
}

/* A tickless kernel, which wakes every 10 ms for most of the run. */
void naps(void)
{
	measure(1000, 1000);
	for (int i = 0; i < 9000; i++) {
		profbuf_sample_skipped();
		take(1, 10000);
	}
}

static uint64_t read_coarse(void)
{
	return (uint32_t)(now >> 3) / 1250;
}

void coarse_clock(void)
{
	clock.read = read_coarse;
	clock.rate = 100;
	measure(17000, 1000);
}

void stopped_clock(void)
{
	start(1000);
	profbuf_samples_clock(&clock);
	for (int i = 0; i < 100; i++)
		sample_at(small, 0, 0);
}

void no_clock(void)
{
	start(17000);
	take(520, 1000);
}

/* More addresses outgrow their slots than the ordinary table can take. */
void exact_samples(void)
{
	start(1000);
	for (uint32_t i = 0; i < 20 * 4200; i++)
		sample_at(large, i % 20 * 50, 1000);
	for (uint32_t i = 0; i < 200; i++)
		sample_at(small, i % 4, 1000);
}

/* Code that has five times as many addresses as there are slots, and then a small busy loop. */
void crowded_samples(void)
{
	start(17000);
	profbuf_samples_clock(&clock);
	sample_at(large, 2003, 1000);
	for (uint32_t i = 1; i < 2 * LARGE_PLACES; i++)
		sample_at(large, i * 1237 % LARGE_PLACES, 1000);
	mark("wide");
	for (uint32_t i = 0, random = 1; i < 2000; i++) {
		random = random * 1103515245 + 12345;
		sample_at(small, random >> 30, 1000);
	}
	mark("narrow");
}

/* No address has a neighbour, and most are beyond the pages that the slots can name. */
void scattered_samples(void)
{
	start(1000);
	for (uint32_t i = 0; i < 1000; i++)
		sample_at(large, i * 2048, 1000);
}
