// SPDX-License-Identifier: GPL-2.0
#include "machine/bind.h"

#include <glib.h>

#include "base/memory.h"
#include "machine/checks.h"

#define CXL_FILTER_ENDING "_CXL_ACC"

static struct addend bind_term(const struct layout *layout, const char *term)
{
	static const char *const endings[SPELLINGS_MAX] = { "_CXL_ACC", "_CXL_EXP",
							    "_CXL_ACC_LOCAL", "_CXL_EXP_LOCAL" };
	struct addend addend = { .name = term + (*term == '-'), .subtracted = *term == '-' };
	bool filtered = g_str_has_suffix(addend.name, CXL_FILTER_ENDING);
	size_t stem = strlen(addend.name) - (filtered ? strlen(CXL_FILTER_ENDING) : 0);

	for (size_t i = 0; i < (filtered ? SPELLINGS_MAX : 1); i++) {
		char name[EVENT_NAME_MAX];
		int event;

		stpcpy(mempcpy(name, addend.name, stem), filtered ? endings[i] : "");
		event = layout_find(layout, name);
		if (event != NO_EVENT)
			addend.events[addend.nr_events++] = event;
	}
	return addend;
}

/* Gives how many of the terms the run has. */
static size_t bind_terms(struct event_sum *sum, const struct layout *layout,
			 const char *const *terms)
{
	size_t found = 0;

	*sum = (struct event_sum){ .factor = 1, .measure = "", .missing = NOT_IN_RUN };
	for (; terms[sum->nr]; sum->nr++) {
		sum->addends[sum->nr] = bind_term(layout, terms[sum->nr]);
		found += sum->addends[sum->nr].nr_events > 0;
	}
	return found;
}

/* What is kept of a quantity while the table is gone through. */
struct progress {
	unsigned int caveats;
	bool closed; /* a row has hidden all later ones */
};

static void bind_sum(struct binding *binding, const struct recipe *row, const struct run *run,
		     unsigned int processor, unsigned int caveats)
{
	struct event_sum sum;
	size_t found = bind_terms(&sum, &run->layout, row->terms);
	bool lacking = row->lacking & processor;
	enum reach reach = found == sum.nr ? REACH_COUNTED :
			   found	   ? REACH_IN_PART :
			   lacking	   ? REACH_UNCOUNTABLE :
					     REACH_LEFT_OUT;

	if (row->last_resort && binding->reach == REACH_COUNTED)
		return;
	if (row->factor || row->per_insert)
		sum.factor = row->per_insert ? lines_per_insert(&run->topology) : row->factor;
	sum.measure = row->measure ? row->measure : "";
	sum.missing = lacking ? row->reason : NOT_IN_RUN;
	sum.caveats = caveats | row->caveats;
	sum.guard = row->guard;
	/* Until a row has all its events, the first row is kept to name the missing ones. */
	if (reach == REACH_COUNTED && binding->reach != REACH_COUNTED)
		binding->nr_sums = 0;
	if (!binding->nr_sums || reach == REACH_COUNTED)
		*APPEND(binding->sums, binding->nr_sums) = sum;
	if (!binding->reach || reach >= REACH_IN_PART)
		binding->reach = MAX(binding->reach, reach);
}

/* on_every has the conditions that all the set's sockets meet; on_some, those that any does. */
static void bind_set(struct binding_set *set, const struct run *run,
		     const struct recipe_table *table, unsigned int on_every, unsigned int on_some)
{
	const struct processor *known = topology_processor(&run->topology);
	unsigned int processor = known ? known->bit : ON_UNKNOWN;
	struct progress progress[QUANTITIES] = { 0 };

	set->conditions = on_every;
	for (enum quantity q = 0; q < QUANTITIES; q++)
		set->of[q] = (struct binding){ .reason = NO_COUNTER };
	for (const struct recipe *row = table->rows; row < table->rows + table->nr; row++) {
		struct binding *binding = &set->of[row->quantity];
		struct progress *so_far = &progress[row->quantity];

		if (so_far->closed || !(row->processors & processor) || row->conditions & ~on_some)
			continue;
		so_far->closed = row->kind >= RECIPE_ONLY_SUM;
		if (row->kind == RECIPE_CAVEAT) {
			so_far->caveats |= row->caveats;
		} else if (row->conditions & ~on_every) {
			*binding = (struct binding){
				REACH_UNCOUNTABLE, binding->sums, 0,
				"the sockets count this in different ways; see each socket's figure"
			};
			so_far->closed = true;
		} else if (*row->terms) {
			bind_sum(binding, row, run, processor, so_far->caveats);
		} else if (!binding->nr_sums) {
			binding->reach =
				row->kind == RECIPE_NOWHERE ? REACH_NOWHERE : REACH_UNCOUNTABLE;
			binding->reason = row->reason;
		}
	}
}

static void bind_sockets(struct bindings *bindings, const struct run *run,
			 const struct recipe_table *table)
{
	unsigned int nr_sockets = run->topology.nr_sockets;
	unsigned int on_some = recipe_conditions(run, nr_sockets ? 0 : ANY), on_every = on_some;

	for (unsigned int socket = 1; socket < nr_sockets; socket++) {
		on_every &= recipe_conditions(run, (int)socket);
		on_some |= recipe_conditions(run, (int)socket);
	}
	bind_set(APPEND(bindings->sets, bindings->nr_sets), run, table, on_every, on_some);
	bindings->set_of_socket = xcalloc(nr_sockets, sizeof(*bindings->set_of_socket));
	for (unsigned int socket = 0; on_every != on_some && socket < nr_sockets; socket++) {
		unsigned int conditions = recipe_conditions(run, (int)socket);
		size_t s = 1;

		while (s < bindings->nr_sets && bindings->sets[s].conditions != conditions)
			s++;
		if (s == bindings->nr_sets)
			bind_set(APPEND(bindings->sets, bindings->nr_sets), run, table, conditions,
				 conditions);
		bindings->set_of_socket[socket] = s;
	}
}

/* A check can fail only if the run has something on both of its sides. */
static void bind_checks(struct bindings *bindings, const struct layout *layout)
{
	for (const struct check_row *row = check_rows; row->reason; row++) {
		struct invariant check = { row->unit, row->reason, .relation = row->relation,
					   .leeway = *row->leeway };

		if (bind_terms(&check.left, layout, row->left) &&
		    bind_terms(&check.right, layout, row->right))
			*APPEND(bindings->checks, bindings->nr_checks) = check;
	}
}

void run_bind_table(struct run *run, const struct recipe_table *table)
{
	run_unbind(run);
	run->bindings = xcalloc(1, sizeof(*run->bindings));
	run->bindings->typical_remote_ns =
		processor_typical_remote_ns(topology_processor(&run->topology));
	bind_sockets(run->bindings, run, table);
	bind_checks(run->bindings, &run->layout);
}

void run_bind(struct run *run)
{
	run_bind_table(run, &recipe_table);
}
