/* SPDX-License-Identifier: GPL-2.0 */
/* Judges whether a machine can count, from facts that collect/examine.h gathers. No I/O. */
#ifndef PFNL_MACHINE_HEALTH_H
#define PFNL_MACHINE_HEALTH_H

#include "base/error.h"
#include "machine/devices.h"

enum {
	FACT_MAX = 256,
	RIVALS_MAX = 6
};

/* A process that may be using the uncore's counters. */
struct rival {
	int pid;
	char name[64]; /* printable */
	const char *why;
};

/* Text that is not known is empty. */
struct health {
	const struct topology *topology;
	bool hypervisor;

	/* What modprobe would load into this kernel. */
	struct {
		bool found, is_signed, has_source, has_headers;
		char release[FACT_MAX], checksum[FACT_MAX];
	} file;
	char kernel[FACT_MAX];
	bool signatures_enforced;

	struct {
		bool loaded;
		bool loaded_now; /* this pfnl ran modprobe */
		char load_error[FACT_MAX]; /* modprobe's words */
		char release[FACT_MAX], checksum[FACT_MAX];
		bool denied, answered;
		bool too_new; /* it lists a kind of box that this pfnl does not know */
		bool idle; /* it reports that it cannot count */
		bool no_boxes; /* the reason is that it found no boxes */
	} module;

	/* The result of doctor's attempt to claim the counters. */
	struct {
		bool tried, busy;
		char refusal[sizeof(struct error)];
		char owner[FACT_MAX]; /* of the module's session */
		struct rival rivals[RIVALS_MAX];
		size_t nr_rivals; /* may exceed RIVALS_MAX */
	} claim;

	/* The result of counting the CHAs' clock for a moment. */
	struct {
		bool tried;
		char failure[sizeof(struct error)];
	} clock;

	/* As a run keeps them: see data/tiering/settings.h. */
	char tiers[FACT_MAX], balancing[FACT_MAX], demotion[FACT_MAX];

	struct devices devices;
	char cha_mask[FACT_MAX]; /* the format of umask in perf's uncore_cha */
	char store_network[FACT_MAX]; /* the type of the store's file system, unless it is local */
};

/* In the order in which to mend them. */
enum check {
	CHECK_MACHINE,
	CHECK_PROCESSOR,
	CHECK_BUILT,
	CHECK_SIGNED,
	CHECK_LOADED,
	CHECK_PERMISSION,
	CHECK_VERSION,
	CHECK_BOXES, /* examine_access() gathers the facts for the checks up to here */
	CHECK_COUNTERS,
	CHECK_CLOCK,
	CHECK_CXL,
	CHECK_TIERS,
	CHECK_BALANCING,
	CHECK_PERF,
	CHECK_STORE,
	CHECKS
};

enum grade {
	GRADE_OK,
	GRADE_UNCHECKED,
	GRADE_WARNING,
	GRADE_PROBLEM, /* monitor would refuse, or count nothing */
};

struct diagnosis {
	enum grade grade;
	const char *name; /* of a warning or problem, for scripts: "not-built" */
	char finding[2 * sizeof(struct error)], cure[512];
};

struct diagnosis health_check(const struct health *health, enum check check);

/* False if the loaded module is older than this pfnl, or too new for it. */
bool health_module_is_usable(const struct health *health);

/* Fails with the first problem among these checks, and its cure. */
int health_require(const struct health *health, enum check first, enum check last,
		   struct error *err);

const char *check_name(enum check check);
const char *grade_name(enum grade grade);

/* Why a process may be using the uncore's counters, or NULL. */
const char *rival_reason(const char *name, const char *command_line, bool holds_msr);

#endif
