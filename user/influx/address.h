/* SPDX-License-Identifier: GPL-2.0 */
/* From the URL that a user gives to those of InfluxDB's APIs. */
#ifndef PFNL_INFLUX_ADDRESS_H
#define PFNL_INFLUX_ADDRESS_H

#include "influx/client.h"

struct influx_address {
	int version; /* of the write API */
	char *database; /* or bucket; has no quote or backslash */
	char *name; /* for messages; --influx takes it */
	char *write_url, *hurried_url, *query_url, *ping_url;
};

/* Free the address whether this fails or not. */
int influx_address_parse(struct influx_address *address, const struct influx_settings *settings,
			 struct error *err);
void influx_address_free(struct influx_address *address);

/* Whether the URL has the same scheme, host and port. */
bool influx_address_is_at(const struct influx_address *address, const char *url);

#endif
