// SPDX-License-Identifier: GPL-2.0
/* What tables call jobs, and who counts as a part of the application. */
#include <string.h>

#include "support/stage.h"

#define ID             \
	"0123456789ab" \
	"cdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD(dash) "pod89abcdef" dash "0123" dash "4567" dash "89ab" dash "0123456789ab"

static void cgroups_get_the_names_that_people_use(void **state)
{
	static const char *const cases[][2] = {
		{ "/system.slice/docker-" ID ".scope", "docker 0123456789ab" },
		{ "/docker/" ID, "docker 0123456789ab" },
		{ "/machine.slice/libpod-" ID ".scope/container", "libpod 0123456789ab/container" },
		{ "/kubepods/burstable/" POD("-") "/" ID, "pod 89abcdef 0123456789ab" },
		{ "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-" POD(
			  "_") ".slice/cri-containerd-" ID ".scope",
		  "pod 89abcdef 0123456789ab" },
		{ "/system.slice/slurmstepd.scope/job_812/step_batch/user/task_0",
		  "slurm 812.batch task 0" },
		{ "/system.slice/slurmstepd.scope/job_812/step_0/slurm", "slurm 812.0/slurm" },
		{ "/system.slice/system-getty.slice/getty@tty1.service", "getty@tty1.service" },
		{ "/user.slice/user-1000.slice/session-3.scope", "session 3 (uid 1000)" },
		{ "/user.slice/user-1000.slice/user@1000.service/app.slice/db.service",
		  "db.service (uid 1000)" },
		{ "/", "/" },
		{ "/mine/\\1\xff", "/mine/\\1\xff" },
		{ "/long" ID "/end",
		  "...789abcdef0123456789abcdef0123456789abcdef0123456789abcdef/end" },
	};
	char label[JOB_LABEL_MAX];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(job_label(&(struct job){ .cgroup = cases[i][0] }, label),
				    cases[i][1]);
}

static const struct program mbw = {
	"mbw", 0, 11, .cycles = 1e10, .on_memory = 8e9, .reads.cxl = 3e7
};
static const struct program sudo = { "sudo",	       1, 10, .cycles = 1e9, .on_memory = 1e7,
				     .reads.dram = 1e5 };

static void a_wrapper_does_not_dilute_the_headline(void **state)
{
	(void)state;
	FILL(mbw, sudo, { "sh", 1, 9, .cycles = 1e8 });
	stage_play(&model_esti, NULL, NULL);
	assert_near(known(APP(.metric = "slowdown")),
		    NUMBER(.process = "mbw", .metric = "slowdown"), 1e-9);
	assert_int_equal(FOUND(.process = "sudo")->scope, SCOPE_NEIGHBOUR);
}

static double dram_reads(void)
{
	stage_play(&model_build, NULL, NULL);
	return known(
		APP(.component = "core_LLC", .path = "DRd", .place = "DRAM", .metric = "requests"));
}

static void a_wrapper_alone_is_the_application(void **state)
{
	(void)state;
	FILL(sudo);
	assert_near(dram_reads(), 1e5, 1e-2);
}

static void a_shell_that_works_is_no_wrapper(void **state)
{
	(void)state;
	FILL(mbw, { "sh", 1, 9, .cycles = 1e9, .reads.dram = 1e5 });
	assert_near(dram_reads(), 1e5, 1e-2);
}

static void a_cgroup_keeps_its_wrappers(void **state)
{
	(void)state;
	free(run.application);
	run.application = xstrdup("cgroup:/job");
	FILL(mbw, sudo);
	assert_near(dram_reads(), 1e5, 1e-2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cgroups_get_the_names_that_people_use),
		STAGED(a_wrapper_does_not_dilute_the_headline),
		STAGED(a_wrapper_alone_is_the_application),
		STAGED(a_shell_that_works_is_no_wrapper),
		STAGED(a_cgroup_keeps_its_wrappers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
