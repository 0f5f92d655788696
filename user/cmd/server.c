// SPDX-License-Identifier: GPL-2.0
#include "cmd/server.h"

#include <glib.h>

#include "base/memory.h"

enum {
	DEFAULT_PORT = 8086
};

/* A bare host gets InfluxDB's usual port; a whole URL is left as it is, unless a port is set. */
static char *configured_url(const struct config *config)
{
	const char *address = config->influx.address;

	if (!*address)
		return xstrdup("");
	if (g_hostname_is_ip_address(address) && strchr(address, ':'))
		return xasprintf("[%s]:%u", address, config->influx.port ?: DEFAULT_PORT);
	if (!config->influx.port && strchr(address, ':'))
		return xstrdup(address);
	return xasprintf("%.*s:%u", (int)strlen(address) - g_str_has_suffix(address, "/"), address,
			 config->influx.port ?: DEFAULT_PORT);
}

struct influx *server_open(const char *url, const struct config *config, struct error *err)
{
	g_autofree char *configured = configured_url(config);
	struct influx_settings settings = {
		.url = url && strcmp(url, "config") != 0 ? url : configured,
		.database = config->influx.database,
		.org = config->influx.org,
		.bucket = config->influx.bucket,
		.token_file = config->influx.token_file,
		.token_url = configured,
	};

	if (*settings.url)
		return influx_open(&settings, err);
	error_set(err, true, "the configuration has no address for InfluxDB; give --influx a URL");
	return NULL;
}

int server_open_if_asked(struct influx **influx, const struct options *options, struct error *err)
{
	const struct config *config;

	*influx = NULL;
	if (!options->influx && !options->config)
		return 0;
	config = options_settings(options, err);
	if (config && options->influx)
		*influx = server_open(options->influx, config, err);
	return config && (*influx || !options->influx) ? 0 : -1;
}
