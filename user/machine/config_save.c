// SPDX-License-Identifier: GPL-2.0
/* Writes the settings in force as the INI file that config.c reads. */
#include <stdio.h>

#include "machine/config.h"

static void print_slow_tier(const struct topology *topology, FILE *out)
{
	const struct slow_tier *tier = &topology->tier;
	size_t slow = 0;

	fputs("[slow-tier]\n# The NUMA nodes of the slow tier, or none.\nnodes = ", out);
	for (size_t n = 0; n < topology->nr_nodes; n++)
		if (topology->nodes[n].slow)
			fprintf(out, "%s%d", slow++ ? "," : "", topology->nodes[n].id);
	fprintf(out, "%s\n# Its M2PCIe box, such as socket1-PCIe5.\n", slow ? "" : "none");
	if (tier->port_id == ANY)
		fputs("port = auto\n", out);
	else
		fprintf(out, "port = socket%d-PCIe%d\n", tier->port_socket, tier->port_id);
	fprintf(out,
		"# What the CHAs call it: acc or exp; remote if another socket's DRAM stands in.\n"
		"filter = %s\n"
		"# Whether the port tells loads from stores.\n"
		"port-splits = %s\n",
		topology_has_slow_tier(topology) ? cxl_filter_name(tier->filter) : "auto",
		tier->port_splits ? "yes" : "auto");
}

static void print_latency(const char *name, double ns, FILE *out)
{
	if (ns > 0)
		fprintf(out, "%s = %.1f\n", name, ns);
	else
		fprintf(out, "# %s =\n", name);
}

static void print_text(const char *name, const char *text, const char *example, FILE *out)
{
	fprintf(out, "%s%s = %s\n", *text ? "" : "# ", name, *text ? text : example);
}

static void print_settings(const struct config *config, const struct topology *topology, FILE *out)
{
	const struct slow_tier *tier = &topology->tier;
	char port[16] = "";

	fputs("# pfnl's settings. auto leaves what is detected, or what pfnl calibrate found.\n\n",
	      out);
	print_slow_tier(topology, out);
	fputs("\n[idle-latency]\n# Of a demand read at the CHA, in ns. pfnl calibrate measures them.\n",
	      out);
	print_latency("llc", tier->idle_llc_ns, out);
	print_latency("dram", tier->idle_dram_ns, out);
	print_latency("remote-dram", tier->idle_remote_ns, out);
	print_latency("cxl", tier->idle_cxl_ns, out);
	if (!config)
		return;

	fputs("\n[influx]\n", out);
	if (config->influx.port)
		snprintf(port, sizeof(port), "%u", config->influx.port);
	print_text("address", config->influx.address, "localhost", out);
	print_text("port", port, "8086", out);
	print_text("database", config->influx.database, "pfnl", out);
	print_text("org", config->influx.org, "", out);
	print_text("bucket", config->influx.bucket, "", out);
	print_text("token-file", config->influx.token_file, "", out);
}

int config_save(const struct config *config, const struct topology *topology, const char *path,
		struct error *err)
{
	FILE *out = fopen(path, "we");

	if (out)
		print_settings(config, topology, out);
	if (!out || fclose(out))
		return fail(err, "cannot write %s: %m; choose a folder that you may write to",
			    path);
	return 0;
}
