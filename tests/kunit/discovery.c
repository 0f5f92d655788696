// SPDX-License-Identifier: GPL-2.0
#include <linux/acpi.h>
#include <linux/cpu.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/pci.h>

#include "machine.h"

#define STRIDE 4
#define ENTRIES_MAX 16

static u64 firmware[1 + ENTRIES_MAX][STRIDE];

/* Only CPU 0 is online. Each socket has two clusters, whose nodes are neighbours. */
static struct fake_cpu {
	int node, socket;
	bool initialized;
} cpus[4];

#undef for_each_present_cpu
#undef cpu_data
#undef cpu_to_node
#undef node_distance
#undef topology_physical_package_id
#define for_each_present_cpu(cpu) for ((cpu) = 0; (cpu) < ARRAY_SIZE(cpus); (cpu)++)
#define cpu_online(cpu) (!(cpu))
#define cpu_data(cpu) cpus[cpu]
#define cpu_to_node(cpu) cpus[cpu].node
#define dev_to_node(device) device_node
#define node_distance(a, b) ((a) == (b) ? 10 : (a) / 2 == (b) / 2 ? 12 : 21)
#define topology_physical_package_id(cpu) cpus[cpu].socket
static int device_node;

/* The table lies in ordinary memory here. */
#undef ioremap
#undef iounmap
#define ioremap(address, size) ((size) <= sizeof(firmware) ? (void __iomem *)firmware : NULL)
#define iounmap(mapped) ((void)(mapped))
#define region_intersects(...) REGION_DISJOINT
#define pci_find_next_ext_capability(...) 0

#include "kmod/discovery.c"

static int empty_table(struct kunit *test)
{
	for (int cpu = 0; cpu < ARRAY_SIZE(cpus); cpu++)
		cpus[cpu] = (struct fake_cpu){ cpu, cpu / 2, true };
	memset(firmware, 0, sizeof(firmware));
	firmware[0][0] = STRIDE << 8 | ENTRIES_MAX << 16;
	pf_uncore = (struct pf_uncore){
		.processor = machine_processor(),
		.boxes = kunit_kcalloc(test, ENTRIES_MAX, sizeof(struct pf_box), GFP_KERNEL),
		.rows = kunit_kcalloc(test, 1 + ENTRIES_MAX, sizeof(struct pf_table_row),
				      GFP_KERNEL),
	};
	return machine_reset(test);
}

static void list(unsigned int place, struct entry entry)
{
	entry_encode(entry, firmware[1 + place]);
}

/* wanted has the CHAs' ids in order, with a ? after each that is out of reach. */
static void expect_chas(struct kunit *test, const char *wanted, unsigned int rejected)
{
	char found[80] = "", *end = found;

	read_table(&(struct table){ .address = 1 });
	settle_sockets();
	sort(pf_uncore.boxes, pf_uncore.box_count, sizeof(struct pf_box), compare_boxes, NULL);
	for (int i = 0; i < pf_uncore.box_count; i++)
		end += sprintf(end, "%s%u%s", i ? " " : "", pf_uncore.boxes[i].info.id,
			       pf_uncore.boxes[i].info.access == PF_ACCESS_NONE ? "?" : "");
	KUNIT_EXPECT_STREQ(test, &found[0], wanted);
	KUNIT_EXPECT_EQ(test, pf_uncore.rejected_count, rejected);
	KUNIT_EXPECT_EQ(test, machine.writes, 0);
}

static void entries_give_the_registers(struct kunit *test)
{
	struct pf_box box;

	KUNIT_ASSERT_EQ(test, entry_decode(CHA_ENTRY(31), &box), PF_UNIT_BOX);
	KUNIT_EXPECT_EQ(test, box.info.type, PF_BOX_CHA);
	KUNIT_EXPECT_EQ(test, box.info.id, 31);
	KUNIT_EXPECT_EQ(test, box.control_msr, 0x21f2);
	KUNIT_EXPECT_EQ(test, box.count_msr, 0x21f8);

	KUNIT_ASSERT_EQ(test, entry_decode(IMC_ENTRY, &box), PF_UNIT_BOX);
	KUNIT_EXPECT_EQ(test, box.info.type, PF_BOX_IMC);
	KUNIT_EXPECT_EQ(test, box.info.bits, 48);
	KUNIT_EXPECT_EQ(test, box.address + box.control_offset + box.control_step, 0xc8aa2844);
	KUNIT_EXPECT_EQ(test, box.address + box.count_offset + box.count_step, 0xc8aa2810);
}

#define EXPECT_BROKEN(sound, field, value)                                        \
	do {                                                                      \
		struct entry entry = (sound);                                     \
		struct pf_box box;                                                \
                                                                                  \
		KUNIT_EXPECT_EQ(test, entry_decode(entry, &box), PF_UNIT_BOX);    \
		entry.field = (value);                                            \
		KUNIT_EXPECT_EQ(test, entry_decode(entry, &box), PF_UNIT_BROKEN); \
	} while (0)

static void wild_addresses_are_refused(struct kunit *test)
{
	const struct entry m2m = { PF_ACCESS_PCI, 4, 48, 0x30, 8, 0x87e60438, TYPE_M2M, 0 };

	EXPECT_BROKEN(CHA_ENTRY(0), address, 0x1a0); /* IA32_MISC_ENABLE */
	EXPECT_BROKEN(CHA_ENTRY(0), address, 0x2ff0); /* the global control */
	EXPECT_BROKEN(CHA_ENTRY(0), address, 0x3ffa);
	EXPECT_BROKEN(CHA_ENTRY(0), address, BIT_ULL(32) + CHA_MSR(0));
	EXPECT_BROKEN(IMC_ENTRY, address, 0xa0000);
	EXPECT_BROKEN(IMC_ENTRY, address, 0xfee00000); /* the interrupt controller */
	EXPECT_BROKEN(IMC_ENTRY, address, 0xc8aa2801);
	EXPECT_BROKEN(IMC_ENTRY, address, U64_MAX - 15);
	EXPECT_BROKEN(m2m, address, 0x87e60010); /* a BAR */
	EXPECT_BROKEN(m2m, address, 0x87e60ff0);
}

static void unsound_counters_are_refused(struct kunit *test)
{
	EXPECT_BROKEN(IMC_ENTRY, counters, 0);
	EXPECT_BROKEN(CHA_ENTRY(0), counters, PF_COUNTERS_MAX + 1);
	EXPECT_BROKEN(CHA_ENTRY(0), bits, 0);
	EXPECT_BROKEN(CHA_ENTRY(0), bits, 65);
	EXPECT_BROKEN(CHA_ENTRY(0), control_offset, 0);
	EXPECT_BROKEN(CHA_ENTRY(0), count_offset, 5);
	EXPECT_BROKEN(CHA_ENTRY(0), access, 3);
}

static void holes_and_other_types_are_passed_over(struct kunit *test)
{
	struct entry other = CHA_ENTRY(3);

	other.type = 0x7777;
	list(0, CHA_ENTRY(9));
	memset64(firmware[2], U64_MAX, STRIDE);
	list(4, other);
	list(5, CHA_ENTRY(0));
	list(ENTRIES_MAX - 1, CHA_ENTRY(4));
	expect_chas(test, "0 4 9", 0);
}

static void no_register_gets_two_names(struct kunit *test)
{
	struct entry alias = CHA_ENTRY(0), namesake = CHA_ENTRY(5);

	alias.id = 1;
	namesake.id = 0;
	list(0, CHA_ENTRY(0));
	list(1, alias);
	list(2, namesake);
	expect_chas(test, "0 1?", 2);
}

static void surplus_chas_are_dropped(struct kunit *test)
{
	for (int id = 0; id < 4; id++)
		list(id, CHA_ENTRY(3 - id));
	machine.cha_count = 2;
	expect_chas(test, "0 1", 0);
}

static void surplus_chas_are_dropped_where_no_cpu_is_online(struct kunit *test)
{
	for (int id = 0; id < 4; id++)
		list(id, CHA_ENTRY(id));
	machine.cha_count = 2;
	read_table(&(struct table){ .address = 1, .socket = 1 });
	expect_chas(test, "0 1 0 1", 0);
}

static int socket_of_device(int node, unsigned int index)
{
	device_node = node;
	return pf_device_socket(NULL, index, 2);
}

static void a_device_is_on_the_socket_of_the_nearest_cpu(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, socket_of_device(3, 0), 1);
	cpus[3].initialized = false;
	KUNIT_EXPECT_EQ(test, socket_of_device(3, 0), 1);
	cpus[2].initialized = false;
	KUNIT_EXPECT_EQ(test, socket_of_device(3, 0), -ENODEV);
}

static void devices_go_by_order_where_sockets_share_a_node(struct kunit *test)
{
	for (int cpu = 0; cpu < ARRAY_SIZE(cpus); cpu++)
		cpus[cpu].node = 0;
	KUNIT_EXPECT_EQ(test, socket_of_device(0, 0), 0);
	KUNIT_EXPECT_EQ(test, socket_of_device(0, 1), 1);
}

static void missing_chas_keep_their_place(struct kunit *test)
{
	list(0, CHA_ENTRY(0));
	list(1, CHA_ENTRY(2));
	machine.cha_count = 4;
	expect_chas(test, "0 1? 2 3?", 0);
}

static void a_missing_socket_keeps_its_place(struct kunit *test)
{
	list(0, CHA_ENTRY(0));
	list(1, CHA_ENTRY(1));
	machine.cha_count = 2;
	expect_chas(test, "0 1", 0);
	stand_in_for_socket(0);
	KUNIT_EXPECT_EQ(test, pf_uncore.box_count, 2U);
	stand_in_for_socket(1);
	KUNIT_ASSERT_EQ(test, pf_uncore.box_count, 4U);
	KUNIT_EXPECT_TRUE(test, pf_uncore.boxes[3].info.socket == 1);
	KUNIT_EXPECT_TRUE(test, pf_uncore.boxes[3].info.access == PF_ACCESS_NONE);
}

static void a_table_of_all_ones_is_empty(struct kunit *test)
{
	list(0, CHA_ENTRY(0));
	firmware[0][0] = U64_MAX;
	expect_chas(test, "", 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(entries_give_the_registers),
	KUNIT_CASE(wild_addresses_are_refused),
	KUNIT_CASE(unsound_counters_are_refused),
	KUNIT_CASE(holes_and_other_types_are_passed_over),
	KUNIT_CASE(no_register_gets_two_names),
	KUNIT_CASE(surplus_chas_are_dropped),
	KUNIT_CASE(surplus_chas_are_dropped_where_no_cpu_is_online),
	KUNIT_CASE(a_device_is_on_the_socket_of_the_nearest_cpu),
	KUNIT_CASE(devices_go_by_order_where_sockets_share_a_node),
	KUNIT_CASE(missing_chas_keep_their_place),
	KUNIT_CASE(a_missing_socket_keeps_its_place),
	KUNIT_CASE(a_table_of_all_ones_is_empty),
	{},
};

static struct kunit_suite discovery_suite = { .name = "discovery",
					      .init = empty_table,
					      .test_cases = cases };

kunit_test_suite(discovery_suite);
