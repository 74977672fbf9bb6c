/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_DEVICE_H
#define PROFBUF_DEVICE_H

int profbuf_device_init(void);
void profbuf_device_uninit(void);

#endif
