// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/moment.h"
#include "base/shell.h"
#include "base/suggest.h"
#include "cmd/option_table.h"

static const struct option_spec *find_spec(const struct command *command, const char *word,
					   struct error *err)
{
	int length = (int)strcspn(word, "="), dashes = (int)strspn(word, "-");
	g_autofree char *name = xasprintf("%.*s", length - dashes, word + dashes);
	struct suggestion suggestion = { .typed = name };

	g_strdelimit(name, "_", '-'); /* PathFinder writes -app_exist for --app-exist */
	for_each_spec(spec) {
		if (!command_takes(command, spec))
			continue;
		if (!strcmp(spec->name, strcmp(name, "h") ? name : "help"))
			return spec;
		suggestion_offer(&suggestion, "--", spec->name);
	}
	error_set(err, true, "%s has no option '%.*s'%s; see pfnl %s --help", command->name, length,
		  word, suggestion.hint, command->name);
	return NULL;
}

static int parse_seconds(const char *name, const char *text, uint64_t *ns, struct error *err)
{
	double value;

	if (!seconds_parse(text, &value))
		return fail_usage(
			err,
			"--%s takes seconds, such as 5 or 0.01, or a time such as 10m or 1h30m, not '%s'",
			name, text);
	if (!(value >= 1e6 && value <= 1e17))
		return fail_usage(err,
				  "--%s %s is out of range; give from 0.001 to 100000000 seconds",
				  name, text);
	*ns = (uint64_t)value;
	return 0;
}

/* G and GB are powers of 1000, and GiB of 1024. */
static int parse_bytes(const char *name, const char *text, uint64_t *bytes, struct error *err)
{
	static const char prefixes[] = "kmgt";
	char *unit;
	double number = strtod(text, &unit);
	const char *prefix;

	unit += strspn(unit, " ");
	prefix = *unit ? strchr(prefixes, g_ascii_tolower(*unit)) : NULL;
	if (prefix)
		number *= pow(g_ascii_tolower(unit[1]) == 'i' ? 1024 : 1000,
			      (double)(prefix - prefixes + 1));
	if (!g_regex_match_simple("^([kmgt]i?)?b?$", unit, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
	    !(number >= 1e6 && number <= 1e18))
		return fail_usage(err, "--%s takes a size from 1M up, such as 500M or 4G, not '%s'",
				  name, text);
	*bytes = (uint64_t)number;
	return 0;
}

static int parse_count(const char *name, const char *text, uint64_t *count, struct error *err)
{
	if (!g_ascii_string_to_unsigned(text, 10, 1, UINT64_MAX, count, NULL))
		return fail_usage(err, "--%s takes a whole number above 0, not '%s'", name, text);
	return 0;
}

static int parse_number(const char *name, const char *text, double *number, struct error *err)
{
	char *end;

	*number = strtod(text, &end);
	if (*end || !isfinite(*number) || *number <= 0)
		return fail_usage(err, "--%s takes a number above 0, such as 2.25, not '%s'", name,
				  text);
	return 0;
}

/* A list that is given twice is one list. */
static void extend_list(const char **list, const char *text)
{
	char *joined = *list ? xasprintf("%s,%s", *list, text) : xstrdup(text);

	free((char *)*list);
	*list = joined;
}

static int store(struct options *options, const struct option_spec *spec, const char *text,
		 struct error *err)
{
	void *field = (char *)options + spec->offset;
	struct words *words = field;

	switch (spec->type) {
	case FLAG:
		*(bool *)field = true;
		break;
	case TEXT:
		*(const char **)field = text;
		break;
	case LIST:
		extend_list(field, text);
		break;
	case WORDS:
		*APPEND(words->list, words->nr) = text;
		break;
	case SECONDS:
		return parse_seconds(spec->name, text, field, err);
	case BYTES:
		return parse_bytes(spec->name, text, field, err);
	case COUNT:
		return parse_count(spec->name, text, field, err);
	case NUMBER:
		return parse_number(spec->name, text, field, err);
	}
	return 0;
}

/* Gives how many words the option used. */
static int parse_option(struct options *options, char **words, struct error *err)
{
	const struct option_spec *spec = find_spec(options->command, words[0], err);
	const char *equals = strchr(words[0], '=');
	const char *text = equals ? equals + 1 : words[1];

	if (!spec)
		return -1;
	if (spec->type == FLAG && equals)
		return fail_usage(err, "--%s takes no value", spec->name);
	if (spec->type != FLAG && (!text || !*text))
		return fail_usage(err, "--%s needs a value: --%s %s", spec->name, spec->name,
				  spec->argument);
	if (store(options, spec, text, err))
		return -1;
	return spec->type == FLAG || equals ? 1 : 2;
}

static int parse_selection(struct options *options, struct error *err)
{
	struct selection *selection = &options->selection;
	const char *by = options->by ?: "";

	if (selection_parse(selection, options->path, options->pmu, err))
		return -1;
	selection->by_core = !strcasecmp(by, "core");
	selection->by_process = !strcasecmp(by, "process");
	selection->by_job = !strcasecmp(by, "cgroup") ? BY_CGROUP :
			    !strcasecmp(by, "user")   ? BY_USER :
							BY_NO_JOB;
	if (*by && !selection->by_core && !selection->by_process && !selection->by_job)
		return fail_usage(err, "--by takes process, cgroup, user or core, not '%s'", by);
	return 0;
}

static int parse_cutoff(struct model_options *model, const char *text, struct error *err)
{
	char *end;

	model->has_cutoff = true;
	model->cutoff = strtod(text, &end) / 100;
	if (end == text || (*end && strcmp(end + strspn(end, " "), "%") != 0) ||
	    !(model->cutoff >= 0 && model->cutoff <= 1))
		return fail_usage(
			err, "--cutoff takes a percentage from 0 to 100, such as 0.15, not '%s'",
			text);
	return 0;
}

static enum coalesce coalesce_key(const char *name)
{
	static const struct {
		const char *name;
		enum coalesce key;
	} keys[] = { { "pid", COALESCE_PID },
		     { "tid", COALESCE_TID },
		     { "ip", COALESCE_IP },
		     { "iaddr", COALESCE_IP },
		     { "symbol", COALESCE_SYMBOL } };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcasecmp(name, keys[i].name))
			return keys[i].key;
	return 0;
}

static int parse_coalesce(struct model_options *model, const char *text, struct error *err)
{
	g_auto(GStrv) names = g_strsplit_set(text, ", ", 0);
	char **name = names;

	for (; *name && (!**name || coalesce_key(*name)); name++)
		model->coalesce |= coalesce_key(*name);
	if (*name || !model->coalesce)
		return fail_usage(err, "--coalesce takes some of pid, tid, ip and symbol, not '%s'",
				  text);
	return 0;
}

static int check_model_options(const struct model_options *model, struct error *err)
{
	if (model->option && strcasecmp(model->option, "cluster") != 0 &&
	    strcasecmp(model->option, "trend") != 0)
		return fail_usage(err, "--option takes cluster or trend, not '%s'", model->option);
	if (model->placement && strcasecmp(model->placement, "cxl") != 0 &&
	    strcasecmp(model->placement, "dram") != 0)
		return fail_usage(err, "--placement takes cxl or dram, not '%s'", model->placement);
	if (model->latency_ratio > 0 && model->latency_ratio < 1)
		return fail_usage(
			err,
			"--latency-ratio is the slow tier's latency over DRAM's, so 1 or more");
	return 0;
}

int options_parse(struct options *options, const struct command *command, int argc, char **argv,
		  struct error *err)
{
	g_autofree char *typed = shell_join((const char *const *)argv, (size_t)argc);

	*options = (struct options){ command, .command_line = xasprintf("pfnl %s", typed) };
	for (int i = 1, used; i < argc; i += used) {
		used = 1;
		if (!options->dashes && !strcmp(argv[i], "--"))
			options->dashes = true;
		else if (!options->dashes && argv[i][0] == '-' && argv[i][1])
			used = parse_option(options, argv + i, err);
		else if (command->arguments)
			*APPEND(options->arguments.list, options->arguments.nr) = argv[i];
		else
			return fail_usage(
				err, "%s does not know what to do with '%s'; see pfnl %s --help",
				command->name, argv[i], command->name);
		if (used < 0)
			return -1;
	}
	if ((options->cutoff && parse_cutoff(&options->model, options->cutoff, err)) ||
	    (options->coalesce && parse_coalesce(&options->model, options->coalesce, err)))
		return -1;
	return check_model_options(&options->model, err) ? -1 : parse_selection(options, err);
}

bool options_want_workbook(const struct options *options)
{
	const char *dot = options->file ? strrchr(options->file, '.') : NULL;

	return !strcasecmp(options->format ?: dot ? dot + 1 : "", "xlsx");
}

void options_free(struct options *options)
{
	for_each_spec(spec) {
		void *field = (char *)options + spec->offset;

		if (spec->type == LIST)
			free(*(char **)field);
		if (spec->type == WORDS)
			free(((struct words *)field)->list);
	}
	free(options->arguments.list);
	free(options->command_line);
	selection_free(&options->selection);
}

const struct config *options_settings(const struct options *options, struct error *err)
{
	static struct config config;
	static bool loaded;

	loaded = loaded || !config_load_own(&config, options->config, err);
	return loaded ? &config : NULL;
}
