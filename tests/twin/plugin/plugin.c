// SPDX-License-Identifier: GPL-2.0-only
/*
 * Connects the model to QEMU. No other file knows QEMU's interfaces.
 *
 * The model's rules, besides those in docs/twin.md:
 * - A socket of spr has 32 CHAs, 8 iMC channels, 4 M2M, 6 M2PCIe and a few CXL boxes with sparse
 *   ids. A line in the socket's own DRAM belongs to a CHA of its cluster; any other line to any CHA
 *   of the socket. A CHA sees 10 ns less than the core does.
 * - The kernel's accesses and instruction fetches pass through no cache, but a page that it
 *   allocates leaves the LLCs. Each CPU has its own L1D and L2, even with SMT. CLFLUSH and
 *   CLFLUSHOPT take a line out of every cache.
 * - Core cycles, at 2 GHz, are half the instructions plus the modelled stalls. They do not follow
 *   the host's clock. A core that gets ahead of the guest's clock is held back.
 * - The CHA and M2PCIe clocks run at 2.2 GHz, the iMC's at 2.4 GHz and the CXL boxes' at 1 GHz.
 *   With varying_clock, the first two slow to 1.2 GHz while the cores only compute, and stop while
 *   the socket idles, but for 0.1 ms after an access to its registers.
 * - A store that misses, next to a line that the core has just written whole, reads nothing: it is
 *   an ItoM from REP STOS or REP MOVS, and else a SpecItoM.
 * - A division stalls its core for 12 cycles. A PCIe device's requests show only at the CHAs.
 * - An event on a counter that cannot count it counts nothing.
 * - An event outside the model counts at a rate that is a hash of its control word. Two tools read
 *   the same rate only if they wrote the same bits.
 * - A line that another core has modified comes from that core, as a local or remote HITM: 25 ns
 *   later than from that socket's LLC. The host seldom runs two cores at once, so a core that it
 *   stopped just after a store is taken to go on winning the line back.
 * - A core counter that overflows interrupts within 8,192 instructions, except with --icount.
 * - PEBS records are adaptive, with Sapphire Rapids' data sources. Every store counts towards a
 *   sample, but only a random part of the slow loads.
 */
#include <time.h>

#include "qemu/pmu-hooks.h"
#include "qemu/qemu-plugin.h"

#include "arguments.h"
#include "caches.h"
#include "core.h"
#include "counter.h"
#include "discovery.h"
#include "divider.h"
#include "faults.h"
#include "ledger.h"
#include "memory.h"
#include "pace.h"
#include "uncore.h"
#include "witness.h"

#define UNUSED __attribute__((unused))

enum {
	SLICE_BITS = 13,
	USER_ADDRESS_BITS = 47,
	DETAIL_BITS = 16,
	PROMPT_TSC_TICKS = 20000 /* between two reads, unless the thread lost its CPU */
};

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

uint64_t guest_ns(void)
{
	return qemu_plugin_pmu_clock_ns();
}

/* The guest's TSC is the host's, counted from when the guest's clock started. */
uint64_t guest_tsc(void)
{
	static uint64_t origin; /* set by the firmware's first CPUID, while one CPU runs */

	while (!origin) {
		uint64_t tsc = __builtin_ia32_rdtsc(), ns = guest_ns();

		if (__builtin_ia32_rdtsc() - tsc < PROMPT_TSC_TICKS)
			origin = tsc - ticks(ns, machine.tsc_mhz);
	}
	return __builtin_ia32_rdtsc() - origin;
}

void guest_interrupt(void)
{
	qemu_plugin_pmu_interrupt();
}

bool guest_memory(uint64_t virtual_address, void *data, size_t size, bool write)
{
	return qemu_plugin_pmu_memory(virtual_address, data, size, write);
}

uint64_t guest_register(unsigned int index)
{
	return qemu_plugin_pmu_register_value(index);
}

static void on_cpuid(uint32_t leaf, uint32_t regs[4])
{
	guest_tsc();
	core_cpuid(leaf, regs);
}

static bool on_rdmsr(int cpu, uint32_t msr, uint64_t *value)
{
	return core_read(cpu, msr, value) || witness_read(msr, value) ||
	       faults_rdmsr(cpu, msr, value) || uncore_read(cpu_socket(cpu), SPACE_MSR, msr, value);
}

static bool on_wrmsr(int cpu, uint32_t msr, uint64_t value)
{
	return core_write(cpu, msr, value) || witness_write(cpu, msr, value) ||
	       uncore_write(cpu_socket(cpu), SPACE_MSR, msr, value) || faults_wrmsr(cpu, msr);
}

/* A PCI function's tag is its socket. */
static bool on_config_read(const struct pmu_function *fn, uint32_t offset, uint32_t *dword)
{
	uint64_t value;

	if (discovery_config_read((int)fn->tag, fn->devfn, fn->bar, offset, dword))
		return true;
	if (!uncore_read((int)fn->tag, SPACE_PCI, fn->devfn << 12 | offset, &value))
		return false;
	*dword = value;
	return true;
}

static bool on_config_write(const struct pmu_function *fn, uint32_t offset, uint32_t dword)
{
	return uncore_write((int)fn->tag, SPACE_PCI, fn->devfn << 12 | offset, dword);
}

static uint64_t on_bar_read(const struct pmu_function *fn, uint64_t offset)
{
	uint64_t value;

	if (offset < TABLE_SIZE && machine.generation >= SPR)
		return fn->devfn ? discovery_read_second((int)fn->tag, fn->bar, offset) :
				   faults_table_read((int)fn->tag, fn->bus, fn->bar, offset);
	if (uncore_read((int)fn->tag, SPACE_MMIO, offset, &value))
		return value;
	/* The channel that an Ice Lake controller does not use reads 0. */
	return machine.generation == ICX ? 0 : UINT64_MAX;
}

static void on_bar_write(const struct pmu_function *fn, uint64_t offset, uint64_t value)
{
	uncore_write((int)fn->tag, SPACE_MMIO, offset, value);
}

/* A callback's one word of data: an instruction's address, and a small number about it. */
static void *pack(uint64_t ip, uint64_t detail)
{
	return (void *)(ip << DETAIL_BITS | detail); /* NOLINT(performance-no-int-to-ptr) */
}

static uint64_t ip_of(const void *data)
{
	return (uint64_t)((intptr_t)data >> DETAIL_BITS);
}

static uint64_t detail_of(const void *data)
{
	return (uintptr_t)data % (1 << DETAIL_BITS);
}

static bool find_line(qemu_plugin_meminfo_t info, uint64_t address, uint64_t *line)
{
	struct qemu_plugin_hwaddr *found = qemu_plugin_get_hwaddr(info, address);
	uint64_t node_size = (uint64_t)machine.node_mb << 20, doubled, node;

	if (!found || qemu_plugin_hwaddr_is_io(found))
		return false;

	/* QEMU 7.2 adds a node's start to this address twice. */
	doubled = qemu_plugin_hwaddr_phys_addr(found);
	node = doubled / node_size / 2;
	*line = (doubled - node * node_size) / 64;
	return node < dram_nodes() + machine.nr_devices;
}

static void access_memory(int cpu, enum access access, qemu_plugin_meminfo_t info, uint64_t address,
			  const void *data)
{
	struct service service;
	uint64_t line;

	if (address >> USER_ADDRESS_BITS)
		return;
	if (!caches_try_l1(cpu, access, address / 64, &service)) {
		if (!find_line(info, address, &line))
			return;
		service = caches_miss_l1(cpu, access, address / 64, line);
		pace_miss(cpu);
	}
	if (access == ACCESS_STORE || access == ACCESS_STRING_STORE)
		caches_stored(cpu, address, 1U << qemu_plugin_mem_size_shift(info));
	if (core_counts_accesses(cpu))
		core_access(cpu, &(struct retired){ ip_of(data), address, access != ACCESS_LOAD,
						    detail_of(data), service });
}

static void on_access(unsigned int cpu, qemu_plugin_meminfo_t info, uint64_t address, void *data)
{
	access_memory((int)cpu, qemu_plugin_mem_is_store(info) ? ACCESS_STORE : ACCESS_LOAD, info,
		      address, data);
}

static void on_string(unsigned int cpu, qemu_plugin_meminfo_t info, uint64_t address, void *data)
{
	access_memory((int)cpu, qemu_plugin_mem_is_store(info) ? ACCESS_STRING_STORE : ACCESS_LOAD,
		      info, address, data);
}

/* The patched QEMU makes a flush load one byte, which gives its address. */
static void on_flush(unsigned int cpu, qemu_plugin_meminfo_t info, uint64_t address,
		     void *data UNUSED)
{
	uint64_t line;

	if (find_line(info, address, &line))
		caches_flush((int)cpu, line);
}

static void on_stream(unsigned int cpu, qemu_plugin_meminfo_t info, uint64_t address, void *data)
{
	access_memory((int)cpu, ACCESS_STREAM, info, address, data);
}

/* Adds a block's instructions. True if they end a slice. */
static bool retire(uint64_t *total, const void *block)
{
	uint64_t before = *total;

	*total += detail_of(block);
	return (before ^ *total) >> SLICE_BITS && machine.traffic;
}

static void on_kernel_block(unsigned int cpu, void *block)
{
	if (retire(&traffic[cpu].tally.kernel_instructions, block))
		core_poll((int)cpu, ip_of(block));
}

static void on_user_block(unsigned int cpu, void *block)
{
	if (retire(&traffic[cpu].tally.instructions, block)) {
		pace_slice((int)cpu);
		ledger_keep_up((int)cpu);
		core_poll((int)cpu, ip_of(block));
	}
}

static void on_division(unsigned int cpu, void *data UNUSED)
{
	divider_run((int)cpu);
}

static void on_interrupts_enabled(unsigned int cpu UNUSED, void *data UNUSED)
{
	uncore_end_stretch();
}

/* STI, or IRETQ. QEMU ends a block with either. */
static bool enables_interrupts(const struct qemu_plugin_insn *insn)
{
	const uint8_t *code = qemu_plugin_insn_data(insn);
	size_t size = qemu_plugin_insn_size(insn);

	return (size == 1 && code[0] == 0xfb) || (size == 2 && code[0] == 0x48 && code[1] == 0xcf);
}

/* The MOVNT family, in its legacy and VEX encodings. */
static bool is_streaming_store(const uint8_t *code, size_t size)
{
	size_t at = 0;

	while (at < size && (code[at] == 0x66 || code[at] >> 4 == 4))
		at++;
	if (at + 2 >= size)
		return false;
	if (code[at] == 0x0f)
		at += 1;
	else if (code[at] == 0xc5)
		at += 2;
	else if (code[at] == 0xc4 && (code[at + 1] & 0x1f) == 1)
		at += 3;
	else
		return false;
	return at < size && (code[at] == 0x2b || code[at] == 0xc3 || code[at] == 0xe7);
}

static qemu_plugin_vcpu_mem_cb_t access_callback(const uint8_t *code, size_t size)
{
	const uint8_t *at = code, *end = code + size;
	bool repeats = false;

	if (is_streaming_store(code, size))
		return on_stream;
	for (; at < end && (*at == 0x66 || *at == 0xf3 || *at >> 4 == 4); at++)
		repeats |= *at == 0xf3;
	if (repeats && at < end && (*at >> 1 == 0xa4 >> 1 || *at >> 1 == 0xaa >> 1))
		return on_string; /* REP MOVS and REP STOS */
	if (end - at >= 3 && at[0] == 0x0f && at[1] == 0xae && (at[2] >> 3 & 7) == 7)
		return on_flush; /* CLFLUSH and CLFLUSHOPT */
	return on_access;
}

static void on_translate(qemu_plugin_id_t id UNUSED, struct qemu_plugin_tb *block)
{
	static bool kernel_runs;
	size_t count = qemu_plugin_tb_n_insns(block);
	bool user = !(qemu_plugin_tb_vaddr(block) >> USER_ADDRESS_BITS);

	/* Firmware and the kernel's decompressor run low too, but long before any program. */
	if (user && !__atomic_load_n(&kernel_runs, __ATOMIC_RELAXED))
		return;
	__atomic_store_n(&kernel_runs, true, __ATOMIC_RELAXED);
	qemu_plugin_register_vcpu_tb_exec_cb(block, user ? on_user_block : on_kernel_block,
					     QEMU_PLUGIN_CB_NO_REGS,
					     pack(qemu_plugin_tb_vaddr(block), count));
	if (!user && count && enables_interrupts(qemu_plugin_tb_get_insn(block, count - 1)))
		qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(block, count - 1),
						       on_interrupts_enabled,
						       QEMU_PLUGIN_CB_NO_REGS, NULL);
	for (size_t i = 0; user && machine.traffic && i < count; i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(block, i);
		const uint8_t *code = qemu_plugin_insn_data(insn);
		size_t size = qemu_plugin_insn_size(insn);
		bool locked = size && *code == 0xf0;

		if (divider_takes(code, size))
			qemu_plugin_register_vcpu_insn_exec_cb(insn, on_division,
							       QEMU_PLUGIN_CB_NO_REGS, NULL);
		qemu_plugin_register_vcpu_mem_cb(insn, access_callback(code, size),
						 QEMU_PLUGIN_CB_NO_REGS, QEMU_PLUGIN_MEM_RW,
						 pack(qemu_plugin_insn_vaddr(insn), locked));
	}
}

/* Reads the host's clock and TSC at one moment, trying again if the thread lost its CPU. */
static void stamp(double *us, uint64_t *tsc)
{
	struct timespec now;

	do {
		*tsc = __builtin_ia32_rdtsc();
		clock_gettime(CLOCK_MONOTONIC, &now);
	} while (__builtin_ia32_rdtsc() - *tsc > PROMPT_TSC_TICKS);
	*us = (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* The guest's TSC is the host's. */
static unsigned int host_tsc_mhz(void)
{
	uint64_t first, last;
	double start, end;

	stamp(&start, &first);
	nanosleep(&(struct timespec){ .tv_nsec = 50000000 }, NULL);
	stamp(&end, &last);
	return (unsigned int)((double)(last - first) / (end - start) + 0.5);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info UNUSED,
					   int argc, char **argv)
{
	static const struct pmu_hooks hooks = {
		.rdmsr = on_rdmsr,
		.wrmsr = on_wrmsr,
		.msr_faults = faults_msr_traps,
		.rdpmc = core_rdpmc,
		.cpuid = on_cpuid,
		.config_read = on_config_read,
		.config_write = on_config_write,
		.bar_read = on_bar_read,
		.bar_write = on_bar_write,
	};

	if (!arguments_read(argc, argv))
		return 1;
	machine.tsc_mhz = machine.tsc_mhz ?: host_tsc_mhz();
	discovery_init();
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
	qemu_plugin_pmu_register(&hooks);
	return 0;
}
