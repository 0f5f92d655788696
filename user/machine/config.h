/* SPDX-License-Identifier: GPL-2.0 */
/* The INI files that override what pfnl detects. None is needed. */
#ifndef PFNL_MACHINE_CONFIG_H
#define PFNL_MACHINE_CONFIG_H

#include "base/error.h"
#include "data/topology.h"

enum {
	NODES_MAX = 1024,
	DEVICES_MAX = 32
};

/* The rows of config_keys[] that code refers to. */
enum key_id {
	KEY_NODES,
	KEY_EVERY_PORT,
	KEY_FILTER,
	KEY_PORT_SPLITS,
	KEY_FLAT,
	KEY_EVERY_IDLE = KEY_FLAT + 4,
	KEY_INFLUX,
	KEY_EVENT_LIST = KEY_INFLUX + 6,
	KEY_SOCKET, /* the first of a device's */
	KEY_PORTS,
	KEY_IDLE = KEY_PORTS + PORT_KINDS,
	KEYS = KEY_IDLE + 14
};

struct device_config {
	bool has[KEYS];
	struct slow_device values;
};

struct config {
	bool has[KEYS]; /* a file gave the key a value */
	bool chosen[KEYS]; /* that file was the user's own, and not a calibration */
	bool slow_nodes[NODES_MAX];
	struct slow_tier tier;
	struct slow_device every; /* the port and idle latency of the devices that are given none */
	struct device_config devices[DEVICES_MAX];
	size_t nr_devices;

	/* Empty or 0 where the file is silent. */
	struct {
		char address[256], database[128], org[128], bucket[128], token_file[256];
		unsigned int port;
	} influx;
	char event_list[256];
};

/*
 * Reads the caller's saved calibration, then path or else the caller's config.ini. Names any
 * setting that overrides the calibration.
 */
int config_load(struct config *config, const char *path, struct error *err);

/* The same, without the calibration. */
int config_load_own(struct config *config, const char *path, struct error *err);

/* What the files say of the device in a node; or NULL. */
static inline const struct device_config *config_device(const struct config *config, int node)
{
	for (size_t d = 0; d < config->nr_devices; d++)
		if (config->devices[d].values.node == node)
			return &config->devices[d];
	return NULL;
}

/* Refuses a node or port that the machine lacks, and nodes that the counters would not match. */
int config_apply(const struct config *config, struct topology *topology, struct error *err);

/* Only the idle latencies: the other settings chose what a recorded run counted. */
void config_apply_latencies(const struct config *config, struct topology *topology);

char *config_calibration_path(void); /* free the result */

/*
 * Writes a file that config_load() reads back: what config_load_own() gave, and auto for the
 * rest. With NULL for that, it is a calibration, which fixes all of the machine's values.
 */
int config_save(const struct config *own, const struct topology *topology, const char *path,
		struct error *err);

#endif
