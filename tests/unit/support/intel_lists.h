/* SPDX-License-Identifier: GPL-2.0 */
/* Intel's event lists, which are in ../shared when that is there, and the columns of their tables. */
#ifndef PFNL_TESTS_INTEL_LISTS_H
#define PFNL_TESTS_INTEL_LISTS_H

#define INTEL_LISTS "../shared/data/intel-events"

enum column {
	NAME,
	UNIT,
	CODE,
	UMASK,
	EXT,
	CMASK,
	INVERT,
	EDGE,
	MSR,
	MSR_VALUE,
	FILTER,
	COUNTER,
	FIELDS
};

#endif
