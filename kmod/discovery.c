// SPDX-License-Identifier: GPL-2.0
#include <linux/acpi.h>
#include <linux/bitfield.h>
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "discovery.h"
#include "fixed.h"
#include "unit.h"

/* The vendor-specific PCI capability that points to a discovery table. */
#define CAPABILITY_ID		0x23
#define CAPABILITY_ENTRY	0x8
#define ENTRY_KIND		GENMASK(15, 0)
#define ENTRY_KIND_PMON		1
#define CAPABILITY_LOCATION	0xc
#define LOCATION_BAR		GENMASK(2, 0)
#define CAPABILITIES_MAX	(PCI_CFG_SPACE_EXP_SIZE / 16)

/* The table's first word. */
#define TABLE_STRIDE		GENMASK_ULL(15, 8)
#define TABLE_UNITS		GENMASK_ULL(25, 16)
#define TABLE_ACCESS		GENMASK_ULL(63, 62)	/* of the global control, the second word */

#define CHAS_MAX		256

/* The part of a PCI box's listed address that Linux keeps: three bits of domain, and all below. */
#define LISTED_PCI_ADDRESS	GENMASK_ULL(30, 0)

struct pf_uncore pf_uncore;

struct table {
	u64 address;
	unsigned int socket;
};

/* Tables are read from the BAR itself, since firmware may hide it from Linux's resources. */
static u64 read_bar(struct pci_dev *device, unsigned int bar)
{
	unsigned int offset = PCI_BASE_ADDRESS_0 + bar * sizeof(u32);
	u32 low, high = 0;

	if (bar >= PCI_STD_NUM_BARS || pci_read_config_dword(device, offset, &low) ||
	    low & PCI_BASE_ADDRESS_SPACE_IO)
		return 0;
	if (low & PCI_BASE_ADDRESS_MEM_TYPE_64 && pci_read_config_dword(device, offset + 4, &high))
		return 0;
	return (u64)high << 32 | (low & PCI_BASE_ADDRESS_MEM_MASK);
}

static u64 table_address(struct pci_dev *device, int capability)
{
	u32 entry, location;

	if (pci_read_config_dword(device, capability + CAPABILITY_ENTRY, &entry) ||
	    FIELD_GET(ENTRY_KIND, entry) != ENTRY_KIND_PMON ||
	    pci_read_config_dword(device, capability + CAPABILITY_LOCATION, &location))
		return 0;
	return read_bar(device, FIELD_GET(LOCATION_BAR, location));
}

/* Linux knows a CPU's socket only once it has run. */
static bool has_started(int cpu)
{
	return cpu_online(cpu) || cpu_data(cpu).initialized;
}

static unsigned int socket_count(void)
{
	unsigned int sockets = 1;
	int cpu;

	for_each_present_cpu(cpu)
		if (has_started(cpu))
			sockets = max_t(int, sockets, topology_physical_package_id(cpu) + 1);
	return sockets;
}

/* Without NUMA, or where sockets share a node, the devices' order is all there is to go by. */
static int socket_by_order(unsigned int index, unsigned int total)
{
	return total % socket_count() ? -ENODEV : index * socket_count() / total;
}

/* The nearest CPU tells, since no CPU of the device's own SNC cluster need have started. */
int pf_device_socket(struct pci_dev *device, unsigned int index, unsigned int total)
{
	int node = dev_to_node(&device->dev), least = REMOTE_DISTANCE, socket = -ENODEV, cpu;

	if (node == NUMA_NO_NODE)
		return socket_by_order(index, total);
	for_each_present_cpu(cpu) {
		int distance = has_started(cpu) ? node_distance(node, cpu_to_node(cpu)) : INT_MAX;

		if (distance < least) {
			least = distance;
			socket = topology_physical_package_id(cpu);
		} else if (distance == LOCAL_DISTANCE &&
			   topology_physical_package_id(cpu) != socket) {
			return socket_by_order(index, total);
		}
	}
	return socket;
}

static void read_cha_count(void *count)
{
	*(u64 *)count = pf_msr_read(pf_uncore.processor->cha_count_msr);
}

/*
 * 0 if the processor does not say, in which case the table is trusted. A machine's sockets are of
 * one model, so another answers for one that has no CPU online.
 */
static u64 cha_count(unsigned int socket)
{
	int cpu, asked = cpumask_first(cpu_online_mask);
	u64 count = 0;

	if (!pf_uncore.processor->cha_count_msr)
		return 0;
	for_each_online_cpu(cpu) {
		if (topology_physical_package_id(cpu) == socket) {
			asked = cpu;
			break;
		}
	}
	smp_call_function_single(asked, read_cha_count, &count, true);
	return count & pf_uncore.processor->cha_count_bits;
}

static s64 box_order(const struct pf_box *box)
{
	return (s64)box->info.socket << 32 | (s64)box->info.type << 16 | box->info.id;
}

static int compare_boxes(const void *a, const void *b)
{
	return (box_order(a) > box_order(b)) - (box_order(a) < box_order(b));
}

#define for_each_box(box) \
	for (box = pf_uncore.boxes; box < pf_uncore.boxes + pf_uncore.box_count; box++)

static struct pf_box *namesake(const struct pf_box *box)
{
	struct pf_box *known;

	for_each_box(known)
		if (box_order(known) == box_order(box))
			return known;
	return NULL;
}

/* Two names for one set of registers would count its traffic twice. */
static struct pf_box *overlapping(const struct pf_box *box)
{
	struct pf_box *known;

	for_each_box(known)
		if (pf_box_overlaps(known, box))
			return known;
	return NULL;
}

/* Lists a box that cannot be read, so that a sum over boxes is marked as incomplete. */
static bool add_unreachable(unsigned int socket, enum pf_box_type type, unsigned int id)
{
	struct pf_box box = {
		.info = { .socket = socket, .type = type, .id = id, .counters = PF_COUNTERS_MAX,
			  .bits = 64, .access = PF_ACCESS_NONE },
		.kind = &pf_uncore.processor->kinds[type],
		.legal_bits = pf_uncore.processor->kinds[type].legal_bits,
	};

	if (pf_uncore.box_count == PF_BOXES_MAX || namesake(&box))
		return false;
	pf_uncore.boxes[pf_uncore.box_count++] = box;
	return true;
}

static void remove_box(struct pf_box *box)
{
	pf_box_unmap(box);
	*box = pf_uncore.boxes[--pf_uncore.box_count];
}

static bool is_cxl(const struct pf_box *box)
{
	return box->info.type == PF_BOX_CXLCM || box->info.type == PF_BOX_CXLDP;
}

/* Firmware is known to list CXL boxes that do not exist, so a bad one is left out altogether. */
static void reject(const struct pf_box *box)
{
	pf_uncore.rejected_count++;
	if (!is_cxl(box))
		add_unreachable(box->info.socket, box->info.type, box->info.id);
}

/* For the same reason, CXL boxes lose any dispute over registers. */
static void displace_cxl_boxes(const struct pf_box *box)
{
	struct pf_box *known;

	while ((known = overlapping(box)) && is_cxl(known)) {
		reject(known);
		remove_box(known);
	}
}

static bool map_box(struct pf_box *box)
{
	if (pf_box_map(box))
		return false;
	if (!is_cxl(box) || !box->mmio || pf_box_read_control(box, 0) != PF_UNREADABLE)
		return true;
	pf_box_unmap(box);
	return false;
}

void pf_uncore_add(struct pf_box *box, bool sound)
{
	struct pf_box *known;

	if (sound && !is_cxl(box))
		displace_cxl_boxes(box);
	known = namesake(box);
	if (known && known->info.access == PF_ACCESS_NONE) {
		remove_box(known);
		known = NULL;
	}
	if (sound && !known && pf_uncore.box_count < PF_BOXES_MAX && !overlapping(box) &&
	    map_box(box)) {
		pf_uncore.boxes[pf_uncore.box_count++] = *box;
		return;
	}
	reject(box);
}

static bool covers_global_control(const struct pf_box *box)
{
	return box->control_msr && pf_uncore.global_control_msr - box->address < pf_box_size(box);
}

/*
 * The table gives a PCI box's physical address, within the MMCFG window of its domain. ACPI
 * says where the windows are. An address that lies in none is decoded as Linux's driver does.
 */
static u64 without_mmcfg_base(u64 listed)
{
	const struct acpi_mcfg_allocation *window;
	u64 address = listed & LISTED_PCI_ADDRESS;
	struct acpi_table_header *mcfg;

	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_MCFG, 0, &mcfg)))
		return address;
	window = (void *)mcfg + sizeof(struct acpi_table_mcfg);
	for (; (void *)(window + 1) <= (void *)mcfg + mcfg->length; window++) {
		u64 inside = listed - window->address, bus = inside >> __bf_shf(PF_PCI_BUS);

		if (IS_ALIGNED(window->address, SZ_1M) && bus >= window->start_bus_number &&
		    bus <= window->end_bus_number)
			address = FIELD_PREP(PF_PCI_DOMAIN, (u64)window->pci_segment) | inside;
	}
	acpi_put_table(mcfg);
	return address;
}

static void add_unit(const struct table *table, const u64 *words)
{
	struct pf_box box;
	enum pf_unit_verdict verdict = pf_unit_decode(pf_uncore.processor, words, &box);

	if (verdict == PF_UNIT_IGNORED)
		return;
	box.info.socket = table->socket;
	if (box.info.access == PF_ACCESS_PCI)
		box.address = without_mmcfg_base(box.address);
	pf_uncore_add(&box, verdict == PF_UNIT_BOX && !covers_global_control(&box));
}

/* Sets *last to the CHA with the highest id. */
static unsigned int count_chas(unsigned int socket, struct pf_box **last)
{
	unsigned int count = 0;
	struct pf_box *box;

	for_each_box(box)
		if (box->info.socket == socket && box->info.type == PF_BOX_CHA &&
		    (!count++ || box->info.id > (*last)->info.id))
			*last = box;
	return count;
}

/* Some tables list more CHAs than exist. One that lists fewer would make every sum too small. */
static void settle_chas(unsigned int socket)
{
	u64 wanted = cha_count(socket);
	unsigned int count, id;
	struct pf_box *last;

	if (!wanted || wanted > CHAS_MAX || !count_chas(socket, &last))
		return;
	while ((count = count_chas(socket, &last)) > wanted)
		remove_box(last);
	for (id = 0; id < wanted && count < wanted; id++)
		count += add_unreachable(socket, PF_BOX_CHA, id);
}

/*
 * A socket with no CHA in any table gets unreadable copies of another socket's boxes. Otherwise
 * sums over the machine would be too small, and yet look complete.
 */
static void stand_in_for_socket(unsigned int socket)
{
	struct pf_box *box, *model = NULL;

	if (count_chas(socket, &box))
		return;
	for_each_box(box)
		if (box->info.type == PF_BOX_CHA && box->info.access != PF_ACCESS_NONE)
			model = box;
	for_each_box(box)
		if (model && box->info.socket == model->info.socket)
			add_unreachable(socket, box->info.type, box->info.id);
}

static void settle_sockets(void)
{
	unsigned int socket;
	int cpu;

	for (socket = 0; socket < socket_count(); socket++)
		settle_chas(socket);
	for_each_online_cpu(cpu)
		stand_in_for_socket(topology_physical_package_id(cpu));
}

static void __iomem *map_table(const struct table *table, size_t size)
{
	if (table->address >> boot_cpu_data.x86_phys_bits ||
	    region_intersects(table->address, size, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) !=
	    REGION_DISJOINT)
		return NULL;
	return ioremap(table->address, size);
}

static void keep_row(const struct table *table, unsigned int number, const u64 *words)
{
	struct pf_table_row row = { .socket = table->socket, .number = number };

	memcpy(row.words, words, sizeof(row.words));
	if (pf_uncore.row_count < PF_BOXES_MAX && memchr_inv(words, 0, sizeof(row.words)))
		pf_uncore.rows[pf_uncore.row_count++] = row;
}

/* The module writes this register only to clear its freeze bit. */
static void take_global_control(u64 header, u64 address)
{
	const struct pf_processor *processor = pf_uncore.processor;

	if (!pf_uncore.global_control_msr && FIELD_GET(TABLE_ACCESS, header) == PF_ACCESS_MSR &&
	    address >= processor->first_box_msr && address <= processor->last_box_msr)
		pf_uncore.global_control_msr = address;
}

static void read_table(const struct table *table)
{
	unsigned int stride, units, unit, i;
	u64 words[PF_UNIT_WORDS], header;
	u64 __iomem *mapped;

	mapped = map_table(table, sizeof(header));
	if (!mapped)
		return;
	header = readq(mapped);
	iounmap(mapped);

	stride = FIELD_GET(TABLE_STRIDE, header);
	units = FIELD_GET(TABLE_UNITS, header);
	if (header == U64_MAX || stride < PF_UNIT_WORDS)
		return;

	mapped = map_table(table, (units + 1) * stride * sizeof(u64));
	if (!mapped)
		return;
	take_global_control(header, readq(mapped + 1));
	for (unit = 0; unit <= units; unit++) {
		for (i = 0; i < PF_UNIT_WORDS; i++)
			words[i] = readq(mapped + unit * stride + i);
		keep_row(table, unit, words);
		if (unit)
			add_unit(table, words);
	}
	iounmap(mapped);
}

/* Reads a device's tables, or only counts them while the total is 0. */
static void scan_device(struct pci_dev *device, unsigned int *tables, unsigned int total)
{
	int capability = 0, socket, i;
	struct table table;

	for (i = 0; i < CAPABILITIES_MAX; i++) {
		capability = pci_find_next_ext_capability(device, capability, CAPABILITY_ID);
		if (!capability)
			return;
		table.address = table_address(device, capability);
		if (!table.address)
			continue;
		socket = total ? pf_device_socket(device, *tables, total) : -ENODEV;
		++*tables;
		if (socket < 0)
			continue;
		table.socket = socket;
		read_table(&table);
	}
}

/* From Granite Rapids on, a socket has a table for each of its dies. */
static unsigned int scan_devices(unsigned int total)
{
	struct pci_dev *device = NULL;
	unsigned int tables = 0;

	while ((device = pci_get_device(PCI_VENDOR_ID_INTEL, PCI_ANY_ID, device)))
		scan_device(device, &tables, total);
	return tables;
}

static void find_boxes(void)
{
	unsigned int i;

	pf_uncore.global_control_msr = pf_uncore.processor->global_control_msr;
	cpus_read_lock();
	if (pf_uncore.processor->fixed)
		pf_fixed_find(pf_uncore.processor);
	else
		scan_devices(scan_devices(0));
	settle_sockets();
	cpus_read_unlock();

	sort(pf_uncore.boxes, pf_uncore.box_count, sizeof(struct pf_box), compare_boxes, NULL);
	for (i = 0; i < pf_uncore.box_count; i++)
		pf_uncore.boxes[i].info.index = i;
}

static bool any_box_in_reach(void)
{
	const struct pf_box *box;

	for_each_box(box)
		if (box->info.access != PF_ACCESS_NONE)
			return true;
	return false;
}

/* Cascade Lake AP has two uncores in a socket. One CPU reaches only half of its CHAs. */
static bool has_two_dies_a_socket(void)
{
	unsigned int cpu = cpumask_first(cpu_online_mask);

	return pf_uncore.processor->fixed &&
	       !cpumask_equal(topology_die_cpumask(cpu), topology_core_cpumask(cpu));
}

int pf_uncore_init(void)
{
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR)) {
		pf_uncore.problem = PF_PROBLEM_HYPERVISOR;
		return 0;
	}
	if (boot_cpu_data.x86_vendor == X86_VENDOR_INTEL)
		pf_uncore.processor = pf_processor_find(boot_cpu_data.x86, boot_cpu_data.x86_model);
	if (!pf_uncore.processor || has_two_dies_a_socket()) {
		pf_uncore.problem = PF_PROBLEM_UNKNOWN_CPU;
		return 0;
	}

	pf_uncore.boxes = kvcalloc(PF_BOXES_MAX, sizeof(struct pf_box), GFP_KERNEL);
	pf_uncore.rows = kvcalloc(PF_BOXES_MAX, sizeof(struct pf_table_row), GFP_KERNEL);
	if (!pf_uncore.boxes || !pf_uncore.rows) {
		pf_uncore_uninit();
		return -ENOMEM;
	}
	find_boxes();
	if (!any_box_in_reach()) {
		pf_uncore.box_count = 0;
		pf_uncore.problem = PF_PROBLEM_NO_BOXES;
	}
	return 0;
}

void pf_uncore_uninit(void)
{
	unsigned int i;

	for (i = 0; i < pf_uncore.box_count; i++)
		pf_box_unmap(&pf_uncore.boxes[i]);
	kvfree(pf_uncore.boxes);
	kvfree(pf_uncore.rows);
}

const char *pf_problem_text(enum pf_problem problem)
{
	static const char *const texts[] = {
		[PF_PROBLEM_NONE] = "none",
		[PF_PROBLEM_HYPERVISOR] = "this is a virtual machine, whose uncore is the host's",
		[PF_PROBLEM_UNKNOWN_CPU] = "this processor is not one that the module knows",
		[PF_PROBLEM_NO_BOXES] = "the firmware shows no usable box",
	};

	return texts[problem];
}
