/* SPDX-License-Identifier: GPL-2.0 */
/* The settings that decide where Linux puts pages. A run keeps them as facts. */
#ifndef PFNL_DATA_TIERING_SETTINGS_H
#define PFNL_DATA_TIERING_SETTINGS_H

#define FACT_TIERS "memory_tiers" /* as in "memory_tier4=0-3 memory_tier22=4", fastest first */
#define FACT_BALANCING "numa_balancing"
#define FACT_DEMOTION "demotion_enabled"
#define FACT_POLICY "memory_policy" /* of the application's largest process */

struct tiering_setting {
	const char *key;
	const char *files; /* a path or a pattern; NULL if it is not the machine's */
};

extern const struct tiering_setting tiering_settings[]; /* up to one with no key */

#endif
