/* SPDX-License-Identifier: GPL-2.0-only */
/* The model speaks Sapphire Rapids' encodings. This turns other generations' into those. */
#ifndef TWIN_DIALECT_H
#define TWIN_DIALECT_H

#include "box.h"

/* Of a box's control word, before Sapphire Rapids. */
#define OLD_ENABLE (1ULL << 22)

enum generation dialect_of_model(unsigned int model);

/* Like box_event(), for a control word of this machine's generation. */
uint64_t dialect_box_event(const struct box *box, unsigned int index);

/* A Skylake CHA's filters, if they bear on this control word; else 0. */
uint64_t dialect_filter(const struct box *box, uint64_t control);

/* A core's event select, and its offcore response filter, as Sapphire Rapids would have them. */
uint64_t dialect_core_select(uint64_t select);
uint64_t dialect_offcore(uint64_t filter);

#endif
