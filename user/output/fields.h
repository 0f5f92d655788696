/* SPDX-License-Identifier: GPL-2.0 */
/* A figure as the keys of JSON and the columns of CSV. */
#ifndef PFNL_OUTPUT_FIELDS_H
#define PFNL_OUTPUT_FIELDS_H

#include "base/text.h"
#include "data/figure.h"

enum field {
	FIELD_RUN,
	FIELD_MODEL,
	FIELD_TIME,
	FIELD_SECONDS,
	FIELD_SCOPE,
	FIELD_PROCESS,
	FIELD_PID,
	FIELD_COMPONENT,
	FIELD_PATH,
	FIELD_PLACE,
	FIELD_METRIC,
	FIELD_VALUE,
	FIELD_UNIT,
	FIELD_STATUS,
	FIELD_COVERAGE,
	FIELD_BOXES,
	FIELD_BOXES_TOTAL,
	FIELD_METHOD,
	FIELD_REASON,
	FIELD_SERIES,
	FIELD_VERSUS,
	FIELD_TID,
	FIELD_ADDRESS,
	FIELD_OFFSET,
	FIELD_INSTRUCTION,
	FIELD_FUNCTION,
	FIELD_SOURCE,
	FIELD_OBJECT,
	FIELD_MAPPING,
	FIELD_SHARING,
	FIELD_CPUS,
	FIELD_NODES,
	FIELD_CAVEAT,
	FIELD_LOW,
	FIELD_HIGH,
	FIELD_HEADLINE,
	FIELD_NODE,
	FIELD_CGROUP,
	FIELD_USER,
	FIELD_ADDRESS_END,
	FIELD_DRAM_BYTES,
	FIELDS
};

struct fields {
	const char *text[FIELDS]; /* any bytes; NULL where a field does not apply */
	char numbers[FIELDS][NUMBER_TEXT_MAX];
	char component[COMPONENT_NAME_MAX], reason[REASON_MAX], caveat[CAVEATS_TEXT_MAX];
};

const char *field_name(enum field field);
bool field_is_number(enum field field);

void fields_of_figure(struct fields *fields, const struct figure *figure);

/* Sets only the value and what describes it. */
void fields_of_value(struct fields *fields, const struct value *value);

#endif
