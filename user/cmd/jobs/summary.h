/* SPDX-License-Identifier: GPL-2.0 */
/* The few figures that go to InfluxDB with a run, to rank hosts and jobs by. */
#ifndef PFNL_CMD_JOBS_SUMMARY_H
#define PFNL_CMD_JOBS_SUMMARY_H

#include "influx/upload.h"

summary_writer summary_write;

#endif
