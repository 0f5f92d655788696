// SPDX-License-Identifier: GPL-2.0
#include "influx/client.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#include "base/caller.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/text_file.h"
#include "influx/address.h"
#include "influx/http.h"

enum {
	HTTP_OK = 200,
	HTTP_NO_CONTENT = 204,
	HTTP_BAD_REQUEST = 400,
	HTTP_UNAUTHORIZED = 401,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_TOO_LARGE = 413,
	HTTP_UNPROCESSABLE = 422,
	HTTP_TOO_MANY_REQUESTS = 429,
	HTTP_SERVER_ERROR = 500,
};

enum {
	FIRST_PAUSE_MS = 250,
	PAUSE_MAX_MS = 30000,
	RETRY_AFTER_MAX_S = 300,
	TOKEN_MAX = 4096,
	TOKEN_FILE_MAX_MIB = 1,
	BODY_MAX = 10 << 20 /* version 3's limit, and the lowest of the three */
};

struct influx {
	struct http *http;
	struct influx_address address;
	int64_t pause_ms, retry_after_s;
	size_t body_max; /* shrinks if the server or a proxy takes less */
	bool closed; /* see influx_is_closed() */
};

static char *read_token_file(const char *path, struct error *err)
{
	g_autofree char *expanded = caller_expand_home(path);
	g_autofree char *token = text_file_read(expanded, TOKEN_FILE_MAX_MIB, err);

	if (!token)
		return fail_null(err, "no token for InfluxDB: %s", err->text);
	if (!*g_strstrip(token))
		return fail_null(
			err, "%s holds no token for InfluxDB; it should hold that and nothing else",
			path);
	return g_steal_pointer(&token);
}

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

/* Whether a token that was given for this URL may be sent. If not, says so. */
static bool may_send(const struct influx *influx, const char *token, const char *url,
		     const char *url_name)
{
	if (influx_address_is_at(&influx->address, url))
		return true;
	note("%s is not sent to %s, as it is only for the scheme, host and port of %s%s", token,
	     influx->address.name, url_name, *url ? "" : ", which is not set");
	return false;
}

static int authorise(struct influx *influx, const struct influx_settings *settings,
		     struct error *err)
{
	const char *given = variable("INFLUX_TOKEN"), *file = variable("INFLUX_TOKEN_FILE");
	const char *host = variable("INFLUX_HOST");
	g_autofree char *token = NULL;

	if ((given || file) && host &&
	    !may_send(influx, "the token in the environment", host, "INFLUX_HOST"))
		given = file = NULL;
	if (!given && !file && *settings->token_file &&
	    may_send(influx, "the token in token-file", settings->token_url,
		     "the settings' address"))
		file = settings->token_file;
	if (!given && !file)
		return 0;
	token = given ? g_strstrip(xstrdup(given)) : read_token_file(file, err);
	if (!token)
		return -1;
	if (!text_is_printable(token) || strlen(token) > TOKEN_MAX)
		return fail(err, "InfluxDB's token must be one line of text");
	if (g_str_has_prefix(influx->address.name, "http:"))
		http_avoid_proxies(influx->http); /* a proxy could read the token */
	if (influx->address.version == 1 && strchr(token, ':'))
		http_use_password(influx->http, token);
	else
		http_use_token(influx->http, token);
	return 0;
}

struct influx *influx_open(const struct influx_settings *settings, struct error *err)
{
	struct influx *influx = xcalloc(1, sizeof(*influx));

	influx->body_max = BODY_MAX;
	influx->http = http_open(err);
	if (!influx->http || influx_address_parse(&influx->address, settings, err) ||
	    authorise(influx, settings, err)) {
		influx_close(influx);
		return NULL;
	}
	return influx;
}

void influx_close(struct influx *influx)
{
	if (!influx)
		return;
	http_close(influx->http);
	influx_address_free(&influx->address);
	free(influx);
}

const char *influx_name(const struct influx *influx)
{
	return influx->address.name;
}

void influx_set_deadline(struct influx *influx, uint64_t deadline_ns)
{
	http_set_deadline(influx->http, deadline_ns);
}

uint64_t influx_pause_ns(const struct influx *influx)
{
	int64_t asked_s = MIN(influx->retry_after_s, RETRY_AFTER_MAX_S);

	return (uint64_t)(asked_s > 0 ? asked_s * 1000 : influx->pause_ms) * NS_PER_MS;
}

static int request(struct influx *influx, const char *url, const char *body, size_t size,
		   struct http_reply *reply, struct error *err)
{
	influx->retry_after_s = 0;
	if (!http_request(influx->http, url, body, size, reply, err)) {
		influx->retry_after_s = reply->retry_after_s;
		return 0;
	}
	return fail(err, "no answer from InfluxDB at %s: %s", influx->address.name, err->text);
}

static void explain(const struct influx *influx, const struct http_reply *reply, struct error *err)
{
	json_auto_t *body = json_loads(reply->body, 0, NULL);
	const char *words = reply->body, *advice = "";
	g_autofree char *shortened = NULL;

	if (json_unpack(body, "{s:s}", "message", &words) &&
	    json_unpack(body, "{s:s}", "error", &words))
		json_unpack(body, "{s:[{s:s}]}", "results", "error", &words);
	if (reply->status == HTTP_UNAUTHORIZED || reply->status == HTTP_FORBIDDEN)
		advice = "; check INFLUX_TOKEN or the token file";
	else if (reply->status <= HTTP_NOT_FOUND && reply->status != HTTP_BAD_REQUEST)
		advice = "; check the URL";
	shortened = xasprintf("%.300s", words);
	words = g_strstrip(g_strdelimit(shortened, "\n", ' '));
	error_set(err, false, "InfluxDB at %s answers %ld%s%s%s", influx->address.name,
		  reply->status, *words ? ": " : "", words, advice);
}

static int send_statement(struct influx *influx, const char *statement, bool changes,
			  struct http_reply *reply, struct error *err)
{
	g_autofree char *escaped = g_uri_escape_string(statement, NULL, false);
	g_autofree char *url = xasprintf("%s&q=%s", influx->address.query_url, escaped);

	return request(influx, url, changes ? "" : NULL, 0, reply, err);
}

bool influx_can_hurry(struct influx *influx)
{
	json_auto_t *body = NULL;
	const char *version = "";
	struct http_reply reply;
	struct error ignored;

	/* Version 3's own API takes no retention policy after the database's name. */
	if (!strchr(influx->address.database, '/') &&
	    !request(influx, influx->address.ping_url, NULL, 0, &reply, &ignored))
		body = json_loads(reply.body, 0, NULL);
	json_unpack(body, "{s:s}", "version", &version);
	return g_str_has_prefix(version, "3.");
}

static int post_lines(struct influx *influx, const char *lines, size_t size, bool hurried,
		      struct http_reply *reply, struct error *err)
{
	const struct influx_address *address = &influx->address;
	g_autofree char *create = NULL;

	if (request(influx, hurried ? address->hurried_url : address->write_url, lines, size, reply,
		    err))
		return -1;
	if (address->version != 1 || reply->status != HTTP_NOT_FOUND ||
	    !strstr(reply->body, "database not found"))
		return 0;
	create = xasprintf("CREATE DATABASE \"%s\"", address->database);
	if (send_statement(influx, create, true, reply, err))
		return -1;
	return request(influx, address->write_url, lines, size, reply, err);
}

static bool is_busy(const struct http_reply *reply)
{
	return reply->status == HTTP_TOO_MANY_REQUESTS || reply->status >= HTTP_SERVER_ERROR;
}

static bool objects_to_points(const struct http_reply *reply)
{
	return (reply->status == HTTP_UNPROCESSABLE || reply->status == HTTP_BAD_REQUEST) &&
	       strstr(reply->body, "partial write");
}

/* A refusal stores nothing unless it says so, and even "a partial write" may drop every line. */
static bool took_some(const struct http_reply *reply, const char *lines, size_t size)
{
	const char *dropped = strstr(reply->body, "dropped=");
	size_t nr_lines = 0;

	while (size--)
		nr_lines += lines[size] == '\n';
	return objects_to_points(reply) &&
	       (!dropped || strtoul(dropped + strlen("dropped="), NULL, 10) < nr_lines);
}

static enum delivery write_in_pieces(struct influx *influx, const char *lines, size_t size,
				     bool hurried, struct error *err)
{
	enum delivery worst = DELIVERED;

	influx->closed = false;
	while (size) {
		const char *line_end = memchr(lines, '\n', size);
		const char *end = memrchr(lines, '\n', MIN(size, influx->body_max)) ?: line_end;
		size_t piece = (size_t)(end + 1 - lines);
		struct http_reply reply;

		if (post_lines(influx, lines, piece, hurried, &reply, err))
			return DELIVERY_POSTPONED;
		if (reply.status == HTTP_TOO_LARGE && end != line_end) {
			influx->body_max = piece / 2;
			continue;
		}
		if (reply.status != HTTP_NO_CONTENT && (reply.status != HTTP_OK || *reply.body)) {
			explain(influx, &reply, err);
			influx->closed = !objects_to_points(&reply);
			if (!took_some(&reply, lines, piece))
				return is_busy(&reply) ? DELIVERY_POSTPONED : DELIVERY_REFUSED;
			worst = DELIVERED_IN_PART;
		}
		lines += piece;
		size -= piece;
	}
	return worst;
}

static void pace(struct influx *influx, bool postponed)
{
	influx->pause_ms =
		postponed ? CLAMP(2 * influx->pause_ms, FIRST_PAUSE_MS, PAUSE_MAX_MS) : 0;
}

enum delivery influx_write(struct influx *influx, const char *lines, size_t size, bool hurried,
			   struct error *err)
{
	enum delivery delivery = write_in_pieces(influx, lines, size, hurried, err);

	influx->closed |= delivery == DELIVERY_POSTPONED;
	pace(influx, delivery == DELIVERY_POSTPONED);
	return delivery;
}

bool influx_is_closed(const struct influx *influx)
{
	return influx->closed;
}

/* Version 3 opens only so many files for one query. A file holds ten minutes of a measurement. */
static bool needs_too_many_files(const struct http_reply *reply)
{
	return strcasestr(reply->body, "parquet files") && strstr(reply->body, "file limit");
}

/* Fails only if no reply came, even on the last try. */
static int ask(struct influx *influx, const struct influx_query *query, struct http_reply *reply,
	       struct error *err)
{
	g_autofree char *tag = xasprintf("recording = '%" PRId64 "' AND ", query->recording);
	g_autofree char *statement = xasprintf(
		"SELECT %s FROM pfnl_%s WHERE %stime >= %" PRId64 " AND time <= %" PRId64
		" ORDER BY time %s LIMIT %zu",
		query->fields, query->measurement, query->recording ? tag : "", query->first_ns,
		query->last_ns, query->newest_first ? "DESC" : "ASC", query->limit ?: INT32_MAX);

	for (unsigned int retry = 0;; retry++) {
		int ret = send_statement(influx, statement, false, reply, err);

		pace(influx, ret || (is_busy(reply) && !needs_too_many_files(reply)));
		if (!influx->pause_ms || retry == INFLUX_RETRIES)
			return ret;
		g_usleep(influx_pause_ns(influx) / 1000);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves a span of 63 bits */
static int gather(struct influx *influx, struct influx_query query, json_t *rows, struct error *err)
{
	int64_t middle_ns = query.first_ns + (query.last_ns - query.first_ns) / 2;
	struct influx_query halves[2] = { query, query };
	json_t *result, *series;
	json_auto_t *body = NULL;
	struct http_reply reply;
	bool answered;

	if (query.limit && json_array_size(rows) >= query.limit)
		return 0;
	if (ask(influx, &query, &reply, err))
		return -1;
	body = json_loads(reply.body, 0, NULL);
	result = json_array_get(json_object_get(body, "results"), 0);
	series = json_array_get(json_object_get(result, "series"), 0);
	answered = reply.status == HTTP_OK && result && !json_object_get(result, "error");
	/* Version 1 cuts an answer at its max-row-limit. */
	if (answered && !json_is_true(json_object_get(series, "partial")) &&
	    !json_is_true(json_object_get(result, "partial"))) {
		json_array_extend(rows, json_object_get(series, "values"));
		return 0;
	}
	if (query.first_ns == query.last_ns || (!answered && !needs_too_many_files(&reply))) {
		if (answered)
			return fail(
				err,
				"InfluxDB at %s cuts its answers short; raise its max-row-limit",
				influx->address.name);
		explain(influx, &reply, err);
		return -1;
	}
	halves[query.newest_first].last_ns = middle_ns;
	halves[!query.newest_first].first_ns = middle_ns + 1;
	return gather(influx, halves[0], rows, err) ?: gather(influx, halves[1], rows, err);
}

json_t *influx_query(struct influx *influx, struct influx_query query, struct error *err)
{
	json_auto_t *rows = json_array();

	return gather(influx, query, rows, err) ? NULL : json_incref(rows);
}
