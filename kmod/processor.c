// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "processor.h"

/* Left out: overflow interrupts, counter reset, and the thread filter, which is not ours. */
#define COMMON_BITS (PF_CONTROL_EVENT | PF_CONTROL_UMASK | PF_CONTROL_EDGE | \
		     PF_CONTROL_INVERT | PF_CONTROL_THRESHOLD)

/* The constraints are the "Counter" fields of Intel's event files. */
static const struct pf_constraint spr_cha_constraints[] = {
	{ 0x11, 0x11, 0x01 },
	{ 0x36, 0x36, 0x01 },
	{}
};

static const struct pf_constraint spr_m2pcie_constraints[] = {
	{ 0x14, 0x14, 0x03 },
	{ 0x23, 0x23, 0x03 },
	{ 0x2d, 0x2d, 0x03 },
	{}
};

static const struct pf_constraint spr_cxlcm_constraints[] = {
	{ 0x02, 0x02, 0x0f },
	{ 0x05, 0x05, 0x0f },
	{ 0x40, 0x43, 0xf0 },
	{ 0x4b, 0x4b, 0xf0 },
	{ 0x52, 0x52, 0xf0 },
	{}
};

static const struct pf_box_kind spr_kinds[PF_BOX_TYPES] = {
	[PF_BOX_CHA] = { 0, 8, COMMON_BITS | PF_CONTROL_CHA_EXTENSION, spr_cha_constraints },
	[PF_BOX_M2PCIE] = { 3, 4, COMMON_BITS | PF_CONTROL_EXTENSION, spr_m2pcie_constraints },
	[PF_BOX_IMC] = { 6, 4, COMMON_BITS },
	[PF_BOX_M2M] = { 7, 8, COMMON_BITS | PF_CONTROL_EXTENSION },
	[PF_BOX_CXLCM] = { 12, 8, COMMON_BITS, spr_cxlcm_constraints },
	[PF_BOX_CXLDP] = { 13, 8, COMMON_BITS },
};

#define SPR_UNCORE \
	.first_box_msr = 0x2000, .last_box_msr = 0x3fff, \
	.global_control_msr = 0x2ff0, .cha_count_msr = 0x2ffe, .kinds = spr_kinds

static const struct pf_processor processors[] = {
	{ .name = "Sapphire Rapids", .model = 0x8f, SPR_UNCORE },
	{ .name = "Emerald Rapids", .model = 0xcf, SPR_UNCORE },
};

const struct pf_processor *pf_processor_find(unsigned int family, unsigned int model)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(processors); i++)
		if (family == 6 && model == processors[i].model)
			return &processors[i];
	return NULL;
}

bool pf_kind_can_count(const struct pf_box_kind *kind, unsigned int counter, u64 control)
{
	const struct pf_constraint *constraint;
	u8 event = control & PF_CONTROL_EVENT;

	for (constraint = kind->constraints; constraint && constraint->counters; constraint++)
		if (event >= constraint->first_event && event <= constraint->last_event)
			return constraint->counters & BIT(counter);
	return true;
}

const char *pf_box_type_name(enum pf_box_type type)
{
	static const char *const names[PF_BOX_TYPES] = {
		[PF_BOX_CHA] = "CHA",
		[PF_BOX_M2PCIE] = "M2PCIe",
		[PF_BOX_IMC] = "iMC",
		[PF_BOX_M2M] = "M2M",
		[PF_BOX_CXLCM] = "CXLCM",
		[PF_BOX_CXLDP] = "CXLDP",
	};

	return names[type];
}
