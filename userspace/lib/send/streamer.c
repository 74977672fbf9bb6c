// SPDX-License-Identifier: GPL-2.0
/*
 * Taking snapshots and sending them are independent. A snapshot replaces the totals
 * and adds its new intervals to the backlog; the link is given whatever it lacks each
 * time that it is ready. So a slow link gets fewer updates, and no queue grows.
 */
#include <errno.h>
#include <signal.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/send/backlog.h"
#include "lib/send/netlink.h"
#include "lib/send/streamer.h"
#include "lib/stream/capture.h"

/* Milliseconds from an event to its update, which those that follow it share */
#define EVENT_DELAY 20

/**
 * struct streamer - the state of the loop
 * @recording: that of the last snapshot
 * @last_interval: the last of its intervals that was read
 * @totals: the last snapshot's records of interval 0
 * @sent: those that this connection has
 * @totals_end: the place of their end in its stream, or 0 while they are unsent
 * @totals_safe: they were acknowledged
 * @resend: the destination may lack anything, so it gets all that the kernel has
 * @resend_below: during such a snapshot, the first interval that the backlog has
 * @frames: on their way to the link
 * @error: of the last attempt at a snapshot
 * @handed_over: the snapshot that was read last is the last of its recording
 * @hastened: an event has brought the next update forward
 * @overrun: an overrun was reported
 * @ending: a signal came, and the last snapshot has been asked for
 */
struct streamer {
	const struct stream_settings *settings;
	struct netlink netlink;
	struct uplink uplink;
	struct backlog backlog;
	struct event_base *loop;
	struct event *news, *next_update, *next_resend, *deadline;

	uint64_t recording;
	uint32_t last_interval;
	struct capture totals, sent;
	uint64_t totals_end;
	bool totals_safe;
	bool resend;
	uint32_t resend_below;
	struct buffer frames;

	int error;
	bool handed_over, hastened, overrun, ending;
	enum stream_outcome outcome;
};

static void on_news(evutil_socket_t fd, short what, void *context)
{
	struct streamer *s = context;
	enum netlink_news news = netlink_news(&s->netlink);

	(void)fd, (void)what;
	if (news == NEWS_OVERRUN && !s->overrun) {
		message("netlink events came too fast to read; a snapshot makes up for them");
		s->overrun = true;
	}
	if (news != NEWS_NONE && !s->hastened && !s->ending) {
		timer_set(s->next_update, EVENT_DELAY);
		s->hastened = true;
	}
}

static void detach(struct streamer *s)
{
	if (s->news)
		event_free(s->news);
	s->news = NULL;
	netlink_close(&s->netlink);
}

static int attach(struct streamer *s)
{
	int fd = netlink_open(&s->netlink) ?: netlink_subscribe(&s->netlink);

	if (fd < 0)
		return fd;
	s->news = must(event_new(s->loop, fd, EV_READ | EV_PERSIST, on_news, s));
	event_add(s->news, NULL);
	return 0;
}

/* The kernel has forgotten the old recording, so these totals are its last. */
static void change_recording(struct streamer *s, uint64_t recording)
{
	for (size_t i = 0; i < s->totals.count && !s->totals_safe; i++)
		backlog_add(&s->backlog, &s->totals.slots[i]->record);
	capture_free(&s->totals);
	capture_free(&s->sent);
	s->recording = recording;
	s->last_interval = 0;
	s->resend_below = 0;
}

static void take_record(void *context, const struct record *record)
{
	uint32_t interval = record->key.interval;
	struct streamer *s = context;

	if (record->key.recording != s->recording)
		change_recording(s, record->key.recording);
	if (!interval) {
		capture_add(&s->totals, record, false);
		s->totals_end = 0;
		s->totals_safe = false;
	} else if (interval < s->resend_below) {
		frame_write(&s->frames, record, s->settings->form);
	} else if (interval > s->last_interval) {
		if (interval > s->last_interval + 1)
			message("profbuf.ko folded intervals %u to %u into the totals before they were read; raise its interval_bytes to keep more",
				s->last_interval + 1, interval - 1);
		backlog_add(&s->backlog, record);
		/* A seal ends its interval. */
		s->last_interval =
			record->key.type == PROFBUF_RECORD_SEAL ? interval : interval - 1;
	}
}

/* A storm of resets could keep this going, so it settles for the last recording that ended. */
static int follow(struct streamer *s, const struct snapshot_request *request)
{
	for (int attempt = 0; attempt < 16; attempt++) {
		int error = netlink_snapshot(&s->netlink, request);

		s->handed_over &= !!error;
		if (!error || !netlink_read_ended(&s->netlink, request))
			return error;
		s->handed_over = true;
	}
	return 0;
}

static int take_snapshot(struct streamer *s, bool whole)
{
	const struct snapshot_request request = {
		.follow = true,
		.recording = s->recording,
		.interval = whole ? 0 : s->last_interval,
		.deliver = take_record,
		.context = s,
	};
	int error = -ENOENT;

	s->resend_below = backlog_first_interval(&s->backlog, s->recording);
	if (s->resend_below > s->last_interval)
		s->resend_below = s->last_interval + 1;

	if (s->news)
		error = follow(s, &request);
	/* A profbuf.ko that was loaded again is another family. */
	if (error == -ENOENT) {
		if (s->news && s->recording && !s->handed_over) {
			message("profbuf.ko was unloaded before its last snapshot was read, so the counts since the one before are lost");
			s->backlog.lost_totals = true;
		}
		detach(s);
		error = attach(s) ?: follow(s, &request);
	}
	/* After those two, the socket is still good, and goes on following. */
	if (error && error != -EBUSY && error != -ENOMEM)
		detach(s);
	return error;
}

static void send_total(struct streamer *s, const struct record *record)
{
	if (capture_add(&s->sent, record, false) == CAPTURE_NEW ||
	    record->key.type == PROFBUF_RECORD_SEAL)
		frame_write(&s->frames, record, s->settings->form);
}

static void send_changes(struct streamer *s)
{
	const struct key seal = { .recording = s->recording, .type = PROFBUF_RECORD_SEAL };

	backlog_send(&s->backlog, &s->uplink);
	if (s->totals_end)
		return;
	/* Keys that are new since the first snapshot come after the seal's. */
	for (size_t i = 0; i < s->totals.count; i++) {
		if (key_compare(&s->totals.slots[i]->record.key, &seal))
			send_total(s, &s->totals.slots[i]->record);
	}
	send_total(s, capture_find(&s->totals, &seal));
	s->totals_end = uplink_write(&s->uplink, &s->frames);
	buffer_free(&s->frames);
}

static void update(struct streamer *s)
{
	bool ready = uplink_is_ready(&s->uplink), whole = ready && s->resend;
	int error = take_snapshot(s, whole);

	if (error && !s->totals.count)
		die("cannot take a snapshot: %s", netlink_problem(error));
	if (error && error != s->error)
		message("waiting for the next snapshot: %s", netlink_problem(error));
	/* What is held can go now, and the intervals once the kernel answers again. */
	if (!error && s->error && !whole)
		s->resend = true;
	s->error = error;

	if (whole) {
		capture_free(&s->sent);
		s->totals_end = 0;
		s->resend = false;
	}
	if (ready)
		send_changes(s);
	s->resend |= backlog_trim(&s->backlog);
	s->hastened = false;
	if (!s->ending)
		timer_set(s->next_update, s->settings->period);
}

static void on_update(evutil_socket_t fd, short what, void *context)
{
	(void)fd, (void)what;
	update(context);
}

static void on_resend(evutil_socket_t fd, short what, void *context)
{
	struct streamer *s = context;

	(void)fd, (void)what;
	s->resend = true;
}

static void on_connected(void *context)
{
	struct streamer *s = context;

	backlog_rewind(&s->backlog);
	s->totals_end = 0;
	s->resend = true;
	update(s);
}

static void on_progress(void *context)
{
	struct streamer *s = context;

	backlog_acknowledge(&s->backlog, s->uplink.acknowledged);
	s->totals_safe |= s->totals_end && s->totals_end <= s->uplink.acknowledged;
	if (!uplink_is_ready(&s->uplink))
		return;
	if (s->resend) {
		update(s);
	} else if (!s->totals_end) {
		send_changes(s);
	} else if (s->ending && s->totals_safe) {
		s->outcome = s->error || s->backlog.lost_totals ? STREAM_PARTIAL : STREAM_ARRIVED;
		event_base_loopbreak(s->loop);
		return;
	}
	if (s->settings->to.kind == TO_LINE && !s->ending && uplink_is_ready(&s->uplink) &&
	    !evtimer_pending(s->next_resend, NULL))
		timer_set(s->next_resend, s->settings->resend);
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
	struct streamer *s = context;

	(void)fd, (void)what;
	message("the last snapshot did not reach %s; save it with 'profbuf snapshot -o FILE'",
		s->settings->to.text);
	event_base_loopbreak(s->loop);
}

static void on_signal(evutil_socket_t number, short what, void *context)
{
	struct streamer *s = context;

	if (s->ending) {
		on_deadline(number, what, s);
		return;
	}
	s->ending = true;
	evtimer_del(s->next_update);
	evtimer_del(s->next_resend);
	update(s);
	if (s->error)
		message("there is no last snapshot, so the one before it stands");
	if (!s->uplink.up)
		message("waiting up to %g s for %s; a second signal gives up",
			s->settings->timeout / 1000.0, s->settings->to.text);
	timer_set(s->deadline, s->settings->timeout);
	uplink_hurry(&s->uplink);
	on_progress(s);
}

/* epoll, libevent's first choice, refuses regular files. */
static struct event_base *new_loop(void)
{
	struct event_config *config = must(event_config_new());
	struct event_base *loop;

	event_config_require_features(config, EV_FEATURE_FDS);
	loop = must(event_base_new_with_config(config));
	event_config_free(config);
	return loop;
}

enum stream_outcome stream_until_signal(const struct stream_settings *settings)
{
	struct streamer s = {
		.settings = settings,
		.uplink = { .to = &settings->to,
			    .patience = settings->timeout,
			    .connected = on_connected,
			    .progressed = on_progress,
			    .context = &s },
		.loop = new_loop(),
		.outcome = STREAM_FAILED,
	};
	struct event *terminate = must(evsignal_new(s.loop, SIGTERM, on_signal, &s));
	struct event *interrupt = must(evsignal_new(s.loop, SIGINT, on_signal, &s));

	signal(SIGPIPE, SIG_IGN);
	evsignal_add(terminate, NULL);
	evsignal_add(interrupt, NULL);
	s.next_update = must(evtimer_new(s.loop, on_update, &s));
	s.next_resend = must(evtimer_new(s.loop, on_resend, &s));
	s.deadline = must(evtimer_new(s.loop, on_deadline, &s));
	backlog_init(&s.backlog, settings->form, settings->backlog);
	uplink_start(&s.uplink, s.loop);
	update(&s);
	event_base_dispatch(s.loop);

	uplink_stop(&s.uplink);
	detach(&s);
	backlog_free(&s.backlog);
	capture_free(&s.totals);
	capture_free(&s.sent);
	event_free(s.deadline);
	event_free(s.next_resend);
	event_free(s.next_update);
	event_free(interrupt);
	event_free(terminate);
	event_base_free(s.loop);
	return s.outcome;
}
