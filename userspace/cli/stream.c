// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf stream: keeps a collector, a file, a pipe or a serial line up to date with profbuf.ko.
 * lib/net/sender.h describes how.
 */
#include <sys/utsname.h>

#include "cli/cli.h"
#include "lib/net/sender.h"

static struct sender_settings settings = {
	.period = 1000,
	.resend = 60000,
	.timeout = 20000,
	.backlog_kib = 64 << 10,
};
static const char *key;
static bool insecure, text;

void take_baud(const struct cli_option *option, char *value)
{
	uint64_t baud;

	take_number(&(struct cli_option){ option->usage, .target = &baud, .max = UINT32_MAX },
		    value);
	if (serial_speed(baud) == B0)
		usage_error("--baud takes a standard rate, such as 9600 or 115200, not %s", value);
	*(speed_t *)option->target = serial_speed(baud);
}

static const struct cli_option options[] = {
	{ "--to DEST", take_text, &settings.to.text,
	  "a collector's HOST:PORT, a file to add to, a FIFO, a serial device, or - for standard output" },
	{ "--interval T", take_time, &settings.period,
	  "the time between updates, such as 500ms, 2s or 1m (1s)" },
	{ "--name NAME", take_text, &settings.to.name,
	  "the collector stores NAME.pbuf (this machine's host name)" },
	{ "--key FILE", take_text, &key,
	  "use TLS, with the collector's key from 'profbuf keygen'" },
	{ "--insecure", take_flag, &insecure, "allow plain TCP beyond loopback" },
	{ "--text", take_flag, &text, "send the text form, which can share a console" },
	{ "--baud N", take_baud, &settings.to.speed, "set a serial device's speed" },
	{ "--resend T", take_time, &settings.resend,
	  "on a pipe or a device, send everything again this often (1m)" },
	{ "--timeout T", take_time, &settings.timeout,
	  "wait this long for a collector's answer, and for the last snapshot to arrive (20s)" },
	{ "--backlog KIB", take_number, &settings.backlog_kib,
	  "memory for intervals and ended recordings that have not arrived yet (65536)",
	  .max = 2 << 20 },
	{},
};

static void prepare_for_collector(struct destination *to)
{
	struct utsname system;

	if (to->speed)
		usage_error("--baud is for a serial device, and %s is a collector", to->text);
	uname(&system);
	to->name = to->name ?: name_of_host(system.nodename);
	if (!name_is_valid(to->name))
		usage_error("--name '%s': " NAME_RULE, to->name);
	if (key)
		to->tls = tls_context(key, BUFFEREVENT_SSL_CONNECTING);
	else if (!insecure && !address_is_loopback(&to->address))
		usage_error(
			"%s is beyond loopback; give --key FILE from 'profbuf keygen', or --insecure",
			to->text);
}

static int run(struct words operands)
{
	struct destination *to = &settings.to;
	enum sender_outcome outcome;
	const char *problem;

	if (operands.count || !to->text || !*to->text)
		usage_error("stream takes one destination, as in --to " PROFBUF_DEFAULT_ADDRESS);
	if (key && insecure)
		usage_error("--key and --insecure exclude each other");
	to->form = text ? PROFBUF_TEXT : PROFBUF_BINARY;
	problem = destination_examine(to);
	if (problem)
		die("cannot stream to %s: %s", to->text, problem);
	if (to->kind == TO_COLLECTOR)
		prepare_for_collector(to);
	else if (key || insecure || to->name)
		usage_error(
			"--key, --insecure and --name are for a collector, and %s is not HOST:PORT",
			to->text);
	if (!text)
		refuse_terminal(to->text);

	outcome = sender_run(&settings);
	if (outcome == SENDER_FAILED)
		return EXIT_FAILED;
	return outcome == SENDER_PARTIAL ? EXIT_PARTIAL : EXIT_DONE;
}

const struct command stream_command = {
	.name = "stream",
	.summary = "keep sending to a collector, a file, a pipe or a serial line",
	.usage = "usage: profbuf stream --to DEST [OPTION...]\n"
		 "\n"
		 "Sends a snapshot, and then only what has changed since the last. On SIGTERM\n"
		 "or SIGINT it sends a last snapshot, and exits with 0 if that arrived.\n",
	.options = options,
	.max_operands = ANY_NUMBER,
	.run = run,
};
