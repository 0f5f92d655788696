// SPDX-License-Identifier: GPL-2.0
#include "data/caveat.h"

#include <glib.h>
#include <stdbool.h>

static const struct {
	enum caveat caveat;
	bool of_meaning;
	const char *text;
} texts[] = {
	{ CAVEAT_STAND_IN, true, "remote DRAM stands in for CXL" },
	{ CAVEAT_OPTANE, true, "Optane stands in for CXL" },
	{ CAVEAT_FLAT, true, "in Flat Memory Mode, what is counted as DRAM may be CXL" },
	{ CAVEAT_MERGED_PREFETCHES, true,
	  "Skylake's CHAs count L1D and L2 prefetches as DRd and RFO" },
	{ CAVEAT_SNC_AS_REMOTE, true, "Skylake may count the other SNC cluster as remote" },
	{ CAVEAT_INSERT_SIZE, true,
	  "a write insert at the port is taken for 32 bytes, but may be 16; pfnl calibrate tells" },
	{ CAVEAT_FULL_LINES_AS_HITS, true,
	  "includes stores of whole lines, as by memset, wherever those went" },
	{ CAVEAT_CXL_AS_DRAM, true, "these counters take CXL memory for DRAM, and include it" },
	{ CAVEAT_SHARED_BY_SAMPLES, true,
	  "the cores do not tell CXL from DRAM, so reads are shared out as the sampled loads were" },
	{ CAVEAT_OWN_TIERING_ONLY, true,
	  "leaves out pages moved by hand, by DAMON or by plain NUMA balancing" },
	{ CAVEAT_CORES_MAY_BE_BLIND, false,
	  "the cores may have counted CXL as DRAM; pfnl calibrate tells" },
	{ CAVEAT_CXL_MAY_BE_REMOTE, false,
	  "may include the CXL memory of another socket; pfnl calibrate tells" },
	{ CAVEAT_FAR_CXL_LEFT_OUT, false, "may leave out the CXL memory of another socket" },
	{ CAVEAT_PORT_LEFT_OUT, false, "leaves out a port that could not be read" },
	{ CAVEAT_PORT_UNSEEN, false,
	  "0 at the ports that are listed, which may not include its own; pfnl calibrate tells" },
	{ CAVEAT_PORT_READS, false,
	  "the ports count more reads than the CHAs; pfnl calibrate tells which is right" },
	{ CAVEAT_MEAN_CLOCK, false, "too high if the uncore's clock slowed between bursts" },
	{ CAVEAT_CLOCK_VARIED, false,
	  "the uncore's clock varied with load, so its rate is estimated" },
	{ CAVEAT_ASSUMED_IDLE, false, "the idle latency is assumed; pfnl calibrate measures it" },
	{ CAVEAT_DEVICE_MIX, false, "the CHAs time several devices together" },
	{ CAVEAT_TYPICAL_LATENCY, false, "a tier that was not timed has a typical latency" },
	{ CAVEAT_NO_PREFETCH_STALLS, false,
	  "a low estimate, without the stalls on late prefetches" },
	{ CAVEAT_NO_STORE_STALLS, false, "a low estimate, without the stalls on stores" },
	{ CAVEAT_WAITS_ON_STORES, false,
	  "a high estimate, since waits for stores count as on-core" },
	{ CAVEAT_MAY_SATURATE, false,
	  "at least this much, as bandwidth may hold it back more than latency does" },
	{ CAVEAT_PREFETCHES_ON_CORE, false, "waits for late prefetches count as on-core" },
	{ CAVEAT_OTHER_PROCESSOR, false, "the runs are from different processors" },
	{ CAVEAT_BRIEF, false, "it ran for so few turns that this may be far off" },
	{ CAVEAT_PARTIAL_LINES, false, "a partial write is taken for a whole line" },
};

const char *caveats_of_meaning(unsigned int caveats)
{
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (caveats & texts[i].caveat && texts[i].of_meaning)
			return texts[i].text;
	return NULL;
}

const char *caveats_text(unsigned int caveats, char text[CAVEATS_TEXT_MAX])
{
	*text = '\0';
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		if (!(caveats & texts[i].caveat))
			continue;
		if (*text)
			g_strlcat(text, "; ", CAVEATS_TEXT_MAX);
		g_strlcat(text, texts[i].text, CAVEATS_TEXT_MAX);
	}
	return *text ? text : NULL;
}
