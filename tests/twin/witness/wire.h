/* SPDX-License-Identifier: GPL-2.0-only */
/* The MSRs, absent from silicon, through which the guest's witness module talks to the plugin. */
#ifndef TWIN_WIRE_H
#define TWIN_WIRE_H

enum {
	WIRE_NAME_LOW = 0x5000, /* write: the 16-byte name of the task that leaves this CPU */
	WIRE_NAME_HIGH,
	WIRE_SWITCH, /* write: the process id of the task that comes */
	WIRE_QUESTION, /* write: one character; a newline asks. Read: the answer's length */
	WIRE_ANSWER, /* read: the answer's next 8 bytes */
	WIRE_NEW_PAGES, /* write: the address of pages just allocated, plus their order */
};

#endif
