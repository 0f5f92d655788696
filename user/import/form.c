// SPDX-License-Identifier: GPL-2.0
#include "import/form.h"

#include <string.h>

#include "base/memory.h"

#define STARTED "# started on "
#define NO_BREAK_SPACE "\u00a0"
#define BYTE_ORDER_MARK "\ufeff"
/* Open MPI's "[1,0]<stderr>:", MPICH's "[0] ", srun's "0: " and pdsh's "node7: ". */
#define RANK_TAG "^(?|\\[([^] ]*\\d)\\](?:<std...>:| |$)|([\\w.-]*\\d):(?: |$))"

static const char forms[] = { PERF_FORM_TEXT, PERF_FORM_JSON, ',', ';', '\t', '|', ':', ' ' };

/* What a terminal or a web page adds: colours, and spaces that do not break. */
static void tidy(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		size_t colour = strncmp(from, "\033[", 2) ? 0 : 2 + strspn(from + 2, "0123456789;");

		if (colour && from[colour] == 'm') {
			from += colour;
		} else if (!strncmp(from, NO_BREAK_SPACE, 2)) {
			*to++ = ' ';
			from++;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
}

static void cut_rank(struct perf_raw *raw)
{
	static GRegex *tag;
	g_autoptr(GMatchInfo) match = NULL;
	int start, end;

	if (!tag)
		tag = g_regex_new(RANK_TAG, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	*raw->rank = '\0';
	if (!g_regex_match(tag, raw->text, 0, &match))
		return;
	g_match_info_fetch_pos(match, 1, &start, &end);
	snprintf(raw->rank, sizeof(raw->rank), "%.*s", end - start, raw->text + start);
	g_match_info_fetch_pos(match, 0, NULL, &end);
	memmove(raw->text, raw->text + end, strlen(raw->text + end) + 1);
}

bool perf_raw_next(struct perf_scanner *scanner, struct perf_raw *raw)
{
	off_t start = scanner->offset;
	size_t length = 0;
	int c;

	while ((c = getc_unlocked(scanner->file)) != EOF) {
		scanner->offset++;
		if (c == '\n' || c == '\r')
			break;
		if (length + 1 < PERF_LINE_MAX && (length || c != ' '))
			raw->text[length++] = (char)(c ? c : '?');
	}
	raw->unended = c == EOF;
	if (c == '\r' && (c = getc_unlocked(scanner->file)) != EOF) {
		if (c == '\n')
			scanner->offset++;
		else
			ungetc(c, scanner->file);
	}
	raw->text[length] = '\0';
	tidy(raw->text);
	cut_rank(raw);
	g_strchomp(raw->text);
	raw->number = ++scanner->line_number;
	return scanner->offset > start;
}

void perf_raw_read(struct perf_line *line, struct perf_raw *raw, char form)
{
	char *text = memcpy(raw->scratch, raw->text, strlen(raw->text) + 1);
	const char *started;

	*line = (struct perf_line){ .share = 1 };
	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	text += strspn(text, form == '\t' ? " " : " \t");
	started = strstr(text, STARTED);
	if (started) {
		line->kind = PERF_STARTED;
		line->text = started + strlen(STARTED);
	} else if (g_str_has_suffix(text, "Events disabled") ||
		   g_str_has_suffix(text, "Events enabled")) {
		line->kind = PERF_SWITCH;
		line->paused = g_str_has_suffix(text, "disabled");
	} else if (form == PERF_FORM_TEXT) {
		perf_text_read(line, text);
	} else if (form == PERF_FORM_JSON) {
		perf_json_read(line, text);
	} else {
		perf_csv_read(line, text, form);
	}
}

/* What the lines of a file are, if it is taken to have one form. */
struct guess {
	size_t counts, damaged;
	bool headed, timed, in_block;
	unsigned int marks, loose_marks; /* under a header or after a time, and elsewhere */
};

static void guess_add(struct guess *guess, const struct perf_line *line, bool text)
{
	bool count = line->kind == PERF_COUNT;
	bool framed = !text || guess->in_block || (count && line->time_ns);

	guess->damaged += line->kind == PERF_DAMAGED && !text;
	guess->headed |= line->kind == PERF_HEADER;
	guess->in_block =
		line->kind == PERF_HEADER || (guess->in_block && line->kind != PERF_ELAPSED);
	if (count && text && !framed && !perf_looks_like_event(line->event))
		return;
	guess->counts += count;
	guess->timed |= count && line->time_ns;
	if (count || line->bare || line->kind == PERF_ELAPSED)
		*(framed ? &guess->marks : &guess->loose_marks) |= line->marks;
}

/* A header settles it. Otherwise the form that explains the most lines is the file's. */
static size_t best_guess(const struct guess *guesses)
{
	size_t best = 0, best_lines = 0;

	for (size_t f = 1; f < ARRAY_SIZE(forms); f++) {
		/* With spaces as separators, prose would too easily pass for a damaged count. */
		size_t lines = 2 * guesses[f].counts + (forms[f] != ' ') * guesses[f].damaged;

		if (lines > best_lines) {
			best = f;
			best_lines = lines;
		}
	}
	if (guesses[0].counts && (guesses[0].headed || !guesses[best].counts))
		return 0;
	return guesses[0].timed && guesses[0].counts > guesses[best].counts ? 0 : best;
}

int perf_scanner_init(struct perf_scanner *scanner, FILE *file, const char *name, struct error *err)
{
	struct guess guesses[ARRAY_SIZE(forms)] = { 0 };
	struct perf_scanner start = { .file = file, .name = name, .offset = ftello(file) };
	g_autofree struct perf_raw *raw = xcalloc(1, sizeof(*raw));
	struct perf_line line;
	size_t best;

	*scanner = start;
	while (perf_raw_next(scanner, raw)) {
		for (size_t f = 0; f < ARRAY_SIZE(forms); f++) {
			perf_raw_read(&line, raw, forms[f]);
			guess_add(&guesses[f], &line, forms[f] == PERF_FORM_TEXT);
		}
	}
	if (ferror(file))
		return fail(err, "cannot read %s: %m", name);
	best = best_guess(guesses);
	*scanner = start;
	scanner->form = forms[best];
	scanner->framed = guesses[best].headed || guesses[best].timed;
	scanner->bare = !guesses[best].counts;
	scanner->marks = guesses[best].marks | (scanner->framed ? 0 : guesses[best].loose_marks);
	return 0;
}
