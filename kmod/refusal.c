// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/kernel.h>

#include "refusal.h"

#define TEXTS 32
#define TEXT_SIZE 128

/*
 * The ack is built after the handler returns, and before Linux 6.2 it has no
 * room of its own for a formatted text. So texts take turns in these buffers.
 */
static char texts[TEXTS][TEXT_SIZE];
static atomic_t turn;

int pf_refuse(struct netlink_ext_ack *extack, int error, const char *format, ...)
{
	char *text = texts[(unsigned int)atomic_inc_return(&turn) % TEXTS];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, TEXT_SIZE - 1, format, arguments);
	va_end(arguments);
	if (extack)
		extack->_msg = text;
	return error;
}
