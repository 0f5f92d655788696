// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "fixed.h"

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

static const struct pf_constraint skx_cha_constraints[] = {
	{ 0x11, 0x11, 0x01 },
	{ 0x36, 0x36, 0x01 },
	{ 0x3b, 0x3b, 0x01 },
	{}
};

/* From Sapphire Rapids on, an event code starts a counter. Before, an enable bit does. */
#define LISTED(type, step, bits) \
	.discovery_type = (type), .control_step = (step), .legal_bits = COMMON_BITS | (bits), \
	.live_bits = PF_CONTROL_EVENT, .clock_control = 0x01
#define FIXED(step, bits) \
	.control_step = (step), .legal_bits = COMMON_BITS | PF_CONTROL_ENABLE | (bits), \
	.live_bits = PF_CONTROL_ENABLE, .clock_control = PF_CONTROL_ENABLE

/* The cache states of the first filter; the homes, opcodes and kinds of memory of the second. */
#define SKX_FILTER_BITS (GENMASK_ULL(26, 17) | GENMASK_ULL(33, 32) | GENMASK_ULL(37, 35) | \
			 GENMASK_ULL(60, 41) | GENMASK_ULL(63, 62))

static const struct pf_box_kind skx_kinds[PF_BOX_TYPES] = {
	[PF_BOX_CHA] = { FIXED(0, 0), .constraints = skx_cha_constraints,
			 .filter_bits = SKX_FILTER_BITS, .filter_offset = 5 },
	[PF_BOX_IMC] = { FIXED(4, 0) },
	[PF_BOX_M2M] = { FIXED(8, 0) },
};

static const struct pf_box_kind icx_kinds[PF_BOX_TYPES] = {
	[PF_BOX_CHA] = { FIXED(0, GENMASK_ULL(57, 32)), .constraints = spr_cha_constraints },
	[PF_BOX_M2PCIE] = { FIXED(0, 0), .constraints = spr_m2pcie_constraints },
	[PF_BOX_IMC] = { FIXED(4, 0) },
	[PF_BOX_M2M] = { FIXED(8, GENMASK_ULL(39, 32)) },
};

#define CHA_IMC_AND_CXL \
	[PF_BOX_CHA] = { LISTED(0, 8, PF_CONTROL_CHA_EXTENSION), \
			 .constraints = spr_cha_constraints }, \
	[PF_BOX_IMC] = { LISTED(6, 4, 0) }, \
	[PF_BOX_CXLCM] = { LISTED(12, 8, 0), .constraints = spr_cxlcm_constraints }, \
	[PF_BOX_CXLDP] = { LISTED(13, 8, 0) }

static const struct pf_box_kind spr_kinds[PF_BOX_TYPES] = {
	CHA_IMC_AND_CXL,
	[PF_BOX_M2PCIE] = { LISTED(3, 4, PF_CONTROL_EXTENSION),
			    .constraints = spr_m2pcie_constraints },
	[PF_BOX_M2M] = { LISTED(7, 8, PF_CONTROL_EXTENSION) },
};

/* B2CXL and B2CMI take the places of M2PCIe and M2M. */
static const struct pf_box_kind gnr_kinds[PF_BOX_TYPES] = {
	CHA_IMC_AND_CXL,
	[PF_BOX_M2PCIE] = { LISTED(17, 8, PF_CONTROL_EXTENSION) },
	[PF_BOX_M2M] = { LISTED(16, 8, PF_CONTROL_EXTENSION) },
};

#define BOX_MSRS(first, last) .first_box_msr = (first), .last_box_msr = (last)
#define SPR_UNCORE \
	BOX_MSRS(0x2000, 0x3fff), .global_control_msr = 0x2ff0, .cha_count_msr = 0x2ffe, \
	.cha_count_bits = U64_MAX, .kinds = spr_kinds
#define GNR_UNCORE \
	BOX_MSRS(0x2000, 0x3fff), .cha_count_msr = 0x3fed, .cha_count_bits = GENMASK_ULL(8, 0), \
	.kinds = gnr_kinds

static const struct pf_processor processors[] = {
	{ .name = "Skylake or Cascade Lake", .model = 0x55, BOX_MSRS(0xe00, 0xfbf),
	  .kinds = skx_kinds, .fixed = pf_skx_rows },
	{ .name = "Ice Lake", .model = 0x6a, BOX_MSRS(0xa40, 0xfff),
	  .kinds = icx_kinds, .fixed = pf_icx_rows },
	{ .name = "Sapphire Rapids", .model = 0x8f, SPR_UNCORE },
	{ .name = "Emerald Rapids", .model = 0xcf, SPR_UNCORE },
	{ .name = "Granite Rapids", .model = 0xad, GNR_UNCORE },
	{ .name = "Granite Rapids D", .model = 0xae, GNR_UNCORE },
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
