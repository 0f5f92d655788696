/* SPDX-License-Identifier: GPL-2.0 */
/* What the models ask for, but some processor has no event for. */
#ifndef PFNL_DATA_UNCOUNTABLE_H
#define PFNL_DATA_UNCOUNTABLE_H

/* By topology.processor's name. Gives words to follow the event's name, or NULL if it can count. */
const char *uncountable_reason(const char *processor, const char *event);

#endif
