// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cmd/bundle/bundle.h"
#include "cmd/commands.h"
#include "cmd/prober.h"
#include "cmd/show.h"
#include "collect/examine.h"
#include "collect/facts.h"
#include "collect/precedence.h"
#include "collect/session.h"
#include "data/counts.h"
#include "data/tiering/settings.h"
#include "machine/detect.h"
#include "store/files.h"
#include "store/store.h"

#define CHA_CLOCK "UNC_CHA_CLOCKTICKS"

enum {
	CLOCK_MS = 20,
	TEXT_COLUMN = 23,
	TEXT_WIDTH = 100 - TEXT_COLUMN
};

/* Asks for the counters as monitor would, and gives them back without counting. */
static void try_counters(struct health *health, struct setup *setup, const struct options *options)
{
	struct error refusal = { 0 };

	precedence_take();
	examine_rivals(health, &setup->module);
	if (*health->claim.owner)
		return;
	health->claim.tried = true;
	if (!config_apply(&setup->config, &setup->run.topology, &refusal) &&
	    !setup_plan_options(setup, options, &refusal))
		health->claim.busy = session_claim(&setup->module, &setup->run, PF_BUSY_REFUSE,
						   &refusal) == -EBUSY;
	snprintf(health->claim.refusal, sizeof(health->claim.refusal), "%s", refusal.text);
	module_disconnect(&setup->module);
}

static int count_clocks(struct prober *prober, const struct options *options, struct error *err)
{
	const struct run *run = &prober->setup.run;
	struct counts counts;
	struct snapshot sum;
	int ret = 0;

	if (prober_connect(prober, options, err) ||
	    prober_plan_events(prober, CHA_CLOCK,
			       (struct plan_request){ .snapshot_ns = NS_PER_SECOND }, err) ||
	    prober_open(prober, err) || prober_start(prober, err))
		return -1;
	usleep(CLOCK_MS * 1000);
	if (prober_finish(prober, &sum, err))
		return -1;
	counts_init(&counts, run);
	for (size_t c = 0; !ret && c < run->topology.nr_cpus; c++) {
		struct range socket = RANGE_ALL;
		struct value ticks;

		socket.socket = run->topology.cpus[c].socket;
		counts_of_boxes(&counts, &sum, UNIT_CHA, &socket);
		ticks = counts_get(&counts, CHA_CLOCK);
		if (!value_known(ticks))
			ret = fail(err, "the CHAs of socket %d do not count: %s", socket.socket,
				   ticks.reason);
	}
	counts_free(&counts);
	snapshot_free(&sum);
	return ret;
}

/* Free counters may still be frozen. This writes registers, so it keeps away from other tools. */
static void try_clocks(struct health *health, const struct options *options)
{
	struct prober prober = { .policy = PF_BUSY_REFUSE };
	struct error failure;

	health->clock.tried = health_check(health, CHECK_COUNTERS).grade == GRADE_OK;
	if (health->clock.tried && count_clocks(&prober, options, &failure))
		snprintf(health->clock.failure, sizeof(health->clock.failure), "%s", failure.text);
	prober_free(&prober);
}

static void examine_tiering(struct health *health, struct run *run)
{
	facts_add_tiering(run);
	g_strlcpy(health->tiers, run_fact(run, FACT_TIERS) ?: "", FACT_MAX);
	g_strlcpy(health->balancing, run_fact(run, FACT_BALANCING) ?: "", FACT_MAX);
	g_strlcpy(health->demotion, run_fact(run, FACT_DEMOTION) ?: "", FACT_MAX);
}

static void examine(struct health *health, struct setup *setup, const struct options *options)
{
	g_autofree char *folder = store_folder(), *network = network_file_system(folder);
	struct error ignored;

	examine_access(health, &setup->run.topology, &setup->module);
	examine_rest(health);
	examine_tiering(health, &setup->run);
	g_strlcpy(health->store_network, network ?: "", sizeof(health->store_network));
	detect_clusters(&setup->run.topology);
	if (health_require(health, 0, CHECK_BOXES, &ignored))
		config_apply(&setup->config, &setup->run.topology, &ignored);
	else
		try_counters(health, setup, options);
	try_clocks(health, options);
}

static void print_row(const char *check, const char *grade, const char *text)
{
	printf("%-11s %-10s ", check, grade);
	while (strlen(text) > TEXT_WIDTH) {
		const char *space = memrchr(text, ' ', TEXT_WIDTH + 1);

		if (!space)
			break;
		printf("%.*s\n%*s", (int)(space - text), text, TEXT_COLUMN, "");
		text = space + 1;
	}
	puts(text);
}

static void print_diagnosis(enum check check, const struct diagnosis *diagnosis, bool json)
{
	char *finding = text_printable(diagnosis->finding);
	const char *cure = *diagnosis->cure ? diagnosis->cure : NULL;

	if (json) {
		json_t *row = json_pack("{ss ss ss* ss ss*}", "check", check_name(check), "status",
					grade_name(diagnosis->grade), "case", diagnosis->name,
					"finding", finding, "cure", cure);

		json_dumpf(row, stdout, JSON_COMPACT);
		putchar('\n');
		json_decref(row);
	} else {
		print_row(check_name(check), grade_name(diagnosis->grade), finding);
		if (cure)
			print_row("", "  cure", cure);
	}
	free(finding);
}

static int doctor_run(const struct options *options, struct error *err)
{
	const struct words *files = &options->arguments;
	struct setup setup;
	struct health health;
	bool json;
	int status = 0;

	if (files->nr > options->bundle)
		return fail_usage(err, "doctor takes one file, and only after --bundle");
	if (show_format(options->format, &json, err))
		return -1;
	if (setup_detect(&setup, options, err)) {
		setup_free(&setup);
		return -1;
	}
	examine(&health, &setup, options);
	for (enum check check = 0; check < CHECKS; check++) {
		struct diagnosis diagnosis = health_check(&health, check);

		print_diagnosis(check, &diagnosis, json);
		status |= diagnosis.grade == GRADE_PROBLEM;
	}
	if (fflush(stdout))
		status = fail(err, "cannot write to standard output: %m");
	else if (options->bundle)
		status = bundle_write(files->nr ? files->list[0] : "pfnl-bundle.json", &health,
				      status ? NULL : options, err);
	free(health.devices.list);
	setup_free(&setup);
	return status;
}

const struct command command_doctor = {
	.name = "doctor",
	.summary = "Check that this machine can count, and say how to mend what cannot",
	.arguments = "[FILE]",
	.options = "bundle format config",
	.example = "sudo pfnl doctor --bundle",
	.run = doctor_run,
};
