/* SPDX-License-Identifier: GPL-2.0 */
/* The scheduler's tracepoints. They are hooked only while there is a session. */
#ifndef PF_TRACEPOINTS_H
#define PF_TRACEPOINTS_H

struct pf_cores;

/* Neither may be called with the CPU hotplug lock held. */
int pf_tracepoints_hook(struct pf_cores *cores);
void pf_tracepoints_unhook(struct pf_cores *cores);

#endif
