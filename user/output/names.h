/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a figure's names apart. */
#ifndef PFNL_OUTPUT_NAMES_H
#define PFNL_OUTPUT_NAMES_H

#include "data/figure.h"

/* "gups (pid 412)" or "the application on core3", printable. Free the result. */
char *subject_name(const struct figure *figure);

/* The unit that a raw count's component belongs to: "CHA" for socket0-CHA3, "core" for core3. */
const char *component_kind(const char *component);

/* The length of "socket0-CHA" in socket0-CHA3. A range is not one of a set, and stays whole. */
size_t component_set_length(const char *component);

#endif
