// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "dialect.h"
#include "switches.h"

struct machine machine;

static const char *value_of(const char *word, const char *name)
{
	size_t length = strlen(name);

	return !strncmp(word, name, length) && word[length] == '=' ? word + length + 1 : NULL;
}

/* Reads exactly so many numbers, with colons between. */
static bool read_numbers(const char *text, unsigned int *const numbers[], int count)
{
	for (int i = 0; i < count; i++) {
		char *end;

		*numbers[i] = strtoul(text, &end, 0);
		if (end == text || *end != (i + 1 < count ? ':' : '\0'))
			return false;
		text = end + 1;
	}
	return true;
}

static bool add_device(const char *text)
{
	struct device *d = &machine.devices[machine.nr_devices];

	return machine.nr_devices++ < MAX_DEVICES &&
	       read_numbers(text,
			    (unsigned int *[]){ &d->socket, &d->m2pcie, &d->cxlcm, &d->near_ns,
						&d->far_ns, &d->free_depth, &d->service_ns },
			    7) &&
	       d->socket < SOCKETS && d->m2pcie < M2PCIES;
}

static bool add_port(const char *text)
{
	unsigned int socket, cxlcm;

	if (!read_numbers(text, (unsigned int *[]){ &socket, &cxlcm }, 2) || socket >= SOCKETS ||
	    cxlcm % 2 || cxlcm >= 2 * MAX_PORTS)
		return false;
	machine.ports[socket] |= 1U << cxlcm;
	return true;
}

static bool read_word(const char *word)
{
	static const struct {
		const char *name;
		unsigned int *value;
	} numbers[] = {
		{ "model", &machine.model },	     { "channels", &machine.channels },
		{ "clusters", &machine.clusters },   { "cores", &machine.cores },
		{ "threads", &machine.threads },     { "chas", &machine.chas },
		{ "node_mb", &machine.node_mb },     { "dram_ns", &machine.dram_ns },
		{ "remote_ns", &machine.remote_ns }, { "pebs", &machine.pebs },
		{ "traffic", &machine.traffic },     { "tsc_mhz", &machine.tsc_mhz },
	};
	const char *text;

	for (unsigned int i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		text = value_of(word, numbers[i].name);
		if (text)
			return read_numbers(text, &numbers[i].value, 1);
	}
	text = value_of(word, "device");
	if (text)
		return add_device(text);
	text = value_of(word, "port");
	return text ? add_port(text) : switches_set(word);
}

bool arguments_read(int argc, char **argv)
{
	for (int i = 0; i < argc; i++)
		if (!read_word(argv[i])) {
			fprintf(stderr, "twin: a machine cannot have %s\n", argv[i]);
			return false;
		}
	machine.generation = dialect_of_model(machine.model);
	machine.cxl = switches.cxl_bit;
	switches_keep();
	if (machine_cpus() && machine_cpus() <= MAX_CPUS && machine.clusters <= MAX_CLUSTERS &&
	    machine.chas && machine.chas <= MAX_CHAS && machine.channels <= MAX_CHANNELS)
		return true;
	fprintf(stderr, "twin: a machine has up to %d CPUs, and up to %d CHAs a socket\n", MAX_CPUS,
		MAX_CHAS);
	return false;
}
