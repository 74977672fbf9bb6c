// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "cli/cli.h"
#include "cli/save.h"
#include "lib/base/alloc.h"
#include "lib/send/streamer.h"

#define MAX_BACKLOG_KIB (2 << 20)

struct request {
	struct stream_settings settings;
	const char *key;
	bool insecure;
};

static void parse_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "to", required_argument, NULL, 'd' },
		{ "interval", required_argument, NULL, 'i' },
		{ "name", required_argument, NULL, 'n' },
		{ "key", required_argument, NULL, 'k' },
		{ "insecure", no_argument, NULL, 'I' },
		{ "text", no_argument, NULL, 't' },
		{ "baud", required_argument, NULL, 'b' },
		{ "resend", required_argument, NULL, 'r' },
		{ "timeout", required_argument, NULL, 'T' },
		{ "backlog", required_argument, NULL, 'B' },
		{},
	};
	struct stream_settings *settings = &request->settings;
	int option;

	while ((option = next_option(argc, argv, "", options)) != -1) {
		if (option == 'd')
			settings->to.text = optarg;
		else if (option == 'i')
			settings->period = parse_time("--interval", optarg);
		else if (option == 'n')
			settings->to.name = optarg;
		else if (option == 'k')
			request->key = optarg;
		else if (option == 'I')
			request->insecure = true;
		else if (option == 't')
			settings->form = PROFBUF_TEXT;
		else if (option == 'b')
			settings->to.speed = parse_baud(optarg);
		else if (option == 'r')
			settings->resend = parse_time("--resend", optarg);
		else if (option == 'T')
			settings->timeout = parse_time("--timeout", optarg);
		else
			settings->backlog = parse_number("--backlog", optarg, 1, MAX_BACKLOG_KIB)
					    << 10;
	}
	if (optind < argc || !settings->to.text || !*settings->to.text)
		usage_error("stream takes one destination, as in --to " PROFBUF_DEFAULT_ADDRESS);
	if (request->key && request->insecure)
		usage_error("--key and --insecure exclude each other");
}

static void prepare_for_collector(struct request *request)
{
	struct destination *to = &request->settings.to;

	if (to->speed)
		usage_error("--baud is for a serial device, and %s is a collector", to->text);
	if (!to->name) {
		struct utsname system;

		uname(&system);
		to->name = name_of_host(system.nodename);
	}
	if (!name_is_valid(to->name))
		usage_error("--name '%s': " NAME_RULE, to->name);
	if (request->key)
		to->tls = tls_context(request->key, TLS_SENDER);
	else if (!request->insecure && !address_is_loopback(&to->address))
		usage_error(
			"%s is beyond loopback; give --key FILE from 'profbuf keygen', or --insecure",
			to->text);
}

static int run(int argc, char **argv)
{
	struct request request = {
		.settings = { .period = 1000,
			      .resend = 60000,
			      .timeout = 20000,
			      .backlog = 64 << 20 },
	};
	struct destination *to = &request.settings.to;
	enum stream_outcome outcome;
	const char *problem;

	parse_options(&request, argc, argv);
	to->raw = request.settings.form == PROFBUF_BINARY;
	problem = destination_examine(to);
	if (problem)
		die("cannot stream to %s: %s", to->text, problem);
	if (to->kind == TO_COLLECTOR)
		prepare_for_collector(&request);
	else if (request.key || request.insecure || to->name)
		usage_error(
			"--key, --insecure and --name are for a collector, and %s is not HOST:PORT",
			to->text);
	check_output(to->text, request.settings.form);

	outcome = stream_until_signal(&request.settings);
	SSL_CTX_free(to->tls);
	if (outcome == STREAM_FAILED)
		return EXIT_FAILED;
	return outcome == STREAM_PARTIAL ? EXIT_PARTIAL : EXIT_DONE;
}

const struct command stream_command = {
	.name = "stream",
	.summary = "keep sending to a collector, a file, a pipe or a serial line",
	.help = "usage: profbuf stream --to DEST [OPTION...]\n"
		"\n"
		"Sends a snapshot, and then only what has changed since the last. On SIGTERM\n"
		"or SIGINT it sends a last snapshot, and exits with 0 if that arrived.\n"
		"DEST is a collector's HOST:PORT, a file to add to, a FIFO, a serial device, or -\n"
		"for standard output.\n"
		"\n"
		"  --interval T   the time between updates, such as 500ms, 2s or 1m (1s)\n"
		"  --name NAME    the collector stores NAME.pbuf (this machine's host name)\n"
		"  --key FILE     use TLS, with the collector's key from 'profbuf keygen'\n"
		"  --insecure     allow plain TCP beyond loopback\n"
		"  --text         send the text form, which can share a console\n"
		"  --baud N       set a serial device's speed\n"
		"  --resend T     on a pipe or a device, send everything again this often (1m)\n"
		"  --timeout T    wait this long for a collector's answer, and for the last\n"
		"                 snapshot to arrive (20s)\n"
		"  --backlog KIB  memory for intervals and ended recordings that have not\n"
		"                 arrived yet (65536)\n",
	.run = run,
};
