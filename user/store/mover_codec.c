// SPDX-License-Identifier: GPL-2.0
#include "store/mover_codec.h"

#include <string.h>

static void put_text(struct bytes *out, const char *text)
{
	put_number(out, text ? strlen(text) : 0);
	if (text)
		bytes_append(out, text, strlen(text));
}

void movers_encode(struct bytes *out, const struct movers *movers)
{
	put_number(out, movers->nr);
	for (size_t i = 0; i < movers->nr; i++) {
		const struct mover *m = &movers->list[i];

		put_number(out, m->task.born_ns);
		put_number(out, (uint32_t)m->task.pid);
		put_number(out, m->task.flags);
		put_text(out, m->task.name);
		put_text(out, m->task.job.cgroup);
		put_text(out, m->task.job.user);
		for (enum move move = 0; move < MOVES; move++)
			put_number(out, m->pages[move]);
	}
}

/* NULL if it is empty. */
static const char *get_text(struct cursor *in, char *text, size_t size)
{
	struct cursor bytes = get_bytes(in, get_below(in, size));

	*(char *)mempcpy(text, bytes.at, (size_t)(bytes.end - bytes.at)) = '\0';
	return *text ? text : NULL;
}

void movers_decode(struct cursor *in, struct snapshot *snapshot)
{
	for (size_t nr = get_count(in, MOVES); nr && !in->bad; nr--) {
		char cgroup[JOB_TEXT_MAX], user[JOB_TEXT_MAX];
		struct mover m = { .task.born_ns = get_number(in) };

		m.task.pid = (int)get_below(in, INT32_MAX);
		m.task.flags = (unsigned int)get_below(in, UINT32_MAX);
		get_text(in, m.task.name, sizeof(m.task.name));
		m.task.job.cgroup = get_text(in, cgroup, sizeof(cgroup));
		m.task.job.user = get_text(in, user, sizeof(user));
		for (enum move move = 0; move < MOVES; move++)
			m.pages[move] = get_number(in);
		snapshot_add_mover(snapshot, &m);
	}
}
