// SPDX-License-Identifier: GPL-2.0
#include "store/job_codec.h"

#include <glib.h>
#include <string.h>

/* Writes 0 for NULL, or the text's number. A snapshot holds each text once, so addresses do. */
static void put_text(struct bytes *out, GHashTable *numbers, const char *text)
{
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, text));

	if (number || !text) {
		put_number(out, number);
		return;
	}
	number = g_hash_table_size(numbers) + 1;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	g_hash_table_insert(numbers, (void *)text, GSIZE_TO_POINTER(number));
	put_number(out, number);
	put_number(out, strlen(text));
	bytes_append(out, text, strlen(text));
}

void jobs_encode(struct bytes *out, uint8_t tag, const struct snapshot *snapshot)
{
	g_autoptr(GHashTable) numbers = NULL;
	size_t start;

	if (!snapshot_knows_jobs(snapshot))
		return;
	numbers = g_hash_table_new(NULL, NULL);
	start = section_begin(out, tag);
	for (size_t t = 0; t < snapshot->nr_tasks; t++) {
		put_text(out, numbers, snapshot->tasks[t].job.cgroup);
		put_text(out, numbers, snapshot->tasks[t].job.user);
	}
	section_end(out, start);
}

static const char *get_text(struct cursor *in, GPtrArray *texts, struct snapshot *snapshot)
{
	size_t number = get_below(in, texts->len + 2);

	if (number > texts->len) {
		struct cursor bytes = get_bytes(in, get_below(in, JOB_TEXT_MAX));
		char text[JOB_TEXT_MAX];

		*(char *)mempcpy(text, bytes.at, (size_t)(bytes.end - bytes.at)) = '\0';
		g_ptr_array_add(texts, (void *)snapshot_keep_text(snapshot, text));
	}
	return number ? texts->pdata[number - 1] : NULL;
}

bool jobs_decode(struct cursor in, struct snapshot *snapshot)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new();

	for (size_t t = 0; t < snapshot->nr_tasks && !in.bad; t++) {
		snapshot->tasks[t].job.cgroup = get_text(&in, texts, snapshot);
		snapshot->tasks[t].job.user = get_text(&in, texts, snapshot);
	}
	return !in.bad;
}
