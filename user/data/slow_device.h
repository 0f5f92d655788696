/* SPDX-License-Identifier: GPL-2.0 */
/* One device of the slow tier: what sysfs, a calibration and the settings say of it. */
#ifndef PFNL_DATA_SLOW_DEVICE_H
#define PFNL_DATA_SLOW_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "data/place.h"

enum {
	PORTS_MAX = 16, /* CXL interleaves over no more */
	SEEN_PATHS = PATH_HWPF + 1
};

/* Recordings store the numbers of all these enums. */
enum device_kind {
	KIND_UNKNOWN, /* taken for CXL */
	KIND_CXL,
	KIND_OPTANE,
	KIND_HBM,
	KINDS
};

/* The boxes between the mesh and a device. */
enum port_kind {
	PORT_M2PCIE,
	PORT_CXLCM,
	PORT_CXLDP,
	PORT_KINDS
};

enum vantage {
	FROM_NEAR, /* the device's own socket */
	FROM_FAR,
	VANTAGES
};

/* What a counter takes a device's memory for. */
enum seen_as {
	SEEN_UNTRIED,
	SEEN_NOWHERE, /* no candidate counted it */
	SEEN_AS_CXL, /* by a core */
	SEEN_AS_ACC, /* this and the next two by a CHA */
	SEEN_AS_EXP,
	SEEN_AS_PMM,
	SEEN_AS_DRAM,
	SEEN_AS_REMOTE_DRAM,
	SEEN_WAYS
};

/* Whether a port counts reads, or writes. */
enum port_reads {
	PORT_READS_UNTRIED,
	PORT_READS_NO,
	PORT_READS_YES,
	PORT_READS_ANSWERS
};

/* What the firmware claims of reads by the nearest CPUs. It can be far off. */
struct claim {
	long ns, mb_s;
};

/* Interleaved devices have several boxes of a kind. */
struct ports {
	size_t nr;
	struct port {
		int socket, id;
	} list[PORTS_MAX];
};

/* How the counters of a near or a far socket see a device. */
struct sight {
	enum seen_as cha[SEEN_PATHS], core[SEEN_PATHS]; /* the latter by offcore response */
	enum seen_as retired; /* by the events of retired loads */
	double idle_ns; /* of a demand read at the CHA */
};

/* The devices in one node count as one. Whatever is not known is 0, but for the node. */
struct slow_device {
	int node; /* ANY if no slow node holds it, as in devdax or Flat Memory Mode */
	enum device_kind kind;
	unsigned int sockets; /* a bit for each that it may be on */
	struct claim claim;

	struct ports ports[PORT_KINDS];
	struct sight from[VANTAGES];
	bool idle_shared; /* the near idle latency was given for several devices that may differ */
	double write_bytes; /* in one insert at its CXLCM or CXLDP */
	enum port_reads port_reads; /* whether its CXLCM counts one insert for each line read */
	enum port_reads port_writes; /* whether it counts writes at all */
	double peak_mb_s; /* the most that it was seen to read */
	char sample_label[16]; /* what the processor calls the source of its sampled loads */
	double sample_one_in; /* sampling counts one of its loads in so many */
};

extern const char *const device_kind_names[KINDS], *const seen_as_names[SEEN_WAYS];

int only_socket(unsigned int sockets); /* of a set; ANY unless there is just one */

/* Near, unless the device is known to be elsewhere. */
enum vantage device_vantage(const struct slow_device *device, int socket);

/* Where its ports are is surer than any distance in sysfs. */
void device_settle_sockets(struct slow_device *device);

bool ports_have(const struct ports *ports, int socket, int id);

/* The rest sums up what calibrate has learnt, for the counters that see all devices together. */
struct topology;

enum counter_family {
	BY_CHA,
	BY_OFFCORE,
	BY_RETIRED_LOADS
};

/*
 * A bit for each enum seen_as that a family of a socket's counters, or of ANY, gives a device
 * that may be at this vantage from it.
 */
unsigned int devices_seen_as(const struct topology *topology, int socket, enum vantage vantage,
			     enum counter_family family, enum path path);

/* The same for all devices, from every socket. */
unsigned int cores_see_devices_as(const struct topology *topology, enum counter_family family,
				  enum path path);

/* The offcore events miss some device's demand reads, and the retired-load events miss none. */
bool reads_by_retired_loads(const struct topology *topology);

enum core_sight {
	SIGHT_UNTRIED, /* from some socket to some device */
	SIGHT_SEES,
	SIGHT_BLIND /* from some socket to some device */
};

/* Whether the recipe of Q_CORE_SERVED(path, PLACE_CXL) counts what it should, up to PATH_HWPF. */
enum core_sight core_sight(const struct topology *topology, enum path path);

#endif
