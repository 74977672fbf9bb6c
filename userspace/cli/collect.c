// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf collect: stores the streams that arrive over a network, or on one serial line.
 * lib/net/collector.h describes how.
 */
#include "cli/cli.h"
#include "lib/net/collector.h"

static struct collector_settings settings = { .max_mib = 256 };
static const char *address, *key;
static bool insecure;

static const struct cli_option options[] = {
	{ "-o, --output DIR", take_text, &settings.folder, "the folder, which is made if need be" },
	{ "--max-size MIB", take_number, &settings.max_mib,
	  "stop adding to a capture of this size (default: 256)", .max = 65536 },
	{ .help = "" },
	{ "--listen HOST:PORT", take_text, &address,
	  "default: " PROFBUF_DEFAULT_ADDRESS "; port 0 takes a free one" },
	{ "--key FILE", take_text, &key,
	  "use TLS, and take only senders with this key from 'keygen'" },
	{ "--insecure", take_flag, &insecure, "listen beyond loopback with no key" },
	{ "--timeout SECONDS", take_number, &settings.timeout,
	  "drop a sender that takes longer over a frame or a line (default: 600)",
	  .max = INT32_MAX },
	{ "--max-senders N", take_number, &settings.max_senders,
	  "refuse connections past N at once (default: 1000)", .max = 100000 },
	{ .help = "" },
	{ "--serial DEVICE", take_text, &settings.device,
	  "read a serial line instead, until it hangs up, and copy all that is not a frame to standard output" },
	{ "--baud N", take_baud, &settings.speed, "set its speed" },
	{ "--name NAME", take_text, &settings.name,
	  "of its capture (default: the device's, such as ttyUSB0)" },
	{},
};

static bool run_on_serial(void)
{
	if (address || key || insecure || settings.timeout || settings.max_senders)
		usage_error("--serial goes with none of the options for a network");
	settings.name = settings.name ?: path_base_name(settings.device);
	if (!name_is_valid(settings.name))
		usage_error("cannot call a capture '%s'; give --name: " NAME_RULE, settings.name);
	return collect_from_serial(&settings);
}

static bool run_on_network(void)
{
	const char *problem;

	if (settings.speed || settings.name)
		usage_error("--baud and --name go with --serial");
	address = address ?: PROFBUF_DEFAULT_ADDRESS;
	settings.timeout = settings.timeout ?: 600;
	settings.max_senders = settings.max_senders ?: 1000;
	problem = address_parse(&settings.address, address);
	if (problem)
		usage_error("cannot listen on '%s': %s", address, problem);
	if (key)
		settings.tls = tls_context(key, BUFFEREVENT_SSL_ACCEPTING);
	else if (!insecure && !address_is_loopback(&settings.address))
		usage_error("%s is open to other machines; give --key FILE, or --insecure",
			    address);
	return collect_from_network(&settings);
}

static int run(struct words operands)
{
	if (!settings.folder)
		usage_error("collect needs -o DIR, the folder for its captures");
	if (key && insecure)
		usage_error("give either --key or --insecure");
	return (settings.device ? run_on_serial() : run_on_network()) ? EXIT_DONE : EXIT_FAILED;
}

const struct command collect_command = {
	.name = "collect",
	.summary = "store the streams that targets send",
	.usage = "usage: profbuf collect -o DIR [--listen HOST:PORT] [--key FILE | --insecure]\n"
		 "       profbuf collect -o DIR --serial DEVICE [--baud N] [--name NAME]\n"
		 "\n"
		 "Store each sender's stream as DIR/NAME.pbuf, until SIGINT or SIGTERM. A capture\n"
		 "can be read while it grows. A stream that comes with no handshake, as from cat,\n"
		 "is named after its sender's address. The status is 1 if any write has failed.\n",
	.options = options,
	.run = run,
};
