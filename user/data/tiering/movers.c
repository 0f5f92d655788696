// SPDX-License-Identifier: GPL-2.0
#include "data/tiering/movers.h"

#include <stdlib.h>

uint64_t mover_pages(const struct mover *mover, enum move first, enum move end)
{
	uint64_t pages = 0;

	while (first < end)
		pages += mover->pages[first++];
	return pages;
}

static void add_pages(struct mover *sum, const struct mover *mover)
{
	for (enum move move = 0; move < MOVES; move++)
		sum->pages[move] += mover->pages[move];
}

struct mover movers_total(const struct movers *movers)
{
	struct mover total = { 0 };

	for (size_t i = 0; i < movers->nr; i++)
		add_pages(&total, &movers->list[i]);
	return total;
}

static int by_task(const void *a, const void *b)
{
	return task_compare(&((const struct mover *)a)->task, &((const struct mover *)b)->task);
}

static int most_pages_first(const void *a, const void *b)
{
	uint64_t left = mover_pages(a, 0, MOVES), right = mover_pages(b, 0, MOVES);

	return (left < right) - (left > right) ?: by_task(a, b);
}

void movers_merge(struct movers *movers)
{
	struct mover *list = movers->list;
	size_t last = 0;

	if (!movers->nr)
		return;
	qsort(list, movers->nr, sizeof(*list), by_task);
	for (size_t i = 1; i < movers->nr; i++) {
		if (by_task(&list[last], &list[i]))
			list[++last] = list[i];
		else
			add_pages(&list[last], &list[i]);
	}
	movers->nr = last + 1;
	qsort(list, movers->nr, sizeof(*list), most_pages_first);
}

void movers_thin(struct movers *movers, uint64_t least_pages)
{
	for (size_t i = 0; i < movers->nr; i++)
		if (!(movers->list[i].task.flags & TASK_OTHER) &&
		    mover_pages(&movers->list[i], 0, MOVES) < least_pages)
			movers->list[i].task = task_folded(&movers->list[i].task);
	movers_merge(movers);
}

void movers_limit(struct movers *movers)
{
	if (movers->nr < SUM_MOVERS_MAX)
		return;
	for (movers_merge(movers); movers->nr > SUM_MOVERS_MAX / 2; movers_merge(movers))
		for (size_t i = SUM_MOVERS_MAX / 4; i < movers->nr; i++)
			movers->list[i].task = task_folded(&movers->list[i].task);
}
