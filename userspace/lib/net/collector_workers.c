// SPDX-License-Identifier: GPL-2.0
/*
 * Pools of threads that wait for the disk on behalf of the collector's event loop. Jobs reach
 * a pool through its queue, and the address of each finished job comes back through a pipe.
 */
#include <pthread.h>

#include "lib/net/collector.h"

struct workers {
	pthread_mutex_t lock; /* protects @waiting */
	pthread_cond_t wanted;
	STAILQ_HEAD(, job) waiting;
};

static int finished[2] = { -1, -1 };

static void *work(void *context)
{
	struct workers *workers = context;

	for (;;) {
		struct job *job;

		pthread_mutex_lock(&workers->lock);
		while (!(job = STAILQ_FIRST(&workers->waiting)))
			pthread_cond_wait(&workers->wanted, &workers->lock);
		STAILQ_REMOVE_HEAD(&workers->waiting, link);
		pthread_mutex_unlock(&workers->lock);

		job->work(job->context);
		write_all(finished[1], &job, sizeof(job));
	}
	return NULL;
}

static void on_finished(evutil_socket_t fd, short what, void *context)
{
	struct job *jobs[256];
	ssize_t size = read(fd, jobs, sizeof(jobs));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*jobs); i++)
		jobs[i]->done(jobs[i]->context);
}

struct workers *workers_start(unsigned int count)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));
	pthread_t thread;
	int error = 0;

	pthread_mutex_init(&workers->lock, NULL);
	pthread_cond_init(&workers->wanted, NULL);
	STAILQ_INIT(&workers->waiting);
	if (finished[0] < 0) {
		if (pipe2(finished, O_CLOEXEC))
			die("cannot start a thread: %s", strerror(errno));
		loop_watch(finished[0], EV_READ, on_finished, NULL);
	}
	while (!error && count--)
		error = pthread_create(&thread, NULL, work, workers);
	if (error)
		die("cannot start a thread: %s", strerror(error));
	return workers;
}

void workers_add(struct workers *workers, struct job *job)
{
	pthread_mutex_lock(&workers->lock);
	STAILQ_INSERT_TAIL(&workers->waiting, job, link);
	pthread_mutex_unlock(&workers->lock);
	pthread_cond_signal(&workers->wanted);
}
