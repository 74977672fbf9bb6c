// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "control.h"
#include "device.h"
#include "image.h"
#include "load.h"
#include "netlink.h"
#include "panic.h"
#include "sampler.h"
#include "tables.h"
#include "timing.h"

/* Undoes all that requests can have done, once no more can come. */
static void forget_all(void)
{
	profbuf_control_stop();
	profbuf_tables_cancel_drain();
	profbuf_loads_uninit();
	profbuf_recording_uninit();
	profbuf_timing_uninit();
	profbuf_tables_uninit();
}

static int __init start_all(void)
{
	int err = profbuf_tables_init();

	if (err)
		return err;
	profbuf_recording.rate = min_t(u32, PROFBUF_DEFAULT_RATE, profbuf_sampler_max_rate());
	profbuf_recording_restart();

	err = profbuf_loads_init();
	if (err)
		goto err_loads;
	err = profbuf_panic_init();
	if (err)
		goto err_loads;
	err = profbuf_netlink_init();
	if (err)
		goto err_panic;
	err = profbuf_device_init();
	if (err)
		goto err_netlink;
	profbuf_netlink_open();
	return 0;

err_netlink:
	profbuf_netlink_uninit();
err_panic:
	profbuf_panic_uninit();
err_loads:
	forget_all();
	return err;
}

static int __init profbuf_module_init(void)
{
	int err = start_all();

	if (err && IS_BUILTIN(CONFIG_PROFBUF))
		profbuf_loads_refuse();
	return err;
}

static void __exit profbuf_module_exit(void)
{
	profbuf_device_uninit();
	profbuf_netlink_uninit();
	profbuf_panic_uninit();
	forget_all();
}

/* Built in, this comes after misc devices and netlink, and before any module can load. */
fs_initcall(profbuf_module_init);
module_exit(profbuf_module_exit);

MODULE_LICENSE("GPL");
MODULE_DESCRIPTION("Coverage, call graphs and samples for modules on a stock kernel");
