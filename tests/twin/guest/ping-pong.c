// SPDX-License-Identifier: GPL-2.0-only
/* Two processes, each with THREADS threads, pass a byte to and fro. Run it on one CPU. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *rest(void *unused)
{
	pause();
	return unused;
}

static int play(long rounds, long threads, int in, int out)
{
	pthread_t thread;
	char ball;

	while (threads-- > 1)
		if (pthread_create(&thread, NULL, rest, NULL))
			return 1;
	while (rounds--)
		if (read(in, &ball, 1) != 1 || write(out, &ball, 1) != 1)
			return 1;
	return 0;
}

int main(int argc, char **argv)
{
	int there[2], back[2], status;
	long rounds, threads;

	if (argc != 3 || pipe(there) || pipe(back) || write(there[1], "", 1) != 1) {
		fprintf(stderr, "usage: %s ROUNDS THREADS\n", argv[0]);
		return 2;
	}
	rounds = strtol(argv[1], NULL, 10);
	threads = strtol(argv[2], NULL, 10);
	if (!fork())
		return play(rounds, threads, there[0], back[1]);
	return play(rounds, threads, back[0], there[1]) || wait(&status) < 0 || status;
}
