// SPDX-License-Identifier: GPL-2.0
#include "base/shell.h"

#include <string.h>

#include "base/memory.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"

static char *put_word(char *at, const char *word)
{
	if (*word && !word[strspn(word, PLAIN)])
		return stpcpy(at, word);
	*at++ = '\'';
	for (; *word; word++) {
		if (*word == '\'')
			at = stpcpy(at, "'\\'");
		*at++ = *word;
	}
	*at++ = '\'';
	return at;
}

char *shell_join(const char *const *words, size_t nr)
{
	size_t size = 1;
	char *line, *at;

	for (size_t i = 0; i < nr; i++)
		size += 4 * strlen(words[i]) + 3;
	line = at = xcalloc(size, 1);
	for (size_t i = 0; i < nr; i++) {
		if (i)
			*at++ = ' ';
		at = put_word(at, words[i]);
	}
	return line;
}
