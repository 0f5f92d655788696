/* SPDX-License-Identifier: GPL-2.0 */
/* The half of the model tiering that tells of pages that moved. */
#ifndef PFNL_MODEL_MOVES_H
#define PFNL_MODEL_MOVES_H

#include "model/model.h"

void moves_emit(const struct analysis *analysis, const struct snapshot *snapshot);

#endif
