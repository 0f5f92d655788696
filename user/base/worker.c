// SPDX-License-Identifier: GPL-2.0
#include "base/worker.h"

#include <signal.h>
#include <string.h>

int worker_start(struct worker *worker, void *(*work)(void *), void *context, struct error *err)
{
	sigset_t all, before;
	int code;

	*worker = (struct worker){ .lock = PTHREAD_MUTEX_INITIALIZER,
				   .changed = PTHREAD_COND_INITIALIZER };
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	code = pthread_create(&worker->thread, NULL, work, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return code ? fail(err, "cannot start a thread: %s", strerror(code)) : 0;
}

void worker_wait(struct worker *worker, uint64_t until_ns)
{
	struct timespec until = { (time_t)(until_ns / NS_PER_SECOND),
				  (long)(until_ns % NS_PER_SECOND) };

	pthread_cond_clockwait(&worker->changed, &worker->lock, CLOCK_MONOTONIC, &until);
}

bool worker_sleep(struct worker *worker, uint64_t until_ns)
{
	while (!worker->stopping && clock_ns(CLOCK_MONOTONIC) < until_ns)
		worker_wait(worker, until_ns);
	return !worker->stopping;
}

void worker_wake(struct worker *worker)
{
	pthread_cond_broadcast(&worker->changed);
}

void worker_ask_to_stop(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	worker->stopping = true;
	worker_wake(worker);
	pthread_mutex_unlock(&worker->lock);
}

void worker_stop(struct worker *worker)
{
	worker_ask_to_stop(worker);
	pthread_join(worker->thread, NULL);
}
