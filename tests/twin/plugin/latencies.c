// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "latencies.h"
#include "ledger.h"

enum {
	CYCLES_MAX = 4095
};

/* A CPU's thread adds to its own. A count that races with the printing may be lost. */
static uint64_t loads[MAX_CPUS][PLACES][CYCLES_MAX + 1];

void latencies_add(int cpu, const struct service *service)
{
	loads[cpu][service->place][service->cycles < CYCLES_MAX ? service->cycles : CYCLES_MAX]++;
}

static void print_place(FILE *out, int cpu, enum place place)
{
	uint64_t counts[CYCLES_MAX + 1], all = 0, below = 0;
	unsigned int median = 0;

	for (int i = 0; i <= CYCLES_MAX; i++) {
		counts[i] = __atomic_exchange_n(&loads[cpu][place][i], 0, __ATOMIC_RELAXED);
		all += counts[i];
	}
	if (!all)
		return;
	while (2 * (below += counts[median]) < all)
		median++;
	fprintf(out, "{\"cpu\":%d,\"place\":\"%s\",\"loads\":%" PRIu64 ",\"median_ns\":%g", cpu,
		ledger_place_name(place), all, median * 1000.0 / CORE_MHZ);
	ledger_end_row(out, place);
}

void latencies_print(FILE *out)
{
	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		for (enum place place = L2; place < PLACES; place++)
			print_place(out, cpu, place);
}
