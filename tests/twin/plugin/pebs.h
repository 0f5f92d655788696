/* SPDX-License-Identifier: GPL-2.0-only */
/* Precise samples: the records that a core writes into the kernel's debug store. */
#ifndef TWIN_PEBS_H
#define TWIN_PEBS_H

#include "caches.h"

/* The instruction at which a counter overflowed. The rest is 0 unless it was for an access. */
struct retired {
	uint64_t ip, address;
	bool store, locked;
	struct service service;
};

struct pebs_request {
	uint64_t area; /* the debug store's virtual address */
	uint64_t groups; /* of fields beyond the basic ones */
	unsigned int bit; /* the counter's, in the global registers */
	unsigned int reset_slot; /* its place among the debug store's reset values */
};

/* Appends a record and gives the counter its next value. True if the buffer wants draining. */
bool pebs_record(const struct pebs_request *request, const struct retired *retired,
		 uint64_t *counter);

#endif
