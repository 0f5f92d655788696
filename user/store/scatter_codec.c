// SPDX-License-Identifier: GPL-2.0
#include "store/scatter_codec.h"

#include "data/range/turns.h"

/* A power of two, so that no count within it rounds past it as a double. */
#define COUNT_MAX (UINT64_C(1) << 62)

void scatters_encode(struct bytes *out, uint8_t tag, const struct scatters *scatters,
		     const struct layout *layout)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];
	uint64_t codes[SCATTER_CODES_MAX];
	size_t start;

	if (!scatters->nr)
		return;
	start = section_begin(out, tag);
	put_number(out, scatters->nr);
	for (const struct process_scatter *s = scatters->list; s < scatters->list + scatters->nr;
	     s++) {
		put_number(out, s->task.born_ns);
		put_number(out, zigzag((uint64_t)s->task.pid));
		put_number(out, s->task.flags);
		put_number(out, (uint64_t)s->cycles);
		put_number(out, (uint64_t)s->instructions);
		for (size_t g = 1; g < core->nr_groups; g++) {
			size_t nr = scatter_pack(&s->groups[g], &core->groups[g], codes);

			for (size_t i = 0; i < nr; i++)
				put_number(out, codes[i]);
		}
	}
	section_end(out, start);
}

bool scatters_decode(struct cursor in, struct scatters *scatters, const struct layout *layout)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];
	uint64_t codes[SCATTER_CODES_MAX];

	scatters_free(scatters);
	for (uint64_t nr = get_below(&in, SCATTERS_IN_SUM + 1); nr && !in.bad; nr--) {
		struct task task = { .born_ns = get_number(&in) };
		struct process_scatter *scatter;

		task.pid = (int)unzigzag(get_number(&in));
		task.flags = (unsigned int)get_number(&in);
		scatter = scatters_append(scatters, layout, &task);
		scatter->logged = true;
		scatter->cycles = (double)get_below(&in, COUNT_MAX + 1);
		scatter->instructions = (double)get_below(&in, COUNT_MAX + 1);
		for (size_t g = 1; g < core->nr_groups; g++) {
			for (size_t i = 0; i < SCATTER_HEAD_CODES ||
					   i < scatter_nr_codes(&core->groups[g], codes);
			     i++)
				codes[i] = get_below(&in, UINT32_MAX);
			scatter_unpack(&scatter->groups[g], &core->groups[g], codes);
		}
	}
	return !in.bad;
}
