// SPDX-License-Identifier: GPL-2.0
#include "base/program.h"

#include <glib.h>
#include <string.h>

#include "base/memory.h"

/* One word of sh. One with a substitution does not match, as only a shell can find its end. */
#define PLAIN "[^\\s'\"\\\\`$;&|<>()]"
#define ESCAPE_OR_VARIABLE "\\\\.|\\$\\w|\\$\\{\\w+\\}"
#define QUOTED "'[^']*+'|\"(?:[^\"\\\\`$]|" ESCAPE_OR_VARIABLE ")*+\""
#define WORD "(?:" PLAIN "|" QUOTED "|" ESCAPE_OR_VARIABLE ")++(?![^\\s;&|<>)])"

#define FLAG(names) "(?:" names ")\\s+"
#define VALUED(letters, names) "(?:-[" letters "]\\s*|--(?:" names ")(?:=|\\s+))" WORD "\\s+"
#define OPTIONS(options) "(?:" options ")*+(?:--\\s+)?"
#define NUMBER "\\d[\\w.,:-]*\\s+"
#define THEN "\\s*(?:&&|;)\\s*"

/* A space that is not inside a folder's name: the word is a command with one pair of quotes too many. */
#define SPACE_BEFORE_ARGUMENT "\\s(?!\\w[\\w .-]*/)"

/* What may stand between each wrapper and its program. An option not listed ends the search. */
static const struct {
	const char *name, *arguments;
} wrappers[] = {
	{ "numactl",
	  OPTIONS(FLAG("-[abl]|--all|--balancing|--localalloc") "|" VALUED(
		  "CNPimpw",
		  "(?:mem|cpu|cpunode|physcpu)bind|preferred(?:-many)?|(?:weighted-)?interleave")) },
	{ "sudo", OPTIONS(FLAG("-[EHn]+") "|" VALUED("gu", "group|user")) },
	{ "env", OPTIONS(FLAG("-i") "|" VALUED("Cu", "chdir|unset")) },
	{ "nice", OPTIONS(VALUED("n", "adjustment")) },
	{ "stdbuf", OPTIONS(VALUED("eio", "error|input|output")) },
	{ "time", OPTIONS(FLAG("-[pv]") "|" VALUED("o", "output")) },
	{ "timeout", OPTIONS(VALUED("ks", "kill-after|signal")) NUMBER },
	{ "taskset", OPTIONS(FLAG("-[ac]+|--cpu-list")) NUMBER },
	{ "chrt", OPTIONS(FLAG("-[bfior]")) NUMBER },
	{ "cd", WORD THEN },
	{ "export", "(?:" WORD "[ \\t]*)+" THEN },
	{ "exec", "" },
	{ "nohup", "" },
	{ "setsid", "" },
};

/* Moves past the pattern and gives its text, if the command goes on with it; else NULL. */
static char *take(const char **command, const char *pattern)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_ANCHORED | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	char *text;

	*command += strspn(*command, " \t\n");
	if (!g_regex_match(regex, *command, 0, &match))
		return NULL;
	text = g_match_info_fetch(match, 0);
	*command += strlen(text);
	return text;
}

static bool skip(const char **command, const char *pattern)
{
	g_autofree char *text = take(command, pattern);

	return text;
}

static bool skip_wrapper(const char **command, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++)
		if (!strcmp(name, wrappers[i].name))
			return skip(command, wrappers[i].arguments);
	return false;
}

bool program_is_wrapper(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++)
		if (!strcmp(name, wrappers[i].name))
			return true;
	return false;
}

/* The STRING of sh -c STRING, or NULL. */
static char *take_script(const char **command, const char *name)
{
	g_autofree char *word = NULL;

	if (skip(&name, "(?:ba|da|z)?sh$") && skip(command, "-[elux]*c\\s"))
		word = take(command, WORD);
	return word ? g_shell_unquote(word, NULL) : NULL;
}

char *program_of_command(const char *command, bool quotes_lost)
{
	g_autofree char *script = NULL;
	char *program = NULL;

	for (;;) {
		g_autofree char *word = NULL;

		/* Without its quotes, the rest of a value looks like the next word. */
		while (!quotes_lost && skip(&command, "\\w+=(?:" WORD "|(?=\\s))(?:" THEN ")?"))
			;
		/* An option, a comment or an assignment is no program. */
		word = take(&command, "(?![-#]|[^\\s/]*=)" WORD);
		if (!word || g_regex_match_simple(SPACE_BEFORE_ARGUMENT, word, G_REGEX_RAW, 0))
			return program;
		free(program);
		program = g_steal_pointer(&word);
		if (skip_wrapper(&command, basename(program)))
			continue;
		word = take_script(&command, basename(program));
		if (!word)
			return program;
		free(script);
		command = script = g_steal_pointer(&word);
	}
}
