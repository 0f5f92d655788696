/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An experiment goes before the service. They agree through locks on one file, which end with
 * their process however it dies. Each process takes one of the two sides.
 */
#ifndef PFNL_COLLECT_PRECEDENCE_H
#define PFNL_COLLECT_PRECEDENCE_H

#include "base/error.h"

/* An experiment: returns once the service, if there is one, has left the counters. */
void precedence_take(void);

/* The service: creates the file. */
int precedence_offer(struct error *err);
bool precedence_try_idle(void); /* takes the counters, unless an experiment has or wants them */
bool precedence_is_wanted(void);

void precedence_release(void); /* either side */

#endif
