// SPDX-License-Identifier: GPL-2.0-only
/* A steady program whose first thread ends at once, while a second reads 32 MB at random. */
#include "workload.h"

static void read_at_random(uint64_t *table, uint64_t *state)
{
	for (int i = 0; i < 1024; i++)
		(void)((volatile uint64_t *)table)[next_random(state) % TABLE_WORDS];
}

static void *work(void *first)
{
	pthread_join(*(pthread_t *)first, NULL);
	exit(workload_run(1, (char *[]){ "leaderless", NULL },
			  &(struct workload){ .step = read_at_random }));
}

int main(void)
{
	static pthread_t first, second;

	first = pthread_self();
	if (pthread_create(&second, NULL, work, &first))
		return 1;
	pthread_exit(NULL);
}
