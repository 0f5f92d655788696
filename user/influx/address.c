// SPDX-License-Identifier: GPL-2.0
#include "influx/address.h"

#include <glib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define EXAMPLE "http://HOST:8086?db=NAME, or http://HOST:8086?org=ORG&bucket=NAME"
#define NO_SECRETS \
	"others can see a password or token in --influx; put it in INFLUX_TOKEN, or name a file that holds it in INFLUX_TOKEN_FILE"

enum {
	PORT_HTTP = 80,
	PORT_HTTPS = 443
};

/* NULL unless it is http or https, with a host. With no scheme it is http. */
static GUri *parse_url(const char *url)
{
	g_autofree char *whole = xasprintf("%s%s", strstr(url, "://") ? "" : "http://", url);
	g_autoptr(GUri) uri = g_uri_parse(whole, G_URI_FLAGS_ENCODED, NULL);

	if (!uri ||
	    !g_regex_match_simple("^https?://[^/?: ][^? ]*(\\?|$)", whole, G_REGEX_CASELESS, 0))
		return NULL;
	return g_steal_pointer(&uri);
}

static int port_of(GUri *uri)
{
	if (g_uri_get_port(uri) >= 0)
		return g_uri_get_port(uri);
	return strcmp(g_uri_get_scheme(uri), "https") ? PORT_HTTP : PORT_HTTPS;
}

bool influx_address_is_at(const struct influx_address *address, const char *url)
{
	g_autoptr(GUri) own = parse_url(address->name), other = parse_url(url);

	return own && other && !strcmp(g_uri_get_scheme(own), g_uri_get_scheme(other)) &&
	       !g_ascii_strcasecmp(g_uri_get_host(own), g_uri_get_host(other)) &&
	       port_of(own) == port_of(other);
}

/* The scheme, host and port, and any path that a proxy puts before the API's own. */
static char *base_of(GUri *uri)
{
	g_auto(GStrv) path =
		g_regex_split_simple("(?:/api/v2/write|/write)?/?$", g_uri_get_path(uri), 0, 0);

	return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
			  g_uri_get_port(uri), path[0] ?: "", NULL, NULL);
}

static int check_parameters(GHashTable *parameters, struct error *err)
{
	GHashTableIter iterator;
	void *key, *value;

	if (!parameters)
		return fail_usage(err,
				  "cannot read what follows ? in InfluxDB's URL; write " EXAMPLE);
	g_hash_table_iter_init(&iterator, parameters);
	while (g_hash_table_iter_next(&iterator, &key, &value))
		if (!g_regex_match_simple("^(db|org|bucket)$", key, G_REGEX_CASELESS, 0) ||
		    !*(char *)value)
			return fail_usage(err, "cannot use '%s' in InfluxDB's URL; write " EXAMPLE,
					  (char *)key);
	return 0;
}

static int compose(struct influx_address *address, const char *base, GHashTable *parameters,
		   const struct influx_settings *settings, struct error *err)
{
	const char *database = g_hash_table_lookup(parameters, "db");
	const char *bucket = g_hash_table_lookup(parameters, "bucket");
	const char *given_org = g_hash_table_lookup(parameters, "org");
	g_autofree char *name = NULL, *org = NULL, *target = NULL;
	g_auto(GStrv) parts = NULL;

	if (bucket && database)
		return fail_usage(err, "InfluxDB's URL takes db or bucket, not both");
	bucket = bucket ?: database ? "" : settings->bucket;
	database = database ?: *settings->database ? settings->database : "pfnl";
	if (given_org && !*bucket)
		return fail_usage(err, "InfluxDB's URL has an org but no bucket; write " EXAMPLE);
	address->version = *bucket ? 2 : 1;
	address->database = xstrdup(*bucket ? bucket : database);
	if (strpbrk(address->database, "\"\\") || !text_is_printable(address->database))
		return fail_usage(
			err,
			"a database's name cannot hold quotes, backslashes or control characters");
	name = g_uri_escape_string(address->database, NULL, false);
	org = g_uri_escape_string(given_org ?: settings->org, NULL, false);
	target = *bucket ? xasprintf("%s%s%sbucket=%s", *org ? "org=" : "", org, *org ? "&" : "",
				     name) :
			   xasprintf("db=%s", name);
	address->name = xasprintf("%s?%s", base, target);
	address->write_url = xasprintf(*bucket ? "%s/api/v2/write?%s&precision=ns" : "%s/write?%s",
				       base, target);
	address->hurried_url = xasprintf(
		"%s/api/v3/write_lp?db=%s&precision=nanosecond&accept_partial=false&no_sync=true",
		base, name);
	/* To a query, the bucket A/B is the database A with the retention policy B. */
	parts = g_strsplit(name, "%2F", *bucket ? 2 : 1);
	address->query_url = xasprintf("%s/query?db=%s%s%s&epoch=ns", base, parts[0],
				       parts[1] ? "&rp=" : "", parts[1] ?: "");
	address->ping_url = xasprintf("%s/ping", base);
	return 0;
}

int influx_address_parse(struct influx_address *address, const struct influx_settings *settings,
			 struct error *err)
{
	g_autoptr(GUri) uri = parse_url(settings->url);
	g_autoptr(GHashTable) parameters = NULL;
	g_autofree char *base = NULL;

	*address = (struct influx_address){ 0 };
	/* Look at the text itself, since a URL with a slash in its password does not parse. */
	if (g_regex_match_simple("^[^?]*@|[?&](u|p|token)=", settings->url,
				 G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return fail_usage(err, NO_SECRETS);
	if (!uri || g_uri_get_fragment(uri) || !text_is_printable(settings->url))
		return fail_usage(err, "that is not a URL of InfluxDB; write " EXAMPLE
				       ", with %%25 for %% and %%23 for #");
	base = base_of(uri);
	parameters = g_uri_parse_params(g_uri_get_query(uri) ?: "", -1, "&",
					G_URI_PARAMS_CASE_INSENSITIVE, NULL);
	if (check_parameters(parameters, err))
		return -1;
	return compose(address, base, parameters, settings, err);
}

void influx_address_free(struct influx_address *address)
{
	free(address->database);
	free(address->name);
	free(address->write_url);
	free(address->hurried_url);
	free(address->query_url);
	free(address->ping_url);
}
