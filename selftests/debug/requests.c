// SPDX-License-Identifier: GPL-2.0
/*
 * Sends REQUESTS random requests as ioctls, lines of text and netlink messages. Each
 * begins as a sound one, so that many get past the first check. One that fails must
 * give an errno that profbuf has a reason for, and change nothing. Meanwhile the
 * drivers' counts must stay exact.
 */
#include "counts.h"
#include "seed.h"
#include "status.h"

#define CALLS 20

static int device;
static struct link opened;
static char *guard; /* a page that cannot be touched, after one that can */
static long page;

static uint32_t number(void)
{
	static const uint32_t edges[] = {
		0,	   1,	     2,		3, 4, 63, 64, 65, 100, 1000, PROFBUF_MAX_RATE + 1,
		INT32_MAX, 1U << 31, UINT32_MAX
	};

	return one_in(8) ? (uint32_t)random() : ONE_OF(edges);
}

/* Never a wildcard: to trace the whole kernel is allowed, but would take all day here. */
static char character(void)
{
	char byte = below(256);

	return byte == '*' || byte == '?' || byte == '[' ? '%' : byte;
}

static void damage(void *data, size_t size)
{
	while (size && one_in(3))
		((char *)data)[below(one_in(2) && size > 32 ? 32 : size)] = character();
}

/* Valid until the next call. */
static const char *word(void)
{
	static const char *const words[] = { "pbatomic", "pbtimed", "pbpercpu", "pbvalued",
					     "profbuf",	 "vmlinux", "not-here", "a.ko",
					     "",	 "%s%n",    "../a",	"!a" };
	static const size_t lengths[] = { 1, 8, 55, 56, 127, 128, 255, 256, PROFBUF_MAX_LINE };
	static char text[PROFBUF_MAX_LINE + 1];
	size_t length = ONE_OF(lengths);

	if (!one_in(4))
		return ONE_OF(words);
	memset(text, 'a' + (int)below(26), length);
	text[length] = '\0';
	damage(text, length);
	return text;
}

/* To match a glob, ftrace looks up the name of every function, so they are rare. */
static bool is_glob(void)
{
	return one_in(150);
}

static const char *glob_word(void)
{
	return one_in(2) ? "proc_reg_unlocked_ioctl" : word();
}

static bool is_latency(void)
{
	return one_in(24);
}

static const char *latency_word(void)
{
	static const char *const words[] = { "pbstress_counted", "pbstress_*", "[mn]ap", "[" };

	return one_in(4) ? word() : ONE_OF(words);
}

static unsigned int name_count(void)
{
	return one_in(16) ? PROFBUF_MAX_NAMES - 1 + below(3) : below(4);
}

/* Now and then the copy is cut short by a page that is not there, or is nowhere at all. */
static void *place(void *data, size_t size)
{
	size_t kept = below(size + 1) % page;

	if (one_in(40))
		return one_in(2) ? NULL : MAP_FAILED;
	return one_in(16) ? memcpy(guard - kept, data, kept) : data;
}

static void fill_start(struct profbuf_start *start)
{
	static struct profbuf_name names[PROFBUF_MAX_NAMES + 1];
	unsigned int count = name_count();
	uint32_t latency = 0;

	memset(names, 0, sizeof(names));
	for (unsigned int i = 0; i < count; i++) {
		const char *name;

		names[i].flags = is_glob() ? PROFBUF_NAME_GLOB : 0;
		name = names[i].flags ? glob_word() : word();
		if (is_latency()) {
			names[i].flags = PROFBUF_NAME_LATENCY;
			name = latency_word();
			latency = PROFBUF_LATENCY;
		}
		memcpy(names[i].name, name, strnlen(name, sizeof(names[i].name)));
	}
	damage(names, count * sizeof(*names));
	start->what = one_in(4) ? number() : below(2 * PROFBUF_WAITS);
	start->what |= latency;
	start->rate = one_in(3) ? number() : 0;
	start->nr_names = one_in(8) ? number() : count;
	start->names = (uintptr_t)place(names, count * sizeof(*names));
	start->reserved = one_in(16) ? number() : 0;
}

/* The kernel writes where the request points, so its addresses are never damaged. */
static int random_ioctl(void)
{
	static const unsigned long commands[] = {
		PROFBUF_IOC_VERSION, PROFBUF_IOC_STATUS, PROFBUF_IOC_START, PROFBUF_IOC_START,
		PROFBUF_IOC_START,   PROFBUF_IOC_STOP,	 PROFBUF_IOC_RESET, PROFBUF_IOC_MARK,
	};
	static struct profbuf_image_status lines[MAX_LINES];
	unsigned long command = ONE_OF(commands);
	union {
		struct profbuf_start start;
		struct profbuf_status status;
		struct profbuf_mark mark;
	} argument = {};
	void *address = &argument;

	if (command == PROFBUF_IOC_START) {
		fill_start(&argument.start);
	} else if (command == PROFBUF_IOC_STATUS) {
		argument.status.images =
			(uintptr_t)(one_in(4) ? guard - below(500) : (char *)lines);
		argument.status.nr_images = number();
		argument.status.reserved[below(4)] = one_in(8) ? number() : 0;
	} else if (command == PROFBUF_IOC_MARK) {
		const char *label = word();

		memcpy(argument.mark.label, label, strnlen(label, sizeof(argument.mark.label)));
	} else if (one_in(2)) {
		address = NULL;
	}
	if (address)
		address = place(address, _IOC_SIZE(command));
	if (one_in(16))
		command ^= 1UL << (_IOC_SIZESHIFT + below(_IOC_SIZEBITS + _IOC_DIRBITS));
	else if (one_in(16))
		command = _IO(PROFBUF_IOC_MAGIC, below(256));
	return ioctl(device, command, address) < 0 ? errno : 0;
}

static void print_command(FILE *line)
{
	static const char *const verbs[] = { "start", "start", "start", "stop", "reset", "mark" };
	static const char *const options[] = { "--calls", "--samples", "--waits",
					       "--rate",  "--",	       "-" };
	static const char *const blanks[] = { " ", " ", " ", "\t", "  ", "\r" };

	fputs(one_in(16) ? word() : ONE_OF(verbs), line);
	for (unsigned int count = name_count(); count; count--) {
		fputs(ONE_OF(blanks), line);
		if (is_glob())
			fprintf(line, "--functions %s", glob_word());
		else if (is_latency())
			fprintf(line, "--latency %s", latency_word());
		else if (one_in(8))
			fprintf(line, "--rate %u", number());
		else
			fputs(one_in(4) ? ONE_OF(options) : word(), line);
	}
}

/* One line, in pieces, that ends with its newline or with the file. */
static int random_text(void)
{
	size_t size, piece;
	int fd, error = 0;
	char *text;
	FILE *line = open_memstream(&text, &size);

	print_command(line);
	MUST(fclose(line));
	damage(text, size);
	for (char *at = text; (at = memchr(at, '\n', text + size - at));)
		*at = ' ';
	text[size] = '\n';
	size += one_in(2);

	MUST(fd = open(PROFBUF_DEVICE, O_WRONLY));
	for (size_t at = 0; at < size && !error; at += piece) {
		piece = one_in(2) ? size - at : 1 + below(size - at);
		error = write(fd, text + at, piece) < 0 ? errno : 0;
	}
	free(text);
	return close(fd) ? errno : error;
}

static void put_attribute(struct message *message, int type)
{
	uint64_t value = number();

	if (one_in(12))
		put(message, type, &value, below(sizeof(value) + 1));
	else if (type == PROFBUF_A_NAME || type == PROFBUF_A_LABEL)
		put_text_attr(message, type, word());
	else if (type == PROFBUF_A_GLOB)
		put_text_attr(message, type, glob_word());
	else if (type == PROFBUF_A_LATENCY)
		put_text_attr(message, type, latency_word());
	else if (type == PROFBUF_A_LIVE || type == PROFBUF_A_RECORDING)
		put(message, type, &value, type == PROFBUF_A_LIVE ? 0 : sizeof(value));
	else
		put_u32(message, type, one_in(2) ? value : below(4));
}

static int attribute_for(int command)
{
	static const int start[] = { PROFBUF_A_NAME, PROFBUF_A_NAME, PROFBUF_A_NAME, PROFBUF_A_WHAT,
				     PROFBUF_A_RATE };
	static const int snapshot[] = { PROFBUF_A_RECORDING, PROFBUF_A_INTERVAL, PROFBUF_A_LIVE };

	if (one_in(12))
		return (int)below(PROFBUF_A_MAX + 3) | (one_in(4) ? NLA_F_NESTED : 0);
	if (command == PROFBUF_CMD_START)
		return is_glob() ? PROFBUF_A_GLOB : ONE_OF(start);
	return command == PROFBUF_CMD_SNAPSHOT ? ONE_OF(snapshot) : PROFBUF_A_LABEL;
}

/* Its netlink header stays sound, so that it reaches profbuf's family and no other. */
static int random_netlink(void)
{
	int command = one_in(4) ? PROFBUF_CMD_START : below(PROFBUF_CMD_ENDED + 2), result;
	struct message *message = request(&opened, command);

	for (unsigned int count = one_in(4) ? 0 : name_count(); count; count--) {
		if (message->head.nlmsg_len < sizeof(*message) - 2UL * PROFBUF_MAX_LINE)
			put_attribute(message, attribute_for(command));
	}
	if (command == PROFBUF_CMD_START && one_in(8) &&
	    message->head.nlmsg_len < sizeof(*message) - 2UL * PROFBUF_MAX_LINE) {
		put_attribute(message, PROFBUF_A_LATENCY);
		put_u32(message, PROFBUF_A_WHAT, PROFBUF_LATENCY);
	}
	damage(&message->genl, message->head.nlmsg_len - NLMSG_HDRLEN);
	if (one_in(16))
		message->head.nlmsg_len -= below(message->head.nlmsg_len - NLMSG_HDRLEN + 1);
	if (one_in(16))
		message->head.nlmsg_flags ^= NLM_F_DUMP | NLM_F_ACK;

	result = ask(&opened, message);
	/* A dump that is left unread must be freed with its socket. */
	if (result > 0 && one_in(4)) {
		close(opened.fd);
		return -link_open(&opened);
	}
	while (result > 0)
		result = receive(&opened);
	return -result;
}

static bool has_reason(int error)
{
	return error == EINVAL || error == EFAULT || error == ENOTTY || error == E2BIG ||
	       error == EBUSY || error == ENOENT || error == ERANGE || error == EOPNOTSUPP;
}

static void check_counts(uint64_t calls)
{
	struct counts counts;

	MUST(read_counts(&counts, 0));
	for (int driver = 0; driver < DRIVERS; driver++) {
		for (int measure = 0; measure < MEASURES; measure++) {
			uint64_t count = counts.of[driver][measure];

			if (drivers[driver].has[measure] && count != calls &&
			    ((measure != ARCS && measure != PROBES) || count > calls))
				errx(1, "%s: %" PRIu64 " calls by its %s, expected %" PRIu64,
				     drivers[driver].name, count, measure_names[measure], calls);
		}
	}
}

static struct request_kind {
	const char *name;
	int (*send)(void);
	unsigned long accepted, refused;
} kinds[] = {
	{ "ioctl", random_ioctl, 0, 0 },
	{ "text", random_text, 0, 0 },
	{ "netlink", random_netlink, 0, 0 },
};

static void send_all(unsigned long requests)
{
	static struct settings before, after;
	uint64_t calls = 0;

	read_settings(&before);
	for (unsigned long i = 1; i <= requests; i++, before = after) {
		struct request_kind *kind = &ONE_OF(kinds);
		int error = kind->send();

		read_settings(&after);
		if (error && !has_reason(error))
			errx(1, "request %lu, by %s: %s", i, kind->name, strerror(error));
		if (error && memcmp(&before, &after, sizeof(after)) != 0)
			errx(1, "request %lu, by %s, failed and yet changed the status", i,
			     kind->name);
		*(error ? &kind->refused : &kind->accepted) += 1;
		if (after.recording != before.recording)
			calls = 0;
		if (i % 16)
			continue;
		for (int driver = 0; driver < DRIVERS; driver++)
			MUST(run_driver(driver, CALLS));
		calls += CALLS;
		check_counts(calls);
	}
}

int main(void)
{
	unsigned long seed = setting("SEED", 1);

	setlinebuf(stdout);
	printf("SEED=%lu\n", seed);
	srandom(seed);
	page = sysconf(_SC_PAGESIZE);
	guard = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (guard == MAP_FAILED)
		err(1, "mmap");
	guard += page;
	MUST(mprotect(guard, page, PROT_NONE));
	MUST(device = open(PROFBUF_DEVICE, O_RDWR));
	if (link_open(&opened))
		errx(1, "cannot reach profbuf through netlink");
	load_drivers();

	send_all(setting("REQUESTS", 3000));
	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++) {
		printf("%s: %lu accepted and %lu refused\n", kinds[i].name, kinds[i].accepted,
		       kinds[i].refused);
		if (!kinds[i].accepted || !kinds[i].refused)
			errx(1, "too few requests to try both outcomes");
	}
	return 0;
}
