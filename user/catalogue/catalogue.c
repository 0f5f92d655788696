// SPDX-License-Identifier: GPL-2.0
#include "catalogue/catalogue.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glib.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "influx/source.h"
#include "store/chain.h"
#include "store/files.h"
#include "store/recording.h"
#include "store/service_files.h"
#include "store/store.h"

static bool same(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

static int is_recording(const struct dirent *file)
{
	return !fnmatch("*" RECORDING_ENDING, file->d_name, FNM_PERIOD);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static int read_folder(struct catalogue *catalogue, struct error *err)
{
	struct dirent **files = NULL;
	int nr = scandir(catalogue->place, &files, is_recording, NULL);

	if (nr < 0 && errno != ENOENT)
		return fail(err, "cannot read the runs in %s: %m", catalogue->place);
	for (int i = 0; i < nr; i++) {
		const char *file = files[i]->d_name;

		*APPEND(catalogue->entries, catalogue->nr_entries) = (struct entry){
			.name = file_stem(file),
			.path = xasprintf("%s/%s", catalogue->place, file),
		};
		free(files[i]);
	}
	free(files);
	return 0;
}

int catalogue_read(struct catalogue *catalogue, struct influx *influx, struct error *err)
{
	*catalogue = (struct catalogue){
		.influx = influx,
		.place = influx ? xstrdup(influx_name(influx)) : store_folder(),
	};
	if (influx ? influx_list_runs(influx, &catalogue->entries, &catalogue->nr_entries, err) :
		     read_folder(catalogue, err))
		return -1;
	if (catalogue->nr_entries)
		qsort(catalogue->entries, catalogue->nr_entries, sizeof(struct entry),
		      compare_names);
	return 0;
}

/* An unreadable file is dated by its mtime, so that an older run is not taken as the newest. */
static const struct entry *described(struct entry *entry)
{
	struct source *source;
	struct stat status;
	struct error err;

	if (entry->described)
		return entry;
	entry->described = true;
	source = recording_open(entry->path, &err);
	if (source) {
		/* A renamed file no longer counts as a repeat of the name it was saved under. */
		if (!entry->name || same(entry->name, source->run.name))
			entry->asked_name = g_strdup(source->identity.asked_name);
		entry->stored_name = g_strdup(source->run.name);
		entry->application = g_strdup(source->run.application);
		entry->host = g_strdup(source->run.host);
		entry->created_ns = source->identity.created_ns;
	} else if (!stat(entry->path, &status)) {
		entry->created_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
	}
	source_close(source);
	return entry;
}

static void choose(struct catalogue *catalogue, size_t entry)
{
	for (size_t i = 0; i < catalogue->nr_chosen; i++)
		if (catalogue->chosen[i] == entry)
			return;
	*APPEND(catalogue->chosen, catalogue->nr_chosen) = entry;
}

typedef bool matcher(struct entry *entry, const char *word);

/* Gives what follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* A family is the runs that were saved under one name: NAME, NAME~2 (once NAME.2) and so on. */
static bool is_of_family(struct entry *entry, const char *word)
{
	const char *rest = after(entry->name, word);

	if (!rest || !*rest)
		return rest;
	if (repeat_number(entry->name, word))
		return true;
	if (rest[0] != '.' || !rest[1] || rest[1 + strspn(rest + 1, "0123456789")])
		return false;
	return same(described(entry)->asked_name, word) || (entry->path && !entry->stored_name);
}

/* The run NAME also answers to NAME~1, NAME.1 and to NAME@HOST. */
static bool has_longer_name(struct entry *entry, const char *word)
{
	const char *rest = after(word, entry->name);

	return rest && (same(rest, "~1") || same(rest, ".1") ||
			(*rest == '@' && same(rest + 1, described(entry)->host)));
}

static bool ran_command(struct entry *entry, const char *word)
{
	return same(described(entry)->application, word);
}

static bool ran_program(struct entry *entry, const char *word)
{
	const char *command = described(entry)->application;
	g_autofree char *program = command ? g_strndup(command, strcspn(command, " ")) : NULL;

	return program && (same(program, word) || same(basename(program), word));
}

static bool choose_newest(struct catalogue *catalogue, matcher *matches, const char *word)
{
	struct entry *newest = NULL;
	size_t nr = 0;

	for (size_t i = 0; i < catalogue->nr_entries; i++) {
		struct entry *entry = &catalogue->entries[i];

		if (!entry->name || !matches(entry, word))
			continue;
		if (!nr++ || described(entry)->created_ns >= described(newest)->created_ns)
			newest = entry;
	}
	if (nr > 1)
		note("%zu runs match %s; reading the newest, %s%s%s", nr, word, newest->name,
		     newest->path ? "" : "@", newest->path ? "" : newest->host);
	if (nr)
		choose(catalogue, (size_t)(newest - catalogue->entries));
	return nr;
}

static bool choose_names(struct catalogue *catalogue, const char *pattern)
{
	bool found = false;

	for (size_t i = 0; i < catalogue->nr_entries; i++) {
		const char *name = catalogue->entries[i].name;

		if (name && !fnmatch(pattern, name, 0)) {
			choose(catalogue, i);
			found = true;
		}
	}
	return found;
}

static bool has_service(const char *folder)
{
	g_autoptr(GArray) numbers = service_numbers(folder);

	return numbers->len;
}

static bool choose_service_in(struct catalogue *catalogue, const char *folder, const char *name,
			      unsigned int era)
{
	*APPEND(catalogue->entries, catalogue->nr_entries) =
		(struct entry){ xstrdup(name), xstrdup(folder), .is_service = true, .era = era };
	choose(catalogue, catalogue->nr_entries - 1);
	return true;
}

/* The service's files in the store, or else the machine's; or those in a folder that is named. */
static bool choose_service(struct catalogue *catalogue, const char *word)
{
	unsigned int era = same(word, SERVICE_RUN "~1") ? 1 : repeat_number(word, SERVICE_RUN);

	if (catalogue->influx)
		return false;
	if (era || same(word, SERVICE_RUN))
		return choose_service_in(
			catalogue, has_service(catalogue->place) ? catalogue->place : SERVICE_STORE,
			word, era);
	return has_service(word) && choose_service_in(catalogue, word, SERVICE_RUN, 0);
}

static bool choose_path(struct catalogue *catalogue, const char *path)
{
	size_t i = 0;

	if (catalogue->influx || !recording_is_at(path))
		return false;
	while (i < catalogue->nr_entries && !same(catalogue->entries[i].path, path))
		i++;
	if (i == catalogue->nr_entries)
		*APPEND(catalogue->entries, catalogue->nr_entries) =
			(struct entry){ .path = xstrdup(path) };
	choose(catalogue, i);
	return true;
}

static bool choose_paths(struct catalogue *catalogue, const char *pattern)
{
	bool found = false;
	glob_t paths;

	if (glob(pattern, 0, NULL, &paths))
		return false;
	for (size_t i = 0; i < paths.gl_pathc; i++)
		found |= choose_path(catalogue, paths.gl_pathv[i]);
	globfree(&paths);
	return found;
}

static int no_such_run(const struct catalogue *catalogue, const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };
	struct stat status;

	for (size_t i = 0; i < catalogue->nr_entries; i++)
		if (catalogue->entries[i].name)
			suggestion_offer(&suggestion, "", catalogue->entries[i].name);
	if (!catalogue->influx && !stat(word, &status))
		return fail(
			err,
			"%s is not a recording, nor the command of a run in %s; 'pfnl list' shows the runs",
			word, catalogue->place);
	return fail(err, "there is no run %s in %s%s; 'pfnl list' shows the runs", word,
		    catalogue->place, suggestion.hint);
}

int catalogue_choose(struct catalogue *catalogue, const char *word, struct error *err)
{
	if (choose_newest(catalogue, is_of_family, word) ||
	    choose_newest(catalogue, has_longer_name, word) || choose_path(catalogue, word) ||
	    choose_names(catalogue, word) || choose_paths(catalogue, word) ||
	    choose_newest(catalogue, ran_command, word) ||
	    choose_newest(catalogue, ran_program, word) || choose_service(catalogue, word))
		return 0;
	return no_such_run(catalogue, word, err);
}

static int compare_ages(const void *a, const void *b, void *entries)
{
	int64_t first = described((struct entry *)entries + *(const size_t *)a)->created_ns;
	int64_t second = described((struct entry *)entries + *(const size_t *)b)->created_ns;

	return (first > second) - (first < second);
}

void catalogue_choose_all(struct catalogue *catalogue)
{
	choose_names(catalogue, "*");
	if (catalogue->nr_chosen)
		qsort_r(catalogue->chosen, catalogue->nr_chosen, sizeof(size_t), compare_ages,
			catalogue->entries);
}

static const char *name_of(struct entry *entry)
{
	return entry->name ?: described(entry)->stored_name;
}

bool catalogue_has_namesake(struct catalogue *catalogue, size_t choice)
{
	struct entry *entry = &catalogue->entries[catalogue->chosen[choice]];

	for (size_t i = 0; i < catalogue->nr_chosen; i++)
		if (i != choice && name_of(entry) &&
		    same(name_of(&catalogue->entries[catalogue->chosen[i]]), name_of(entry)))
			return true;
	return false;
}

static struct source *open_entry(const struct catalogue *catalogue, const struct entry *entry,
				 struct error *err)
{
	if (entry->is_service)
		return chain_open_service(entry->path, entry->era, err);
	if (!entry->path)
		return influx_open_run(catalogue->influx, entry, err);
	return (catalogue->follows ? chain_open_file : recording_open)(entry->path, err);
}

struct source *catalogue_open(struct catalogue *catalogue, size_t choice, struct error *err)
{
	struct entry *entry = &catalogue->entries[catalogue->chosen[choice]];
	struct source *source = open_entry(catalogue, entry, err);
	char *name;

	if (!source)
		return NULL;
	if (!catalogue_has_namesake(catalogue, choice))
		name = xstrdup(entry->name ?: source->run.name);
	else if (entry->path)
		name = xstrdup(entry->path);
	else
		name = xasprintf("%s@%s", entry->name, entry->host);
	free(source->run.name);
	source->run.name = name;
	return source;
}

void catalogue_free(struct catalogue *catalogue)
{
	for (size_t i = 0; i < catalogue->nr_entries; i++)
		entry_free(&catalogue->entries[i]);
	free(catalogue->entries);
	free(catalogue->chosen);
	free(catalogue->place);
	influx_close(catalogue->influx);
}
