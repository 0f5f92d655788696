// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <pthread.h>

#include "dialect.h"
#include "discovery.h"
#include "mesh.h"
#include "switches.h"
#include "uncore.h"

/* The bits of a box's own control. The two styles mirror each other. */
struct style {
	unsigned int freeze, reset_controls, reset_counts;
};

static const struct style old_style = { 1 << 8, 1 << 0, 1 << 1 };
static const struct style new_style = { 1 << 0, 1 << 8, 1 << 9 };

/* The global control before Sapphire Rapids. Both bits act when written, and read 0. */
#define OLD_FREEZE_ALL (1ULL << 63)
#define OLD_THAW_ALL (1ULL << 61)

enum {
	GNR_BESIDE_CHA_COUNT = 0x5000, /* made up: the count is only bits 8:0 of its MSR */
	MAX_LOGGED = 4096
};

static __thread uint64_t stretch; /* accesses since this vCPU last enabled interrupts */

static pthread_mutex_t uncore_lock = PTHREAD_MUTEX_INITIALIZER; /* covers sockets and all below */
static uint64_t reads, writes, wraps, started_ns, longest_stretch;
static int controls_in_use, logged;
static struct {
	const struct box_kind *kind;
	uint64_t word, filter;
} control_log[MAX_LOGGED];

static const struct style *style(void)
{
	return machine.generation < SPR ? &old_style : &new_style;
}

static struct box *find_box(int socket, enum space space, uint32_t address)
{
	for (int i = 0; i < sockets[socket].count; i++) {
		struct box *box = &sockets[socket].boxes[i];

		if (box->kind->space == space && address - box->address < box->kind->size)
			return box;
	}
	return NULL;
}

/* Which counter's register is at this offset, of a row that starts at first; or -1. */
static int row_index(const struct box *box, uint32_t offset, unsigned int first, unsigned int step)
{
	return offset - first < box->kind->counters * step ? (int)((offset - first) / step) : -1;
}

static int control_at(const struct box *box, uint32_t offset)
{
	if (box->kind->type == IMC && offset == box->kind->clock_control)
		return IMC_CLOCK;
	return row_index(box, offset, box->kind->control, box->kind->control_step);
}

static int count_at(const struct box *box, uint32_t offset)
{
	if (box->kind->type == IMC && (offset & ~4U) == box->kind->clock_count)
		return IMC_CLOCK;
	return row_index(box, offset, box->kind->count, box->kind->count_step);
}

/* Only Skylake has a second filter register. */
static bool is_filter(const struct box *box, uint32_t offset)
{
	return box->kind->filter && offset - box->kind->filter <= (machine.generation == SKX);
}

static void follow(struct box *box, int index, bool counting)
{
	uint64_t before = box->counters[index].value;

	counter_follow(&box->counters[index], dialect_box_event(box, index),
		       counting && !box->frozen && !sockets[box->socket].frozen &&
			       box->fault != BOX_STILL);
	wraps += box->counters[index].value < before;
}

static void follow_box(struct box *box, bool counting)
{
	for (int i = 0; i < MAX_COUNTERS; i++)
		follow(box, i, counting);
}

static void log_control(const struct box *box, uint64_t word)
{
	uint64_t filter = dialect_filter(box, word);

	for (int i = 0; i < logged; i++)
		if (control_log[i].kind == box->kind && control_log[i].word == word &&
		    control_log[i].filter == filter)
			return;
	if (logged < MAX_LOGGED) {
		control_log[logged].kind = box->kind;
		control_log[logged].filter = filter;
		control_log[logged++].word = word;
	}
}

/* Linux stops an old counter by clearing only its enable bit. */
static bool in_use(uint64_t word)
{
	return machine.generation < SPR ? word & OLD_ENABLE : word;
}

static void set_control(struct box *box, int index, uint64_t word)
{
	if (in_use(word) && !controls_in_use)
		started_ns = guest_ns();
	controls_in_use += in_use(word) - in_use(box->counters[index].control);
	follow(box, index, true);
	box->counters[index].control = word;
	follow(box, index, false);
	if (in_use((uint32_t)word))
		log_control(box, word);
}

static void set_filter(struct box *box, uint32_t offset, uint32_t value)
{
	unsigned int shift = 32 * (offset - box->kind->filter);

	follow_box(box, true);
	box->filter = (box->filter & ~((uint64_t)UINT32_MAX << shift)) | (uint64_t)value << shift;
	follow_box(box, false);
}

static void set_box_control(struct box *box, uint64_t value)
{
	follow_box(box, true);
	box->frozen = value & style()->freeze;
	for (int i = 0; i < MAX_COUNTERS; i++) {
		if (value & style()->reset_controls)
			set_control(box, i, 0);
		if (value & style()->reset_counts)
			box->counters[i].value = 0;
	}
}

/* A 64-bit register after a write that may have reached only one of its halves. */
static uint64_t merged(const struct box *box, uint32_t offset, uint64_t old, uint64_t value)
{
	if (box->kind->space != SPACE_MSR && offset & 4)
		return value << 32 | (uint32_t)old;
	return box->kind->space == SPACE_PCI ? old >> 32 << 32 | value : value;
}

static void box_write(struct box *box, uint32_t offset, uint64_t value)
{
	int control = control_at(box, offset), count = count_at(box, offset);

	if (box->fault == BOX_ALL_ONES || box->fault == BOX_DEAF)
		return;
	if (offset == box->kind->box_control) {
		set_box_control(box, value);
	} else if (control >= 0 && box->kind->control_step == 4) {
		set_control(box, control, (uint32_t)value);
	} else if (control >= 0) {
		set_control(box, control,
			    merged(box, offset, box->counters[control].control, value));
	} else if (count >= 0) {
		follow(box, count, true);
		box->counters[count].value =
			merged(box, offset, box->counters[count].value, value) & COUNTER_MASK;
	} else if (is_filter(box, offset)) {
		set_filter(box, offset, value);
	}
}

static uint64_t box_register(struct box *box, uint32_t offset)
{
	int control = control_at(box, offset), count = count_at(box, offset);

	if (control >= 0)
		return box->counters[control].control;
	if (count >= 0) {
		follow(box, count, true);
		return box->counters[count].value;
	}
	if (is_filter(box, offset))
		return (uint32_t)(box->filter >> 32 * (offset - box->kind->filter));
	return offset == box->kind->box_control && box->frozen ? style()->freeze : 0;
}

static bool read_fails(struct box *box)
{
	if (box->fault == BOX_FLAKY)
		return ++box->reads % box->flaky_period == 0;
	return switches.flaky_port && box->kind->type == M2PCIE && box_serves(box, 0) &&
	       !spread(++box->reads, switches.flaky_port);
}

static uint64_t box_read(struct box *box, uint32_t offset)
{
	uint64_t value = box_register(box, offset);

	if (read_fails(box))
		return UINT64_MAX;
	if (box->fault == BOX_ALL_ONES || box->fault == BOX_DEAF)
		return box->fault == BOX_DEAF ? 0 : UINT64_MAX;
	if (box->kind->space == SPACE_PCI && box->kind->control_step == 4 &&
	    offset >= box->kind->control)
		return value;
	if (box->kind->space == SPACE_PCI)
		return (uint32_t)(value >> 8 * (offset & 4));
	/* MMIO is fetched 8 bytes at a time, which is two of an iMC's controls. */
	if (box->kind->control_step == 4 && offset >= box->kind->control)
		value |= box_register(box, offset + 4) << 32;
	return value;
}

static bool is_global_freeze(enum space space, uint32_t address)
{
	return space == SPACE_MSR && address == discovery_freeze_msr();
}

static bool is_cha_count(enum space space, uint32_t address)
{
	return space == SPACE_MSR && address && address == discovery_cha_count_msr();
}

static void count_access(int socket, uint64_t *total)
{
	mesh_wake(socket);
	++*total;
	if (++stretch > longest_stretch)
		longest_stretch = stretch;
}

void uncore_end_stretch(void)
{
	stretch = 0;
}

static void freeze_socket(struct socket *socket, bool frozen)
{
	for (int i = 0; i < socket->count; i++)
		follow_box(&socket->boxes[i], true);
	socket->frozen = frozen;
}

bool uncore_read(int socket, enum space space, uint32_t address, uint64_t *value)
{
	struct box *box = find_box(socket, space, address);

	if (!box && !is_global_freeze(space, address) && !is_cha_count(space, address))
		return false;
	pthread_mutex_lock(&uncore_lock);
	count_access(socket, &reads);
	if (box)
		*value = box_read(box, address - box->address);
	else if (is_cha_count(space, address))
		*value = machine.chas | (machine.generation == GNR ? GNR_BESIDE_CHA_COUNT : 0);
	else
		*value = machine.generation >= SPR && sockets[socket].frozen;
	pthread_mutex_unlock(&uncore_lock);
	return true;
}

bool uncore_write(int socket, enum space space, uint32_t address, uint64_t value)
{
	struct box *box = find_box(socket, space, address);

	if (!box && !is_global_freeze(space, address))
		return false;
	pthread_mutex_lock(&uncore_lock);
	count_access(socket, &writes);
	if (box)
		box_write(box, address - box->address, value);
	else if (machine.generation >= SPR)
		freeze_socket(&sockets[socket], value & 1);
	else if (value & (OLD_FREEZE_ALL | OLD_THAW_ALL))
		freeze_socket(&sockets[socket], value & OLD_FREEZE_ALL);
	pthread_mutex_unlock(&uncore_lock);
	return true;
}

void uncore_set_fault(struct box *box, enum box_fault fault)
{
	pthread_mutex_lock(&uncore_lock);
	follow_box(box, true);
	box->fault = fault;
	pthread_mutex_unlock(&uncore_lock);
}

void uncore_set_counts(uint64_t value)
{
	pthread_mutex_lock(&uncore_lock);
	for (struct socket *socket = sockets; socket < sockets + SOCKETS; socket++)
		for (struct box *box = socket->boxes; box < socket->boxes + socket->count; box++) {
			follow_box(box, true);
			for (int i = 0; i < MAX_COUNTERS; i++)
				box->counters[i].value = value & COUNTER_MASK;
		}
	pthread_mutex_unlock(&uncore_lock);
}

void uncore_set_frozen(int socket, bool frozen)
{
	pthread_mutex_lock(&uncore_lock);
	freeze_socket(&sockets[socket], frozen);
	for (int i = 0; i < sockets[socket].count; i++)
		sockets[socket].boxes[i].frozen = frozen;
	pthread_mutex_unlock(&uncore_lock);
}

void uncore_print_status(FILE *out)
{
	pthread_mutex_lock(&uncore_lock);
	fprintf(out, "\"reads\":%" PRIu64 ",\"writes\":%" PRIu64 ",\"in_use\":%d,\"started\":%.6f",
		reads, writes, controls_in_use, (double)started_ns / 1e9);
	fprintf(out, ",\"wraps\":%" PRIu64 ",\"frozen_sockets\":%d,\"longest_stretch\":%" PRIu64,
		wraps, sockets[0].frozen + sockets[1].frozen, longest_stretch);
	longest_stretch = 0;
	pthread_mutex_unlock(&uncore_lock);
}

void uncore_print_controls(FILE *out)
{
	pthread_mutex_lock(&uncore_lock);
	for (int i = 0; i < logged; i++) {
		fprintf(out, "{\"unit\":\"%s\",\"config\":\"%#" PRIx64, control_log[i].kind->name,
			control_log[i].word);
		if (control_log[i].filter)
			fprintf(out, "\",\"config1\":\"%#" PRIx64, control_log[i].filter);
		fputs("\"}\n", out);
	}
	logged = 0;
	pthread_mutex_unlock(&uncore_lock);
}
