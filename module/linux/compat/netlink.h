/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives older kernels the generic netlink interfaces of the newest.
 */
#ifndef PROFBUF_COMPAT_NETLINK_H
#define PROFBUF_COMPAT_NETLINK_H

#include <net/genetlink.h>

#include "profbuf_features.h"

#ifdef HAVE_GENL_INFO_DUMP
#define genl_dump_attrs(cb) (genl_info_dump(cb)->attrs)
#else
#define genl_dump_attrs(cb) (genl_dumpit_info(cb)->attrs)
#endif

/* Where a listener cannot be asked for CAP_SYS_ADMIN, CAP_NET_ADMIN has to do, or nothing. */
#if defined(GENL_MCAST_CAP_SYS_ADMIN)
#define GENL_GROUP_PRIVILEGE .flags = GENL_MCAST_CAP_SYS_ADMIN
#elif defined(HAVE_GENL_GROUP_CAP_SYS_ADMIN)
#define GENL_GROUP_PRIVILEGE .cap_sys_admin = 1
#elif defined(HAVE_GENL_GROUP_FLAGS)
#define GENL_GROUP_PRIVILEGE .flags = GENL_UNS_ADMIN_PERM
#else
#define GENL_GROUP_PRIVILEGE
#endif

#ifdef HAVE_GENL_GROUP_FLAGS
#define GENL_GROUPS_ARE_PUBLIC false
#else
#define GENL_GROUPS_ARE_PUBLIC true
#endif

#endif
