// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/collect/workers.h"

STAILQ_HEAD(jobs, job);

struct workers {
	pthread_mutex_t lock; /* protects the lists and @stopping */
	pthread_cond_t wanted;
	struct jobs waiting, finished;
	bool stopping;

	int bell; /* an eventfd, rung for each finished job */
	struct event *listener;
	unsigned int count;
	pthread_t threads[];
};

static struct job *take(struct jobs *jobs)
{
	struct job *job = STAILQ_FIRST(jobs);

	if (job)
		STAILQ_REMOVE_HEAD(jobs, link);
	return job;
}

static void *work(void *context)
{
	struct workers *workers = context;

	pthread_mutex_lock(&workers->lock);
	while (!workers->stopping) {
		struct job *job = take(&workers->waiting);

		if (!job) {
			pthread_cond_wait(&workers->wanted, &workers->lock);
			continue;
		}
		pthread_mutex_unlock(&workers->lock);
		job->work(job->context);
		pthread_mutex_lock(&workers->lock);
		STAILQ_INSERT_TAIL(&workers->finished, job, link);
		eventfd_write(workers->bell, 1);
	}
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

static void on_bell(evutil_socket_t fd, short what, void *context)
{
	struct jobs finished = STAILQ_HEAD_INITIALIZER(finished);
	struct workers *workers = context;
	struct job *job;
	eventfd_t rings;

	(void)what;
	eventfd_read(fd, &rings);
	pthread_mutex_lock(&workers->lock);
	STAILQ_CONCAT(&finished, &workers->finished);
	pthread_mutex_unlock(&workers->lock);
	while ((job = take(&finished)))
		job->done(job->context);
}

struct workers *workers_start(struct event_base *base, unsigned int count)
{
	struct workers *workers = xcalloc(1, sizeof(*workers) + count * sizeof(pthread_t));
	int error;

	pthread_mutex_init(&workers->lock, NULL);
	pthread_cond_init(&workers->wanted, NULL);
	STAILQ_INIT(&workers->waiting);
	STAILQ_INIT(&workers->finished);
	workers->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	error = workers->bell < 0 ? errno : 0;
	for (; !error && workers->count < count; workers->count++)
		error = pthread_create(&workers->threads[workers->count], NULL, work, workers);
	if (error)
		die("cannot start a thread: %s", strerror(error));
	workers->listener =
		must(event_new(base, workers->bell, EV_READ | EV_PERSIST, on_bell, workers));
	event_add(workers->listener, NULL);
	return workers;
}

void workers_add(struct workers *workers, struct job *job)
{
	pthread_mutex_lock(&workers->lock);
	STAILQ_INSERT_TAIL(&workers->waiting, job, link);
	pthread_mutex_unlock(&workers->lock);
	pthread_cond_signal(&workers->wanted);
}

void workers_stop(struct workers *workers)
{
	pthread_mutex_lock(&workers->lock);
	workers->stopping = true;
	pthread_mutex_unlock(&workers->lock);
	pthread_cond_broadcast(&workers->wanted);
	for (unsigned int i = 0; i < workers->count; i++)
		pthread_join(workers->threads[i], NULL);
	event_free(workers->listener);
	close(workers->bell);
	free(workers);
}
