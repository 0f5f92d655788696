// SPDX-License-Identifier: GPL-2.0
#include "machine/event_names.h"

#include <glib.h>
#include <glob.h>
#include <inttypes.h>
#include <jansson.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text_file.h"

enum {
	LIST_MAX_MIB = 16,
	FIXED_CYCLES = 0x200, /* Linux counts cycles only under their architectural code */
	CYCLES = 0x3c
};

/* clang-format off */
#define CORE(on, name, terms)	{ name, UNIT_CORE, terms, NULL, on, 0 }
#define IMC(on, name, terms)	{ name, UNIT_IMC, terms, NULL, on, 0 }
#define CHANGED(name, older, newer) CORE(BEFORE_SPR, name, older), CORE(FROM_SPR_ON, name, newer)
#define OFFCORE(name, older, newer) \
	CHANGED(name, "r1b7,offcore_rsp=" #older, "r12a,offcore_rsp=" #newer)
#define CAS(name, kind) \
	IMC(ON_ALL & ~ON_GNR, name, "UNC_M_CAS_COUNT." kind), \
	IMC(ON_GNR, name "_sch0", "UNC_M_CAS_COUNT_SCH0." kind), \
	IMC(ON_GNR, name "_sch1", "UNC_M_CAS_COUNT_SCH1." kind), \
	{ name, UNIT_IMC, NULL, "it would miss a sub-channel; count " name "_sch0 and _sch1", ON_GNR, 0 }

/* What Linux counts for each. The iMC's are here too, as sysfs lacks them without intel_uncore. */
static const struct event_name generic[] = {
	CORE(ON_ALL, "cycles", EVENT_CYCLES),
	CORE(ON_ALL, "cpu-cycles", EVENT_CYCLES),
	CORE(ON_ALL, "instructions", "INST_RETIRED.ANY"),
	CORE(ON_ALL, "ref-cycles", "CPU_CLK_UNHALTED.REF_TSC"),
	CORE(ON_ALL, "bus-cycles", "r13c"),
	CORE(ON_ALL, "cache-references", "r4f2e"),
	CORE(ON_ALL, "cache-misses", "r412e"),
	CORE(ON_ALL, "branches", "rc4"),
	CORE(ON_ALL, "branch-instructions", "rc4"),
	CORE(ON_ALL, "branch-misses", "rc5"),
	CORE(ON_ALL, "L1-dcache-loads", "r81d0"),
	CORE(ON_ALL, "L1-dcache-stores", "r82d0"),
	CORE(ON_ALL, "dTLB-loads", "r81d0"),
	CORE(ON_ALL, "dTLB-stores", "r82d0"),
	CHANGED("L1-dcache-load-misses", "r151", "re124"),
	CHANGED("L1-icache-load-misses", "r283", "re424"),
	CHANGED("dTLB-load-misses", "re08", "re12"),
	CHANGED("dTLB-store-misses", "re49", "re13"),
	CHANGED("iTLB-load-misses", "re85", "re11"),
	OFFCORE("LLC-loads", 0x3fc0010001, 0x10001),
	OFFCORE("LLC-load-misses", 0x3ffc020001, 0x3fbfc00001),
	OFFCORE("LLC-stores", 0x3fc0010002, 0x3f3ffc0002),
	OFFCORE("LLC-store-misses", 0x3ffc020002, 0x3f3fc00002),
	OFFCORE("node-loads", 0x1fc4000001, 0x10c000001),
	OFFCORE("node-load-misses", 0x1ff8000001, 0x3fb3000001),
	IMC(BEFORE_SPR, "clockticks", "UNC_M_CLOCKTICKS"),
	IMC(FROM_SPR_ON, "clockticks", "event=1"),
	CAS("cas_count_read", "RD"),
	CAS("cas_count_write", "WR"),
};

/* What Intel's files are called, and what their headers say. Of a processor's, the last that fits. */
static const struct publication {
	unsigned int processor, first_stepping;
	const char *stem, *header;
} publications[] = {
	{ ON_SKX, 0, "skylakex", "on Skylake" },
	{ ON_SKX, CASCADE_LAKE_STEPPING, "cascadelakex", "on Cascade Lake" },
	{ ON_ICX, 0, "icelakex", "on Ice Lake" },
	{ ON_SPR, 0, "sapphirerapids", "on Sapphire Rapids" },
	{ ON_EMR, 0, "emeraldrapids", "5th Generation Intel(R) Xeon" },
	{ ON_GNR, 0, "graniterapids", "Xeon(R) 6 Processor with P-cores" },
};
/* clang-format on */

const struct event_name *event_name_at(const struct event_names *names, size_t index)
{
	if (index < ARRAY_SIZE(generic))
		return &generic[index];
	index -= ARRAY_SIZE(generic);
	return names && index < names->nr ? &names->list[index] : NULL;
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

/* Intel writes numbers as text. Of two, as in "0x2A,0x2B", either will do. */
static uint64_t number_of(const json_t *row, const char *key)
{
	return (uint64_t)json_integer_value(json_object_get(row, key)) ?:
		       strtoull(text_of(row, key), NULL, 0);
}

static void add_listed(struct event_names *names, const json_t *row,
		       const struct processor *processor)
{
	const char *unit = text_of(row, "Unit"), *counters = text_of(row, "Counter");
	uint64_t config = number_of(row, "EventCode") | number_of(row, "UMask") << 8;
	uint64_t config1 = number_of(row, "MSRValue") | number_of(row, "FILTER_VALUE") << 32;
	struct event_name *name = APPEND(names->list, names->nr);

	*name = (struct event_name){ xstrdup(text_of(row, "EventName")), .processors = ON_ALL };
	while (name->unit < UNIT_CORE &&
	       strcasecmp(unit, processor_pmu(processor, name->unit)) != 0)
		name->unit++;
	if (!*unit && config == FIXED_CYCLES)
		config = CYCLES;
	config |= number_of(row, "EdgeDetect") << 18 | number_of(row, "AnyThread") << 21 |
		  number_of(row, "Invert") << 23 | number_of(row, "CounterMask") << 24 |
		  number_of(row, "UMaskExt") << 32;
	for (const char *digit = counters; g_ascii_isdigit(*counters) && *digit; digit++)
		name->counters |= *digit >= '0' && *digit <= '7' ? BIT(*digit - '0') : 0;
	if (*unit && name->unit == UNIT_CORE)
		name->refusal = "pfnl does not drive that kind of box; perf stat can count it";
	else if (*unit && (!name->counters || !strcmp(text_of(row, "CounterType"), "FREERUN")))
		name->refusal = "it needs a fixed or free-running counter; perf stat can count it";
	else if (!*text_of(row, "EventCode"))
		name->refusal = "the list gives no EventCode; take a list from " INTEL_LISTS_URL;
	else
		name->terms = xasprintf(config1 ? "config=%" PRIu64 ",config1=%" PRIu64 :
						  "config=%" PRIu64,
					config, config1);
}

static int add_file(struct event_names *names, const char *path, const struct publication *own,
		    const struct processor *processor, struct error *err)
{
	g_autofree char *text = text_file_read(path, LIST_MAX_MIB, err);
	json_error_t flaw;
	json_auto_t *list = text ? json_loads(text, 0, &flaw) : NULL;
	const char *header = text_of(json_object_get(list, "Header"), "Info");
	json_t *rows = json_object_get(list, "Events"), *row;
	size_t i;

	if (!text)
		return -1;
	if (!json_is_array(rows))
		return fail(err,
			    "%s is not an event list of Intel's: %s; take the raw file from %s",
			    path, list ? "it has no Events" : flaw.text, INTEL_LISTS_URL);
	/* Processors give one name different encodings. */
	if (strstr(header, "Intel") && !strstr(header, own->header) &&
	    !g_str_has_prefix(basename(path), own->stem))
		return fail(err, "%s has %s, but this plan is for %s; take %s_*.json from %s", path,
			    header, processor->full_name, own->stem, INTEL_LISTS_URL);
	json_array_foreach(rows, i, row)
		add_listed(names, row, processor);
	return 0;
}

int event_names_add_intels(struct event_names *names, const char *path,
			   const struct topology *topology, struct error *err)
{
	const struct processor *processor = topology_processor(topology);
	const struct publication *own = publications;
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	g_autofree char *literal = NULL, *pattern = NULL;
	g_autoptr(GRegex) special = g_regex_new("[][{}*?\\\\]", G_REGEX_RAW, 0, NULL);
	glob_t found;
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(publications); i++)
		if (publications[i].processor == processor->bit &&
		    publications[i].first_stepping <= topology->stepping)
			own = &publications[i];
	if (!folder)
		return add_file(names, path, own, processor, err);
	literal = g_regex_replace(special, path, -1, 0, "\\\\\\0", 0, NULL);
	pattern = xasprintf("%s/{,events/,*/events/}%s_{core,uncore,uncore_experimental}.json",
			    literal, own->stem);
	if (glob(pattern, GLOB_BRACE, NULL, &found))
		ret = fail(err, "%s has no list for %s, such as %s_core.json; take them from %s",
			   path, processor->full_name, own->stem, INTEL_LISTS_URL);
	for (size_t i = 0; !ret && i < found.gl_pathc; i++)
		ret = add_file(names, found.gl_pathv[i], own, processor, err);
	globfree(&found);
	return ret;
}

void event_names_add_kernels(struct event_names *names, const char *pmus,
			     const struct processor *processor)
{
	for (enum unit unit = 0; unit < UNITS; unit++) {
		g_autofree char *path = unit == UNIT_CORE ?
						xasprintf("%s/cpu/events", pmus) :
						xasprintf("%s/uncore_%s_0/events", pmus,
							  processor_pmu(processor, unit));
		g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

		/* NAME.scale and NAME.unit only say how perf shows NAME. */
		for (const char *name; folder && (name = g_dir_read_name(folder));) {
			char *terms =
				strchr(name, '.') ? NULL : file_read(NULL, "%s/%s", path, name);

			if (terms)
				*APPEND(names->list, names->nr) =
					(struct event_name){ xstrdup(name), unit, g_strchomp(terms),
							     .processors = ON_ALL };
		}
	}
}

void event_names_free(struct event_names *names)
{
	for (size_t i = 0; i < names->nr; i++) {
		free((char *)names->list[i].name);
		free((char *)names->list[i].terms);
	}
	free(names->list);
}
