// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "client.h"

/* Prints how each command ends for this caller. */
static int run_commands(int argc, char **argv)
{
	struct client *client = client_new();

	(void)argc;
	(void)argv;
	for (int command = PF_CMD_GET_INFO; command < PF_CMD_SNAPSHOT; command++) {
		int error = command == PF_CMD_GET_BOXES ? client_get_boxes(client) :
							  client_command(client, command);

		printf("%d %s %s\n", command, error ? strerrorname_np(error) : "OK",
		       client->refusal);
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(int argc, char **argv);
	} jobs[] = {
		{ "commands", run_commands }, { "refusals", run_refusals }, { "fuzz", run_fuzz },
		{ "sample", run_sample },     { "starve", run_starve },
	};

	for (size_t i = 0; argc > 1 && i < COUNT(jobs); i++)
		if (!strcmp(argv[1], jobs[i].name))
			return jobs[i].run(argc - 1, argv + 1);
	errx(2,
	     "usage: module-client commands | refusals | fuzz SEED COUNT | starve | sample [OPTION...]");
}
