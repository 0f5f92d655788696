// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <pthread.h>

#include "discovery.h"
#include "uncore.h"

enum {
	BOX_FREEZE = 1 << 0,
	BOX_RESET_CONTROLS = 1 << 8,
	BOX_RESET_COUNTS = 1 << 9
};
enum {
	CHA_FILTER = 0xe,
	IMC_CLOCK_COUNT = 0x38,
	IMC_CLOCK_CONTROL = 0x54
};
enum {
	MSR_CHA_COUNT = 0x2ffe,
	MAX_LOGGED = 4096
};

static pthread_mutex_t uncore_lock = PTHREAD_MUTEX_INITIALIZER; /* covers sockets and all below */
static uint64_t reads, writes, wraps, started_ns;
static int controls_in_use, logged;
static struct {
	const struct box_kind *kind;
	uint64_t word;
} control_log[MAX_LOGGED];

static struct box *find_box(int socket, enum space space, uint32_t address)
{
	uint32_t span = space == SPACE_MSR ? 0x10 : 0x90;

	for (int i = 0; i < sockets[socket].count; i++) {
		struct box *box = &sockets[socket].boxes[i];

		if (box->kind->space == space && address - box->address < span)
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
	if (box->kind->type == IMC && offset == IMC_CLOCK_CONTROL)
		return IMC_CLOCK;
	return row_index(box, offset, box->kind->control, box->kind->control_step);
}

static int count_at(const struct box *box, uint32_t offset)
{
	if (box->kind->type == IMC && (offset & ~4) == IMC_CLOCK_COUNT)
		return IMC_CLOCK;
	return row_index(box, offset, box->kind->count, box->kind->count_step);
}

static void follow(struct box *box, int index, bool counting)
{
	uint64_t before = box->counters[index].value;

	counter_follow(&box->counters[index], box_event(box, index),
		       counting && !box->frozen && !sockets[box->socket].frozen &&
			       box->fault != BOX_STILL);
	wraps += box->counters[index].value < before;
}

static void follow_box(struct box *box, bool counting)
{
	for (int i = 0; i < MAX_COUNTERS; i++)
		follow(box, i, counting);
}

static void log_control(const struct box_kind *kind, uint64_t word)
{
	for (int i = 0; i < logged; i++)
		if (control_log[i].kind == kind && control_log[i].word == word)
			return;
	if (logged < MAX_LOGGED) {
		control_log[logged].kind = kind;
		control_log[logged++].word = word;
	}
}

static void set_control(struct box *box, int index, uint64_t word)
{
	if (word && !controls_in_use)
		started_ns = guest_ns();
	controls_in_use += !!word - !!box->counters[index].control;
	follow(box, index, true);
	box->counters[index].control = word;
	follow(box, index, false);
	if ((uint32_t)word)
		log_control(box->kind, word);
}

static void set_box_control(struct box *box, uint64_t value)
{
	follow_box(box, true);
	box->frozen = value & BOX_FREEZE;
	for (int i = 0; i < MAX_COUNTERS; i++) {
		if (value & BOX_RESET_CONTROLS)
			set_control(box, i, 0);
		if (value & BOX_RESET_COUNTS)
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
	if (offset == 0) {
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
	} else if (box->kind->type == CHA && offset == CHA_FILTER) {
		follow_box(box, true);
		box->filter = value;
		follow_box(box, false);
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
	if (box->kind->type == CHA && offset == CHA_FILTER)
		return box->filter;
	return offset == 0 && box->frozen;
}

static uint64_t box_read(struct box *box, uint32_t offset)
{
	uint64_t value = box_register(box, offset);

	if (box->fault == BOX_ALL_ONES || box->fault == BOX_DEAF)
		return box->fault == BOX_DEAF ? 0 : UINT64_MAX;
	if (box->kind->space == SPACE_PCI)
		return (uint32_t)(value >> 8 * (offset & 4));
	/* MMIO is fetched 8 bytes at a time, which is two of an iMC's controls. */
	if (box->kind->control_step == 4 && offset >= box->kind->control)
		value |= box_register(box, offset + 4) << 32;
	return value;
}

bool uncore_read(int socket, enum space space, uint32_t address, uint64_t *value)
{
	struct box *box = find_box(socket, space, address);

	if (!box &&
	    (space != SPACE_MSR || (address != MSR_GLOBAL_FREEZE && address != MSR_CHA_COUNT)))
		return false;
	pthread_mutex_lock(&uncore_lock);
	reads++;
	if (box)
		*value = box_read(box, address - box->address);
	else
		*value = address == MSR_CHA_COUNT ? machine.chas : sockets[socket].frozen;
	pthread_mutex_unlock(&uncore_lock);
	return true;
}

bool uncore_write(int socket, enum space space, uint32_t address, uint64_t value)
{
	struct box *box = find_box(socket, space, address);

	if (!box && (space != SPACE_MSR || address != MSR_GLOBAL_FREEZE))
		return false;
	pthread_mutex_lock(&uncore_lock);
	writes++;
	if (box) {
		box_write(box, address - box->address, value);
	} else {
		for (int i = 0; i < sockets[socket].count; i++)
			follow_box(&sockets[socket].boxes[i], true);
		sockets[socket].frozen = value & 1;
	}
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

void uncore_print_status(FILE *out)
{
	pthread_mutex_lock(&uncore_lock);
	fprintf(out, "\"reads\":%" PRIu64 ",\"writes\":%" PRIu64 ",\"in_use\":%d,\"started\":%.6f",
		reads, writes, controls_in_use, (double)started_ns / 1e9);
	fprintf(out, ",\"wraps\":%" PRIu64, wraps);
	pthread_mutex_unlock(&uncore_lock);
}

void uncore_print_controls(FILE *out)
{
	pthread_mutex_lock(&uncore_lock);
	for (int i = 0; i < logged; i++)
		fprintf(out, "{\"unit\":\"%s\",\"config\":\"%#" PRIx64 "\"}\n",
			control_log[i].kind->name, control_log[i].word);
	logged = 0;
	pthread_mutex_unlock(&uncore_lock);
}
