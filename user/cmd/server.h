/* SPDX-License-Identifier: GPL-2.0 */
/* The InfluxDB server that --influx and the configuration name between them. */
#ifndef PFNL_CMD_SERVER_H
#define PFNL_CMD_SERVER_H

#include "cmd/options.h"
#include "influx/client.h"
#include "machine/config.h"

/* With a NULL URL, or the word "config", takes the configuration's address. */
struct influx *server_open(const char *url, const struct config *config, struct error *err);

/* For the offline commands: checks any --config, and gives NULL unless there is --influx. */
int server_open_if_asked(struct influx **influx, const struct options *options, struct error *err);

#endif
