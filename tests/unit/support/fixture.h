/* SPDX-License-Identifier: GPL-2.0 */
/* Runs and snapshots for tests, and a sink that keeps what a model emits. */
#ifndef PFNL_TESTS_FIXTURE_H
#define PFNL_TESTS_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* pfnl has a fail() of its own; tests use fail_msg(). */
#undef fail
#undef fail_msg
#define fail_msg(...)                      \
	do {                               \
		print_error(__VA_ARGS__);  \
		print_error("\n");         \
		_fail(__FILE__, __LINE__); \
	} while (0)

#include "base/memory.h"
#include "model/model.h"

#define assert_near(got, want, share) fixture_assert_near(got, want, share, __FILE__, __LINE__)
void fixture_assert_near(double got, double want, double share, const char *file, int line);

/* Seeded, so that a property test always tries the same cases. */
uint64_t fixture_random(uint64_t *seed);

struct fixture {
	const char *path, *pmu; /* NULL: the default plan */
	const char *view; /* if not NULL, only its events are planned */
	unsigned int cores, chas; /* in each of the two sockets; 0: 2 and 32 */
	double seconds; /* of a snapshot; 0: 5 */
	enum cxl_filter filter;
	bool whole_machine;
};

/* A run of the real plan on PathFinder's server. Free it with run_free(). */
void fixture_run(struct run *run, struct fixture fixture);

/* Clears an initialised snapshot, and gives it its span and every box's running times. */
void fixture_snapshot(struct snapshot *snapshot, const struct run *run, uint64_t number);

/* Makes an event's true sum over a socket's boxes come to total, spread evenly. */
void fixture_boxes(struct snapshot *snapshot, const struct run *run, int socket, const char *event,
		   double total);

/* Adds a task that every group saw for an equal share of its cycles. Gives its index. */
size_t fixture_task(struct snapshot *snapshot, const struct run *run, int cpu, int pid,
		    const char *name, unsigned int flags, double cycles);

/* Makes a task's true count of an event come to total. */
void fixture_count(struct snapshot *snapshot, const struct run *run, size_t task, const char *event,
		   double total);

/* A figure, with its names as they are printed, since those are what users rely on. */
struct captured {
	uint64_t start_ns, end_ns;
	enum scope scope;
	int pid;
	const char *process, *component, *path, *place, *series, *versus, *metric, *unit;
	const struct locus *locus;
	struct value value;
	struct cell cell;
	int node; /* in a pattern, 0 matches any and ANY only a figure with none */
};

struct capture {
	struct sink sink;
	struct captured *figures; /* with their own copies of their strings */
	size_t nr_figures;
	char *findings; /* one a line */
	char **strings;
	size_t nr_strings;
};

void capture_init(struct capture *capture);
void capture_free(struct capture *capture);

/* Initialises the capture and runs a model into it. */
void capture_model(struct capture *capture, const struct model *model, const struct run *run,
		   const struct snapshot *snapshot, const char *path, const char *pmu);

/* The first figure like the pattern, or NULL. What the pattern leaves out matches anything. */
const struct captured *capture_find(const struct capture *capture, struct captured pattern);

/* The value of the first such figure, which must be there. */
#define CAPTURED(capture, ...) capture_value(capture, (struct captured){ __VA_ARGS__ })
struct value capture_value(const struct capture *capture, struct captured pattern);

/* A test's state: the default run and its first snapshot, with nothing counted yet. */
struct scene {
	struct run run;
	struct snapshot snapshot;
	struct capture capture;
};

#define scene_test(test) cmocka_unit_test_setup_teardown(test, scene_setup, scene_teardown)
int scene_setup(void **state);
int scene_teardown(void **state);

#endif
