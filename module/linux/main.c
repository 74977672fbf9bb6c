// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "control.h"
#include "device.h"
#include "image.h"
#include "load.h"
#include "tables.h"

static int __init profbuf_module_init(void)
{
	int err = profbuf_tables_init();

	if (err)
		return err;
	profbuf_recording_restart();

	err = profbuf_loads_init();
	if (err)
		return err;
	err = profbuf_device_init();
	if (err)
		goto err_loads;
	return 0;

err_loads:
	profbuf_loads_uninit();
	return err;
}

static void __exit profbuf_module_exit(void)
{
	profbuf_device_uninit();
	profbuf_control_stop();
	profbuf_loads_uninit();
	profbuf_recording_uninit();
	profbuf_tables_uninit();
}

module_init(profbuf_module_init);
module_exit(profbuf_module_exit);

MODULE_LICENSE("GPL");
MODULE_DESCRIPTION("Coverage, call graphs and samples for modules on a stock kernel");
