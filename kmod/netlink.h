/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. include/uapi/pathfinder.h describes its commands. */
#ifndef PF_NETLINK_H
#define PF_NETLINK_H

#include <net/genetlink.h>

extern struct genl_family pf_family;

#endif
