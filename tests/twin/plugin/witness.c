// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../witness/wire.h"
#include "caches.h"
#include "faults.h"
#include "io.h"
#include "latencies.h"
#include "ledger.h"
#include "memory.h"
#include "pace.h"
#include "switches.h"
#include "uncore.h"
#include "witness.h"

uint64_t last_fingerprinted;

static uint64_t names[MAX_CPUS][NAME_SIZE / 8];

/* The guest asks one question at a time, so these need no lock. */
static char question[80], *answer;
static size_t question_size, answer_size, answer_sent;

static void print_status(FILE *out)
{
	uint64_t instructions = 0;

	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		instructions +=
			traffic[cpu].tally.instructions + traffic[cpu].tally.kernel_instructions;
	fprintf(out, "{\"time\":%.6f,\"instructions\":%" PRIu64 ",", (double)guest_ns() / 1e9,
		instructions);
	uncore_print_status(out);
	faults_print_status(out);
	fprintf(out, ",\"unmodelled\":\"0x%" PRIx64 "\"}\n",
		__atomic_exchange_n(&last_fingerprinted, 0, __ATOMIC_RELAXED));
}

/* Far cheaper than the ledger, for scripts that wait. */
static void print_progress(FILE *out, unsigned long cpu)
{
	struct flow reads = { 0 };

	if (cpu >= (unsigned long)machine_cpus())
		return;
	for (int place = CXL; place < PLACES; place++)
		flow_read(&reads, &traffic[cpu].tally.served[LOAD][place]);
	fprintf(out, "{\"cxl_reads\":%" PRIu64 ",\"user_instructions\":%" PRIu64, reads.count,
		traffic[cpu].tally.instructions);
	fprintf(out, ",\"instructions\":%" PRIu64 "}\n",
		traffic[cpu].tally.instructions + traffic[cpu].tally.kernel_instructions);
}

static void print_ledger(FILE *out, char *span)
{
	double from = strtod(span, &span), seconds = strtod(span, NULL);

	ledger_print(out, (uint64_t)(from * 1e9),
		     seconds > 0 ? (uint64_t)((from + seconds) * 1e9) : UINT64_MAX);
}

static void reply(void)
{
	FILE *out;

	free(answer);
	out = open_memstream(&answer, &answer_size);
	if (!out)
		abort();
	if (!strcmp(question, "status"))
		print_status(out);
	else if (!strcmp(question, "controls"))
		uncore_print_controls(out);
	else if (!strcmp(question, "latencies"))
		latencies_print(out);
	else if (!strncmp(question, "ledger", strlen("ledger")))
		print_ledger(out, question + strlen("ledger"));
	else if (!strncmp(question, "fault ", strlen("fault ")))
		faults_command(out, question + strlen("fault "));
	else if (!strcmp(question, "switches"))
		switches_print(out);
	else if (!strncmp(question, "set ", strlen("set ")))
		switches_command(out, question + strlen("set "));
	else if (!strncmp(question, "progress ", strlen("progress ")))
		print_progress(out, strtoul(question + strlen("progress "), NULL, 10));
	else if (!strncmp(question, "io ", strlen("io ")))
		io_command(out, question + strlen("io "));
	fclose(out);
	answer_sent = 0;
}

static void listen_to(char c)
{
	if (c == '\n') {
		question[question_size] = '\0';
		question_size = 0;
		reply();
	} else if (question_size < sizeof(question) - 1) {
		question[question_size++] = c;
	}
}

/* Memory that does not fit in the q35's first 2 GB goes on from 4 GB. */
static uint64_t line_at(uint64_t address)
{
	return (address >> 32 ? address - (1ULL << 31) : address) / 64;
}

bool witness_write(int cpu, uint32_t msr, uint64_t value)
{
	switch (msr) {
	case WIRE_NAME_LOW:
	case WIRE_NAME_HIGH:
		names[cpu][msr - WIRE_NAME_LOW] = value;
		return true;
	case WIRE_SWITCH:
		ledger_switch(cpu, (const char *)names[cpu], value);
		caches_switch(cpu, value);
		pace_switch(cpu, !value);
		return true;
	case WIRE_NEW_PAGES:
		memory_forget(line_at(value / 4096 * 4096), 4096ULL / 64 << value % 4096);
		return true;
	case WIRE_QUESTION:
		listen_to((char)value);
		return true;
	default:
		return false;
	}
}

bool witness_read(uint32_t msr, uint64_t *value)
{
	if (msr == WIRE_QUESTION) {
		*value = answer_size;
	} else if (msr == WIRE_ANSWER) {
		*value = 0;
		for (int i = 0; i < 8 && answer_sent < answer_size; i++)
			*value |= (uint64_t)(unsigned char)answer[answer_sent++] << 8 * i;
	} else {
		return false;
	}
	return true;
}
