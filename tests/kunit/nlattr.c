// SPDX-License-Identifier: GPL-2.0
/* The small kernel has no networking, which is slow to build. Plans need only its parser. */
#include <linux/netlink.h>

#ifndef CONFIG_NET
#include <../lib/nlattr.c>

void do_trace_netlink_extack(const char *message)
{
}
#endif
