// SPDX-License-Identifier: GPL-2.0
#include "model/samples/areas.h"

#include <math.h>
#include <stdio.h>

enum {
	PAGE_SHIFT = 12,
	HUGE_PAGES = 512, /* small ones in a huge one */
	DEPTH_MAX = 32, /* of cuts within cuts; it bounds the time */
	TRAILS = 4093, /* pairs of thread and instruction whose last sample is remembered */
	STEPS_ASSUMED = 4 /* each way, so that a few steps do not make a sweep */
};

/* Chance alone seldom takes the novelty of random accesses below this. */
#define NOVELTY_FULL 0.7

/* Of one instruction on one node's pages, so that areas also end where the node changes. */
struct habit {
	double steps[2]; /* to a lower and to a higher address */
	double sides[2]; /* its pages before and after the cut that is being tried */
};

/* One that has samples. */
struct page {
	uint64_t index; /* its address, in small pages */
	struct habit *habit; /* of its middle sample */
	uint32_t first : 31, huge : 1;
	float weight;
};

/* The pages from first up to end, and the indexes that their areas may reach. */
struct stretch {
	const struct page *first, *end;
	uint64_t low, high;
};

static void *habit_key(const struct sample *sample)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return GSIZE_TO_POINTER(sample->instruction << 8 | (uint8_t)sample->node);
}

GHashTable *habits_learn(struct batch samples)
{
	GHashTable *habits = g_hash_table_new_full(NULL, NULL, NULL, free);
	const struct sample *trails[TRAILS] = { 0 };

	for (size_t i = 0; i < samples.nr; i++) {
		const struct sample *sample = samples.list[i];
		const struct sample **last =
			&trails[(sample->instruction * 61 + (uint32_t)sample->tid) % TRAILS];
		struct habit *habit = g_hash_table_lookup(habits, habit_key(sample));

		if (!habit) {
			habit = xcalloc(1, sizeof(*habit));
			g_hash_table_insert(habits, habit_key(sample), habit);
		}
		if (*last && (*last)->instruction == sample->instruction &&
		    (*last)->tid == sample->tid && (*last)->address != sample->address)
			habit->steps[sample->address > (*last)->address]++;
		*last = sample;
	}
	return habits;
}

double habits_novelty(GHashTable *habits, const struct sample *sample)
{
	const struct habit *habit = g_hash_table_lookup(habits, habit_key(sample));
	/* Half of the jumps to a new place go against the usual direction. */
	double novelty = (fmin(habit->steps[0], habit->steps[1]) + STEPS_ASSUMED) /
			 ((habit->steps[0] + habit->steps[1]) / 2 + STEPS_ASSUMED);

	return novelty < NOVELTY_FULL ? novelty : 1;
}

int by_page(const struct sample *a, const struct sample *b, const void *context)
{
	(void)context;
	return ORDER((uintptr_t)sample_mapping(a)->name, (uintptr_t)sample_mapping(b)->name) ?:
		       ORDER(a->address >> PAGE_SHIFT, b->address >> PAGE_SHIFT);
}

/* The log-likelihood of so much weight, if it fell evenly on so many pages. */
static double likelihood(double weight, uint64_t pages)
{
	return weight > 0 ? weight * log(weight / (double)pages) : 0;
}

/* Adds pages to one side of a habit. Gives the change in the likelihood of the pages' habits. */
static double shift(struct habit *habit, int side, double pages)
{
	double before = likelihood(habit->sides[side], 1);

	habit->sides[side] += pages;
	return likelihood(habit->sides[side], 1) - before;
}

static uint64_t extent(const struct page *first, const struct page *last)
{
	return last->index - first->index + 1;
}

static uint64_t nearest(uint64_t number, uint64_t least)
{
	return (number + least / 2) / least * least;
}

/* Between a page and the one before it: half way, or at the edge of a page of the least size. */
static uint64_t border_before(const struct page *page, uint64_t least)
{
	uint64_t middle = (page[-1].index + 1 + page->index) / 2, edge = nearest(middle, least);

	return page[-1].index < edge && edge <= page->index ? edge : middle;
}

/*
 * The page before which a cut explains the samples best, or NULL if chance could explain as much.
 * Each side must have room for a page of the least size.
 */
static const struct page *best_cut(struct stretch s, uint64_t least)
{
	const struct page *last = s.end - 1, *best = NULL;
	double weight = 0, before = 0, habits = 0, record = 2 * log((double)extent(s.first, last));

	for (const struct page *page = s.first; page < s.end; page++)
		page->habit->sides[0] = page->habit->sides[1] = 0;
	for (const struct page *page = s.first; page < s.end; page++) {
		record += !page->habit->sides[1];
		habits += shift(page->habit, 1, 1);
		weight += page->weight;
	}
	record += likelihood(weight, extent(s.first, last)) + habits -
		  likelihood((double)(s.end - s.first), 1);
	for (const struct page *page = s.first, *next = page + 1; next < s.end; page = next++) {
		double score;

		before += page->weight;
		habits += shift(page->habit, 0, 1) + shift(page->habit, 1, -1);
		score = likelihood(before, extent(s.first, page)) +
			likelihood(weight - before, extent(next, last)) + habits -
			likelihood((double)(next - s.first), 1) -
			likelihood((double)(s.end - next), 1);
		if (score > record && border_before(next, least) >= s.low + least &&
		    border_before(next, least) + least <= s.high) {
			record = score;
			best = next;
		}
	}
	return best;
}

static const struct sample *commonest(struct batch samples)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	const struct sample *best = NULL;
	size_t most = 0;

	for (size_t i = 0; i < samples.nr; i++) {
		const void *site = samples.list[i]->site;
		size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, site)) + 1;

		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		g_hash_table_insert(counts, (void *)site, GSIZE_TO_POINTER(count));
		if (count >= most) {
			most = count;
			best = samples.list[i];
		}
	}
	return best;
}

/* An area goes on past its outermost samples for as long as the usual gap between them. */
static struct area area_of(struct stretch s, uint64_t least, struct batch all)
{
	const struct page *last = s.end - 1;
	struct batch samples = { all.list + s.first->first, s.end->first - s.first->first };
	uint64_t margin, start, end;
	double squares = 0;

	for (const struct page *page = s.first; page < last; page++)
		squares += pow((double)(page[1].index - page->index - 1), 2);
	margin = (uint64_t)(squares / (double)extent(s.first, last));
	start = MIN(s.first->index / least * least,
		    nearest(s.first->index - MIN(margin, s.first->index), least));
	end = MAX(last->index / least * least + least, nearest(last->index + 1 + margin, least));
	return (struct area){ MAX(start, s.low) << PAGE_SHIFT, MIN(end, s.high) << PAGE_SHIFT,
			      least << PAGE_SHIFT, samples, commonest(samples) };
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void cut(GArray *areas, struct stretch s, struct batch all, unsigned int depth)
{
	const struct page *at;
	uint64_t least;
	long huge = 0;

	for (const struct page *page = s.first; page < s.end; page++)
		huge += page->huge;
	least = 2 * huge > s.end - s.first && s.high - s.low >= HUGE_PAGES ? HUGE_PAGES : 1;
	at = depth < DEPTH_MAX ? best_cut(s, least) : NULL;
	if (at) {
		cut(areas, (struct stretch){ s.first, at, s.low, border_before(at, least) }, all,
		    depth + 1);
		cut(areas, (struct stretch){ at, s.end, border_before(at, least), s.high }, all,
		    depth + 1);
	} else {
		struct area area = area_of(s, least, all);

		g_array_append_val(areas, area);
	}
}

static struct page page_of(GHashTable *habits, struct batch samples, size_t first)
{
	const struct sample *middle = samples.list[samples.nr / 2];
	double news = 0;

	for (size_t i = 0; i < samples.nr; i++)
		news += habits_novelty(habits, samples.list[i]);
	return (struct page){
		.index = middle->address >> PAGE_SHIFT,
		.habit = g_hash_table_lookup(habits, habit_key(middle)),
		.first = (uint32_t)first,
		/* The two addresses of a huge page agree in all the bits within it. */
		.huge = middle->physical &&
			!((middle->physical ^ middle->address) % (HUGE_PAGES << PAGE_SHIFT)),
		/* Damped, so that hot pages here and there do not each make an area. */
		.weight = (float)(news > 1 ? 1 + log2(news) : news),
	};
}

/* Widens a stretch to a sample's mapping, or to its surroundings if that is not known. */
static struct stretch reaching(struct stretch s, const struct sample *sample)
{
	uint64_t page = sample->address >> PAGE_SHIFT;
	const struct mapping *mapping = sample->mapping;
	uint64_t low = mapping ? mapping->start >> PAGE_SHIFT : page - MIN(page, HUGE_PAGES);
	uint64_t last = mapping ? (mapping->end - 1) >> PAGE_SHIFT : page + HUGE_PAGES;

	s.low = MIN(s.low, MIN(low, page));
	s.high = MAX(s.high, MAX(last, page) + 1);
	return s;
}

GArray *areas_cut(GHashTable *habits, struct batch sorted)
{
	static const struct stretch nowhere = { .low = UINT64_MAX };
	GArray *areas = g_array_new(false, false, sizeof(struct area));
	struct page *pages = xcalloc(sorted.nr + 1, sizeof(*pages));
	struct stretch s = { pages, pages, .low = UINT64_MAX };
	uint64_t floor = 0;

	/* A mapping that grows or merges is recorded anew, so those that overlap count as one. */
	for (struct batch rest = sorted; rest.nr;) {
		struct batch group = batch_take(&rest, by_page, NULL);
		struct page *page = &pages[s.end++ - pages];
		bool same_name;

		*page = page_of(habits, group, (size_t)(group.list - sorted.list));
		page[1].first = (uint32_t)(rest.list - sorted.list);
		s = reaching(s, group.list[group.nr - 1]);
		same_name = rest.nr &&
			    sample_mapping(*rest.list)->name == sample_mapping(*group.list)->name;
		if (same_name && reaching(nowhere, *rest.list).low < s.high)
			continue;
		s.low = MAX(s.low, floor);
		cut(areas, s, sorted, 0);
		floor = same_name ? s.high : 0;
		s = (struct stretch){ s.end, s.end, .low = UINT64_MAX };
	}
	free(pages);
	return areas;
}

void name_range(struct naming *naming, uint64_t start, uint64_t end, const struct sample *sample)
{
	const struct code_site *site = sample_site(sample);
	const struct mapping *mapping = sample_mapping(sample);
	struct locus *locus = &naming->locus;

	*locus = (struct locus){
		.address = address_text(naming->address, start),
		.address_end = address_text(naming->address_end, end),
		.offset = mapping->name ?
				  address_text(naming->offset, start - MIN(start, mapping->start)) :
				  NULL,
		.mapping = mapping->name ?: NOT_KNOWN,
		.function = site->function,
		.source = source_text(naming->source, site),
		.object = site->object,
	};
	snprintf(naming->label, sizeof(naming->label), "%s: %s %s",
		 last_name(locus->source	  ?:
				   site->function ?:
				   site->object	  ?:
						    NOT_KNOWN),
		 last_name(locus->mapping), locus->address);
}
