// SPDX-License-Identifier: GPL-2.0
/*
 * The sender's main loop. Taking snapshots and sending them are independent: a snapshot replaces
 * the totals and adds its new intervals to the backlog, and the link is given whatever it lacks
 * each time that it is ready. So a slow link gets fewer updates, and no queue grows.
 */
#include "lib/net/sender.h"

/* Milliseconds from a netlink event to its update. Events in that time share the update. */
#define EVENT_DELAY 20

/* Of requests in one update, which a storm of resets could otherwise keep going */
#define MAX_ATTEMPTS 16

struct sender {
	const struct sender_settings *settings;
	struct sender_link link;
	struct backlog backlog;
	struct event *next_update, *next_resend, *deadline;
	bool update_soon; /* a netlink event has brought the next update forward */
	bool ending; /* a signal came, and the last snapshot has been asked for */
	enum sender_outcome outcome;

	/* What has been read from the kernel: */
	struct netlink netlink;
	struct event *events; /* NULL unless @netlink is open */
	bool overrun; /* of the events; it is reported once */
	int error; /* of the last attempt at a snapshot */
	uint64_t recording; /* of the last snapshot */
	uint32_t last_interval; /* the last of its intervals that was read */
	struct capture totals; /* its records of interval 0 */
	bool reading_ended; /* the records now arriving are from netlink_read_ended() */
	bool unfinished; /* the recording's last snapshot is neither read nor reported lost */
	bool refused; /* a running profbuf.ko has refused a snapshot since the last record */
	bool lost_counts;

	/* What has been sent: */
	struct capture sent; /* the totals that this connection has */
	uint64_t totals_end; /* the offset of their end in its stream, or 0 while they are unsent */
	bool totals_acked;
	bool resend; /* the destination may lack anything, so it gets all that the kernel has */
	uint32_t resend_below; /* in such a snapshot, the first interval that the backlog has */
	struct buffer frames; /* on their way to the link */
};

static void on_netlink_event(evutil_socket_t fd, short what, void *context)
{
	struct sender *s = context;

	if (netlink_drain_events(&s->netlink) && !s->overrun) {
		message("netlink events came too fast to read; a snapshot makes up for them");
		s->overrun = true;
	}
	if (!s->update_soon && !s->ending) {
		timer_set(s->next_update, EVENT_DELAY);
		s->update_soon = true;
	}
}

static void report_lost_counts(struct sender *s)
{
	message("profbuf.ko was unloaded before its last snapshot was read, so the counts since the one before are lost");
	s->lost_counts = true;
	s->unfinished = false;
}

/* The kernel has forgotten the old recording, so the backlog must hold its totals. */
static void change_recording(struct sender *s, uint64_t recording)
{
	if (s->unfinished)
		report_lost_counts(s);
	if (!s->totals_acked)
		for_each_value(record, s->totals.records)
			backlog_add(&s->backlog, record);
	capture_free(&s->totals);
	capture_free(&s->sent);
	s->recording = recording;
	s->last_interval = 0;
	s->resend_below = 0;
}

static void take_record(void *context, const struct record *record)
{
	bool seal = record->key.type == PROFBUF_RECORD_SEAL;
	uint32_t interval = record->key.interval;
	struct sender *s = context;

	if (record->key.recording != s->recording)
		change_recording(s, record->key.recording);
	s->refused = false;
	if (!interval) {
		capture_add(&s->totals, record);
		s->totals_end = 0;
		s->totals_acked = false;
		s->unfinished = !(s->reading_ended && seal);
	} else if (interval < s->resend_below) {
		frame_write(&s->frames, record, s->settings->to.form);
	} else if (interval > s->last_interval) {
		if (interval > s->last_interval + 1)
			message("profbuf.ko folded intervals %u to %u into the totals before they were read; raise its interval_bytes to keep more",
				s->last_interval + 1, interval - 1);
		backlog_add(&s->backlog, record);
		s->last_interval = seal ? interval : interval - 1;
	}
}

/* Takes a snapshot, after the last snapshots of any recordings that have ended. */
static int follow(struct sender *s, const struct snapshot_request *request)
{
	for (int attempt = 0;; attempt++) {
		int error;

		s->reading_ended = false;
		error = netlink_snapshot(&s->netlink, request);
		s->refused |= error && error != -EUNLOADING && error != -ENOENT;
		if (!error || attempt == MAX_ATTEMPTS)
			return error == -ESTALE ? 0 : error;
		s->reading_ended = true;
		if (!netlink_read_ended(&s->netlink, request))
			return error;
	}
}

/* A profbuf.ko that is loaded again is another netlink family, and needs new sockets. */
static int reopen_netlink(struct sender *s)
{
	int fd;

	if (s->unfinished || s->refused)
		report_lost_counts(s);
	s->refused = false;
	if (s->events)
		event_free(s->events);
	netlink_close(&s->netlink);
	fd = netlink_open(&s->netlink) ?: netlink_subscribe(&s->netlink);
	s->events = fd < 0 ? NULL : loop_watch(fd, EV_READ, on_netlink_event, s);
	return MIN(fd, 0);
}

static int take_snapshot(struct sender *s, bool whole)
{
	const struct snapshot_request request = {
		.follow = true,
		.recording = s->recording,
		.interval = whole ? 0 : s->last_interval,
		.deliver = take_record,
		.context = s,
	};
	uint32_t first_held = backlog_first_interval(&s->backlog, s->recording);
	int error;

	s->resend_below = MIN(first_held, s->last_interval + 1);
	error = s->events ? follow(s, &request) : -ENOENT;
	/*
	 * The kernel keeps last snapshots only for an open socket, so close it only once the family
	 * has gone. While profbuf.ko unloads, it refuses snapshots even before it has kept the last
	 * one. It then sends an event, and the update after that reads the last snapshot.
	 */
	if (error != -ENOENT)
		return error;
	return reopen_netlink(s) ?: follow(s, &request);
}

static void send_changes(struct sender *s)
{
	const struct key seal = { .recording = s->recording, .type = PROFBUF_RECORD_SEAL };
	const struct record *last = capture_find(&s->totals, &seal);

	backlog_send(&s->backlog, &s->link);
	if (s->totals_end)
		return;
	/* The seal must go last, but keys that are new since the first snapshot lie after it. */
	for_each_value(record, s->totals.records)
		if (record != last && capture_add(&s->sent, record) == CAPTURE_NEW)
			frame_write(&s->frames, record, s->settings->to.form);
	if (last)
		frame_write(&s->frames, last, s->settings->to.form);
	s->totals_end = link_write(&s->link, buffer_span(&s->frames));
	buffer_free(&s->frames);
}

static void update(struct sender *s)
{
	bool ready = link_is_ready(&s->link), whole = ready && s->resend;
	int error = take_snapshot(s, whole);

	if (error && !s->totals.records.count)
		die("cannot take a snapshot: %s", netlink_problem(error));
	if (error && error != s->error)
		message("waiting for the next snapshot: %s", netlink_problem(error));
	/* A resend while the kernel did not answer lacked its intervals, so make another. */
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
	s->update_soon = false;
	if (!s->ending)
		timer_set(s->next_update, s->settings->period);
}

static void on_update(evutil_socket_t fd, short what, void *context)
{
	update(context);
}

static void on_resend(evutil_socket_t fd, short what, void *context)
{
	struct sender *s = context;

	s->resend = true;
}

static void on_connected(void *context)
{
	struct sender *s = context;

	backlog_rewind(&s->backlog);
	s->totals_end = 0;
	s->resend = true;
	update(s);
}

static void on_progress(void *context)
{
	struct sender *s = context;

	backlog_acknowledge(&s->backlog, s->link.acked);
	s->totals_acked |= s->totals_end && s->totals_end <= s->link.acked;
	if (!link_is_ready(&s->link))
		return;
	if (s->resend) {
		update(s);
	} else if (!s->totals_end) {
		send_changes(s);
	} else if (s->ending && s->totals_acked) {
		bool partial = s->error || s->lost_counts || s->backlog.lost_totals;

		s->outcome = partial ? SENDER_PARTIAL : SENDER_ARRIVED;
		event_base_loopbreak(main_loop);
	}
	if (s->settings->to.kind == TO_LINE && !s->ending && link_is_ready(&s->link) &&
	    !evtimer_pending(s->next_resend, NULL))
		timer_set(s->next_resend, s->settings->resend);
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
	struct sender *s = context;

	message("the last snapshot did not reach %s; save it with 'profbuf snapshot -o FILE'",
		s->settings->to.text);
	event_base_loopbreak(main_loop);
}

static void on_signal(evutil_socket_t number, short what, void *context)
{
	struct sender *s = context;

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
	if (!s->link.up)
		message("waiting up to %g s for %s; a second signal gives up",
			s->settings->timeout / 1000.0, s->settings->to.text);
	timer_set(s->deadline, s->settings->timeout);
	link_hurry(&s->link);
	on_progress(s);
}

enum sender_outcome sender_run(const struct sender_settings *settings)
{
	static struct sender s;

	/* epoll, libevent's first choice, refuses regular files. */
	loop_init(EV_FEATURE_FDS, on_signal, &s);
	s = (struct sender){
		.settings = settings,
		.link = { &settings->to, settings->timeout, on_connected, on_progress, &s },
		.backlog = { .form = settings->to.form, .limit = settings->backlog_kib << 10 },
		.next_update = timer_new(on_update, &s),
		.next_resend = timer_new(on_resend, &s),
		.deadline = timer_new(on_deadline, &s),
	};
	link_start(&s.link);
	update(&s);
	event_base_dispatch(main_loop);
	return s.outcome;
}
