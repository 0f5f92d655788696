// SPDX-License-Identifier: GPL-2.0
#include "collect/facts.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

static const struct {
	const char *key, *path;
} files[] = {
	{ "module", "/sys/module/pathfinder/version" },
	{ "nmi_watchdog", "/proc/sys/kernel/nmi_watchdog" },
	{ "smt", "/sys/devices/system/cpu/smt/control" },
	{ "governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor" },
	/* This tells an emulated machine's recording from a real one's. */
	{ "system_vendor", "/sys/class/dmi/id/sys_vendor" },
};

void facts_collect(struct run *run)
{
	struct utsname system;

	uname(&system);
	run->host = xstrdup(system.nodename);
	run_set_fact(run, "pfnl", PFNL_VERSION);
	run_set_fact(run, "kernel", "%s", system.release);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		char *text = file_read(NULL, "%s", files[i].path);

		if (text)
			run_set_fact(run, files[i].key, "%.*s", (int)strcspn(text, "\n"), text);
		free(text);
	}
}

void facts_add_own_cost(struct run *run)
{
	struct rusage usage;

	run_set_fact(run, "pfnl_cpu_seconds", "%.3f",
		     (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e9);
	if (!getrusage(RUSAGE_SELF, &usage))
		run_set_fact(run, "pfnl_peak_kB", "%ld", usage.ru_maxrss);
}
