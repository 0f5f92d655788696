// SPDX-License-Identifier: GPL-2.0
#include "collect/names/demangle.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

char *demangle(const char *symbol)
{
	return rust_demangle(symbol, 0) ?: cplus_demangle_v3(symbol, DMGL_PARAMS);
}
