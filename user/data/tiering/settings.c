// SPDX-License-Identifier: GPL-2.0
#include "data/tiering/settings.h"

#include <stddef.h>

const struct tiering_setting tiering_settings[] = {
	{ FACT_TIERS, "/sys/devices/virtual/memory_tiering/memory_tier*/nodelist" },
	{ FACT_BALANCING, "/proc/sys/kernel/numa_balancing" },
	{ "numa_balancing_promote_rate_limit_MBps",
	  "/proc/sys/kernel/numa_balancing_promote_rate_limit_MBps" },
	{ FACT_DEMOTION, "/sys/kernel/mm/numa/demotion_enabled" },
	{ "zone_reclaim_mode", "/proc/sys/vm/zone_reclaim_mode" },
	{ "transparent_hugepage", "/sys/kernel/mm/transparent_hugepage/enabled" },
	{ "lru_gen", "/sys/kernel/mm/lru_gen/enabled" },
	{ "interleave_weights", "/sys/kernel/mm/mempolicy/weighted_interleave/node*" },
	{ "damon", "/sys/kernel/mm/damon/admin/kdamonds/[0-9]*/state" },
	{ "damon_modules", "/sys/module/damon_*/parameters/enabled" },
	{ FACT_POLICY, NULL },
	{ NULL, NULL },
};
