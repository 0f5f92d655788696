// SPDX-License-Identifier: GPL-2.0
#include "output/glossary.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Of two terms that begin alike, the longer comes first. */
const struct glossary_entry glossary[] = {
	{ "measured", "Counted all the time, with nothing assumed." },
	{ "scaled",
	  "Counted for part of the time, since events take turns, and scaled to the whole." },
	{ "modelled", "Worked out by a method that makes assumptions." },
	{ "episode", "An unbroken time in which one stage was much slower than usual." },
	{ "DRd", "Demand reads: the loads that a program asks for itself." },
	{ "RFO", "Reads for ownership: a line is fetched so that it can be written." },
	{ "HWPF", "Hardware prefetches: lines that the L1D or L2 fetches ahead of their use." },
	{ "DWr", "Writes: stores in the core, and write-backs beyond it." },
	{ "LD", "Reads of any kind, as the memory sees them." },
	{ "ST", "Writes of any kind, as the memory sees them." },
	{ "SB", "The store buffer, where a store waits until the core owns its line." },
	{ "L1D", "A core's first-level data cache." },
	{ "LFB", "The line fill buffers, which hold the L1D's misses until their lines arrive." },
	{ "L2", "A core's second-level cache." },
	{ "LLC", "The last-level cache, which the cores of a socket share." },
	{ "SNC-LLC", "The last-level cache of another cluster of the same socket." },
	{ "SNC-DRAM", "The DRAM of another cluster of the same socket." },
	{ "SNC", "Sub-NUMA clustering, which splits a socket into several NUMA nodes." },
	{ "remote-LLC", "A cache of another socket." },
	{ "remote-DRAM", "The DRAM of another socket." },
	{ "uncore",
	  "All of a socket but its cores: the LLC, the mesh, memory controllers and ports." },
	{ "mesh", "The network that joins a socket's cores, CHAs and ports." },
	{ "CHA",
	  "A caching and home agent: a slice of the LLC, which tracks each miss to its end." },
	{ "MC", "A memory controller." },
	{ "PCIe", "The port between the mesh and a PCIe or CXL link." },
	{ "CXLCM", "The link layer of a CXL port, on the host's side." },
	{ "FlexBus+MC",
	  "All that lies beyond the CHA: the CXL link, and the device's controller and memory." },
	{ "FlexBus", "The CXL link between the socket and the device." },
	{ "DIMM", "The memory in the CXL device." },
	{ "HITM", "A load that found its line modified in another core's cache." },
	{ "IPC", "Instructions for each cycle." },
	{ "on-core", "Held back by the core and its own caches, so a faster clock helps." },
	{ "off-core", "Held back by what lies beyond the L2, so a faster clock helps little." },
	{ "p50", "The median: half of the sampled loads took less." },
	{ "p90", "Nine in ten of the sampled loads took less." },
	{ "p99", "99 in 100 of the sampled loads took less." },
	{ "Little's law", "A queue's mean length is its rate of arrivals times the mean stay." },
	{ "stall-share",
	  "Stalls on memory are shared between the tiers by their parts of the waiting." },
	{ "offcore-share",
	  "A stage's load is shared among processes by the requests that each sent." },
	{ NULL, NULL },
};

/* The parts of an event's name, such as UNC_CHA_CLOCKTICKS, are not words. */
static bool is_in_word(char letter)
{
	return g_ascii_isalnum(letter) || letter == '_';
}

/* A term may be followed by a box's number, as in CHA7, or by a plural's s. */
static bool stands_at(const char *text, const char *term)
{
	const char *end = text + (g_str_has_prefix(text, term) ? strlen(term) : 0);

	if (end == text)
		return false;
	if (g_ascii_isupper(*term) && g_ascii_isalpha(end[-1]))
		end += strspn(end, "0123456789");
	return !is_in_word(end[*end == 's']);
}

const struct glossary_entry *glossary_find(const char *text, const char **at)
{
	for (*at = text; **at; ++*at) {
		if (!g_ascii_isalpha(**at) || (*at > text && is_in_word((*at)[-1])))
			continue;
		for (const struct glossary_entry *entry = glossary; entry->term; entry++)
			if (*entry->term == **at && stands_at(*at, entry->term))
				return entry;
	}
	return NULL;
}
