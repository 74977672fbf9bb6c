// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "lib/base/alloc.h"
#include "lib/base/paths.h"
#include "lib/collect/board.h"
#include "lib/collect/listener.h"

struct settings {
	const char *folder;
	uint64_t max_size;

	const char *listen, *key;
	bool insecure;
	unsigned int timeout, max_senders;
	bool networked; /* one of these was given */

	struct board board;
};

static void check_settings(struct settings *settings)
{
	struct board *board = &settings->board;

	if (!settings->folder)
		usage_error("collect needs -o DIR, the folder for its captures");
	if (settings->key && settings->insecure)
		usage_error("give either --key or --insecure");
	if (!board->device && (board->speed || board->name))
		usage_error("--baud and --name go with --serial");
	if (!board->device)
		return;
	if (settings->networked)
		usage_error("--serial goes with none of the options for a network");
	if (!board->name)
		board->name = path_base_name(board->device);
	if (!name_is_valid(board->name))
		usage_error("cannot call a capture '%s'; give --name: " NAME_RULE, board->name);
}

static void parse_options(int argc, char **argv, struct settings *settings)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "max-size", required_argument, NULL, 'z' },
		{ "listen", required_argument, NULL, 'l' },
		{ "key", required_argument, NULL, 'k' },
		{ "insecure", no_argument, NULL, 'i' },
		{ "timeout", required_argument, NULL, 't' },
		{ "max-senders", required_argument, NULL, 'm' },
		{ "serial", required_argument, NULL, 's' },
		{ "baud", required_argument, NULL, 'b' },
		{ "name", required_argument, NULL, 'n' },
		{},
	};
	int option;

	while ((option = next_option(argc, argv, "o:", options)) != -1) {
		settings->networked |= strchr("lkitm", option) != NULL;
		if (option == 'o')
			settings->folder = optarg;
		else if (option == 'z')
			settings->max_size = parse_number("--max-size", optarg, 1, 65536) << 20;
		else if (option == 'l')
			settings->listen = optarg;
		else if (option == 'k')
			settings->key = optarg;
		else if (option == 'i')
			settings->insecure = true;
		else if (option == 't')
			settings->timeout = parse_number("--timeout", optarg, 1, INT32_MAX);
		else if (option == 's')
			settings->board.device = optarg;
		else if (option == 'b')
			settings->board.speed = parse_baud(optarg);
		else if (option == 'n')
			settings->board.name = optarg;
		else
			settings->max_senders = parse_number("--max-senders", optarg, 1, 100000);
	}
	if (optind < argc)
		usage_error("collect takes only options, not '%s'", argv[optind]);
	check_settings(settings);
}

static void on_signal(evutil_socket_t number, short what, void *base)
{
	(void)number;
	(void)what;
	event_base_loopbreak(base);
}

static bool collect_network(struct event_base *base, const struct settings *settings)
{
	struct connections all = { .base = base, .timeout = settings->timeout };
	struct listener listener = { .connections = &all, .max_senders = settings->max_senders };
	const char *problem = address_parse(&listener.address, settings->listen);
	char *address;
	bool stored;

	if (problem)
		usage_error("cannot listen on '%s': %s", settings->listen, problem);
	if (!address_is_loopback(&listener.address) && !settings->key && !settings->insecure)
		usage_error("%s is open to other machines; give --key FILE, or --insecure",
			    settings->listen);
	if (settings->key)
		all.tls = tls_context(settings->key, TLS_COLLECTOR);
	all.folder = folder_open(base, settings->folder, settings->max_size);
	listener_open(&listener);
	address = address_text(&listener.address);
	print_line(stdout, "listening on %s", address);
	fflush(stdout);
	free(address);

	event_base_dispatch(base);

	listener_close(&listener);
	connections_finish(&all);
	stored = folder_flush(all.folder);
	event_base_loop(base, EVLOOP_NONBLOCK); /* sends the last acks */
	connections_close(&all);
	folder_close(all.folder);
	SSL_CTX_free(all.tls);
	return stored;
}

static bool collect_serial(struct event_base *base, struct settings *settings)
{
	struct folder *folder = folder_open(base, settings->folder, settings->max_size);
	struct event *hang_up = must(evsignal_new(base, SIGHUP, on_signal, base));
	struct board *board = &settings->board;
	bool stored;

	event_add(hang_up, NULL);
	board_open(board, base, folder);
	message("reading %s into %s/%s.pbuf", board->device, settings->folder, board->name);

	event_base_dispatch(base);

	stored = board_close(board);
	stored &= folder_flush(folder);
	folder_close(folder);
	event_free(hang_up);
	return stored;
}

static int run(int argc, char **argv)
{
	static const int endings[] = { SIGINT, SIGTERM };
	struct settings settings = {
		.max_size = 256 << 20,
		.listen = PROFBUF_DEFAULT_ADDRESS,
		.timeout = 600,
		.max_senders = 1000,
	};
	struct event *signals[ARRAY_SIZE(endings)];
	struct event_base *base;
	bool stored;

	parse_options(argc, argv, &settings);
	/* Both also come as errors, which name the sender or the file. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	base = must(event_base_new());
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		signals[i] = must(evsignal_new(base, endings[i], on_signal, base));
		event_add(signals[i], NULL);
	}
	if (settings.board.device)
		stored = collect_serial(base, &settings);
	else
		stored = collect_network(base, &settings);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		event_free(signals[i]);
	event_base_free(base);
	return stored ? EXIT_DONE : EXIT_FAILED;
}

/* clang-format off */
const struct command collect_command = {
	.name = "collect",
	.summary = "store the streams that targets send",
	.help = "usage: profbuf collect -o DIR [--listen HOST:PORT] [--key FILE | --insecure]\n"
		"       profbuf collect -o DIR --serial DEVICE [--baud N] [--name NAME]\n"
		"\n"
		"Store each sender's stream as DIR/NAME.pbuf, until SIGINT or SIGTERM. A capture\n"
		"can be read while it grows. A stream that comes with no handshake, as from cat,\n"
		"is named after its sender's address. The status is 1 if any write has failed.\n"
		"\n"
		"  -o, --output DIR    the folder, which is made if need be\n"
		"  --max-size MIB      stop adding to a capture of this size (default: 256)\n"
		"\n"
		"  --listen HOST:PORT  default: " PROFBUF_DEFAULT_ADDRESS "; port 0 takes a free one\n"
		"  --key FILE          use TLS, and take only senders with this key from 'keygen'\n"
		"  --insecure          listen beyond loopback with no key\n"
		"  --timeout SECONDS   drop a sender that takes longer over a frame or a line\n"
		"                      (default: 600)\n"
		"  --max-senders N     refuse connections past N at once (default: 1000)\n"
		"\n"
		"  --serial DEVICE     read a serial line instead, until it hangs up, and copy all\n"
		"                      that is not a frame to standard output\n"
		"  --baud N            set its speed\n"
		"  --name NAME         of its capture (default: the device's, such as ttyUSB0)\n",
	.run = run,
};
/* clang-format on */
