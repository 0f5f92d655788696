/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PF_REFUSAL_H
#define PF_REFUSAL_H

#include <linux/netlink.h>

/* Gives the request's extended ack a message, and returns error. */
__printf(3, 4) int pf_refuse(struct netlink_ext_ack *extack, int error, const char *format, ...);

#endif
