/* SPDX-License-Identifier: GPL-2.0 */
/* Learns, from probes, how each slow device is counted. No I/O. */
#ifndef PFNL_MACHINE_CALIBRATION_H
#define PFNL_MACHINE_CALIBRATION_H

#include "machine/probe.h"

/*
 * Replaces what the topology says of its slow tier. A counter that takes a device for something
 * else is no failure; only traffic that is not the probes' own is.
 */
int calibration_judge(struct topology *topology, const struct probe *probes, size_t nr,
		      struct error *err);

/* Takes the samples of a process that has read so many lines of the device, and little else. */
void calibration_judge_samples(struct slow_device *device, const struct samples *samples, int pid,
			       uint64_t lines);

#endif
