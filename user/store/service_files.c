// SPDX-License-Identifier: GPL-2.0
#include "store/service_files.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "store/files.h"
#include "store/recording.h"
#include "store/store.h"

#define FACT_MACHINE "machine"

char *service_name(uint64_t number)
{
	return xasprintf(SERVICE_RUN "-%06" PRIu64, number);
}

char *service_path(const char *folder, uint64_t number)
{
	g_autofree char *name = service_name(number);

	return xasprintf("%s/%s" RECORDING_ENDING, folder, name);
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

GArray *service_numbers(const char *folder)
{
	g_autoptr(GRegex) regex =
		g_regex_new("^" SERVICE_RUN "-(\\d{6}|[1-9]\\d{6,17})\\" RECORDING_ENDING "\\z",
			    G_REGEX_RAW, 0, NULL);
	GArray *numbers = g_array_new(false, false, sizeof(uint64_t));
	DIR *files = opendir(folder);

	if (!files)
		return numbers;
	for (const struct dirent *file; (file = readdir(files));)
		if (g_regex_match(regex, file->d_name, 0, NULL))
			g_array_append_vals(
				numbers,
				&(uint64_t){ strtoull(strchr(file->d_name, '-') + 1, NULL, 10) },
				1);
	closedir(files);
	g_array_sort(numbers, compare_numbers);
	errno = 0;
	return numbers;
}

/* A digest, as the id itself should not be passed on. NULL if there is none. */
static char *machine_digest(void)
{
	g_autofree char *id = file_read(NULL, "/etc/machine-id");

	if (!id || !*id)
		return NULL;
	return g_compute_hmac_for_string(G_CHECKSUM_MD5, (const guchar *)id, strlen(id), "pfnl",
					 -1);
}

void service_sign(struct run *run)
{
	g_autofree char *machine = machine_digest();

	run_set_fact(run, FACT_SERVICE_FILE, "%s", run->name);
	if (machine)
		run_set_fact(run, FACT_MACHINE, "%s", machine);
}

bool service_made(const struct source *source, uint64_t number)
{
	g_autofree char *name = service_name(number);

	return !g_strcmp0(run_fact(&source->run, FACT_SERVICE_FILE), name);
}

uint64_t service_file_bytes(const char *path)
{
	static const char *const endings[] = { "", LOG_ENDING, "-shm" };
	uint64_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		g_autofree char *file = xasprintf("%s%s", path, endings[i]);
		struct stat status;

		bytes += lstat(file, &status) ? 0 : (uint64_t)status.st_size;
	}
	return bytes;
}

/*
 * A file that cannot be read may be anyone's, and one may have been copied from another machine.
 * A host may be renamed, and one without a disk gets a new id at each boot, so either will do.
 */
static bool is_own(const char *path, uint64_t number)
{
	struct error ignored;
	struct source *source = recording_open(path, &ignored);
	g_autofree char *machine = machine_digest();
	bool own = source && service_made(source, number) &&
		   (!g_strcmp0(source->run.host, g_get_host_name()) ||
		    (machine && !g_strcmp0(run_fact(&source->run, FACT_MACHINE), machine)));

	source_close(source);
	return own;
}

uint64_t service_prune(struct retention retention, uint64_t limit)
{
	g_autofree char *folder = store_folder();
	g_autoptr(GArray) numbers = service_numbers(folder);
	time_t oldest = time(NULL) - (time_t)(retention.age_ns / NS_PER_SECOND);
	uint64_t kept = 0;
	bool full = false;

	for (guint i = numbers->len; i--;) {
		uint64_t number = g_array_index(numbers, uint64_t, i);
		g_autofree char *path = service_path(folder, number), *name = service_name(number);
		uint64_t bytes = service_file_bytes(path);
		bool fits = !full && kept + bytes <= retention.bytes;
		struct stat status;
		struct error err;

		if (number >= limit || lstat(path, &status) || !S_ISREG(status.st_mode))
			continue;
		if (fits && status.st_mtime >= oldest) {
			kept += bytes;
		} else if (is_own(path, number)) {
			full = !fits;
			if (store_remove(name, &err))
				note("%s", err.text);
		}
	}
	return kept;
}
