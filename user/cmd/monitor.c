// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cmd/commands.h"
#include "cmd/jobs/focus.h"
#include "cmd/live.h"
#include "cmd/record.h"
#include "cmd/runs.h"
#include "cmd/target.h"
#include "collect/core_events.h"
#include "collect/facts.h"
#include "collect/names/namer.h"
#include "collect/names/objects.h"
#include "collect/pebs.h"
#include "collect/precedence.h"
#include "collect/readers.h"
#include "collect/session.h"
#include "collect/signals.h"
#include "collect/stream.h"
#include "collect/tiering.h"

enum {
	TICK_MS = 240,
	MATCH_AGAIN_MS = 100,
	/* While a snapshot waits for names, the later ones must fit in the module and the socket. */
	HOLD_SNAPSHOTS = 32,
	HOLD_MIN_MS = 300,
	HOLD_AGAIN_MS = 10,
	LAST_SNAPSHOT_MS = 10000,
	COMMAND_GRACE_MS = 5000,
	/* The service stays away between the experiments of a script's loop. */
	CALM_TICKS = 8,
	PRUNE_TICKS = 250
};

struct monitor {
	const struct options *options;
	struct setup setup;
	struct target target;
	struct focus focus;
	struct live live;
	struct signals signals;
	struct readers readers;
	struct stream *stream;
	struct page_account *pages;
	struct pebs *pebs;
	struct record record;

	uint64_t deadline_ns; /* by the monotonic clock: of --duration, then of the last snapshot */
	uint64_t last_end_ns; /* a snapshot that ends after this is the last that is wanted */
	uint64_t taken;
	bool enough; /* --count or --duration is met */
	bool stopping;
	bool hung_up; /* unlike SIGINT and SIGTERM, that does not mean that the user has enough */
	bool backlog; /* snapshots are waiting that no descriptor will announce */
	bool held; /* the stream's snapshot waits for the names of its samples */
	bool output_failed; /* but the recording goes on */
	bool failed;
	bool signalled;
	bool stepped_aside; /* the service has stopped for an experiment */
	struct caught caught; /* not yet passed on to the command */
};

static enum pf_busy_policy busy_policy(const struct options *options)
{
	return options->force ? PF_BUSY_FORCE : options->skip_busy ? PF_BUSY_SKIP : PF_BUSY_REFUSE;
}

/* Makes every check, and leaves the command ready but not running. */
static int prepare(struct monitor *m, struct error *err)
{
	const struct options *options = m->options;
	struct setup *setup = &m->setup;
	struct run *run = &setup->run;

	if (options->force && options->skip_busy)
		return fail_usage(err,
				  "--force takes busy boxes and --skip-busy leaves them; give one");
	if (setup_detect(setup, options, err) ||
	    target_choose(&m->target, options, &run->application, err) ||
	    focus_init(&m->focus, run, options, true, err) ||
	    live_open(&m->live, options, run, err) || setup_connect(setup, err))
		return -1;
	if (!options->service)
		precedence_take();
	if (session_check_free(&setup->module, err) ||
	    config_apply(&setup->config, &run->topology, err) ||
	    cpu_list_parse(&m->readers.wanted, "reader-cpu", options->reader_cpus, &run->topology,
			   err) ||
	    setup_plan_options(setup, options, err) || signals_open(&m->signals, err))
		return -1;
	if (m->target.kind == TARGET_COMMAND &&
	    launch_prepare(&m->target.launch, run->application, &m->signals.original,
			   m->live.for_programs, err))
		return -1;

	m->readers.members = m->target.members;
	/* After the command is forked and before the namer is, so that only the namer moves too. */
	readers_join(&m->readers);
	if (run->sampling.periods[SAMPLE_LOAD])
		namer_start();
	facts_collect(run);
	run_set_fact(run, "command_line", "%s", options->command_line);
	if (session_open(&setup->module, run, busy_policy(options), err) ||
	    (m->target.members && members_connect(m->target.members, err)))
		return -1;
	m->pebs = pebs_open(run, m->target.members, &setup->module);
	m->stream = stream_open(&setup->module, run, err);
	return m->stream ? record_open(&m->record, run, options, &setup->config, err) : -1;
}

static int watch(struct monitor *m, struct error *err)
{
	if (m->target.kind == TARGET_COMMAND)
		return session_watch(&m->setup.module, &m->target.launch.pid, 1, err);
	for (bool first = true; m->target.kind != TARGET_MACHINE; first = false) {
		int found =
			target_attach(&m->target, m->options, &m->setup.module, &m->setup.run, err);

		if (found)
			return MIN(found, 0);
		if (first)
			note("waiting for a process that matches");
		if (signals_wait(&m->signals, MATCH_AGAIN_MS).signal)
			return fail(err,
				    "stopped before any process matched; nothing was recorded");
	}
	return 0;
}

static int start(struct monitor *m, struct error *err)
{
	uint64_t length = layout_snapshot_ns(&m->setup.run.layout);
	uint64_t duration = m->options->duration_ns;
	uint64_t whole = (duration + length / 2) / length * length;
	struct pf_start_time started;

	if (live_spool(&m->live, err) || watch(m, err) ||
	    readers_place(&m->readers, &m->setup.module, &m->setup.run, err))
		return -1;
	pebs_start(m->pebs);
	if (session_start(&m->setup.module, &started, err))
		return -1;
	pebs_set_origin(m->pebs, started.monotonic_ns);
	m->setup.run.started_ns = (int64_t)started.realtime_ns;
	m->deadline_ns = m->last_end_ns = UINT64_MAX;
	/* If --duration is a whole number of snapshots, stop after the last, not by the clock. */
	if (duration && MAX(whole, duration) - MIN(whole, duration) < NS_PER_MS / 2)
		m->last_end_ns = whole - length / 2;
	else if (duration)
		m->deadline_ns = monotonic_ns_at(m->setup.run.started_ns) + duration;

	m->pages = tiering_start(&m->setup.run, m->target.members, err);
	m->record.on_mark = session_cut;
	m->record.renew_facts = facts_add_tiering;
	if (!m->pages || record_start(&m->record, err))
		return -1;
	if (m->options->events.nr && !m->options->path && !m->options->view && !m->options->online)
		tiering_read_rarely(m->pages);
	live_begin(&m->live);
	if (m->target.kind == TARGET_COMMAND)
		launch_release(&m->target.launch);
	return 0;
}

static bool is_last(const struct monitor *m, const struct snapshot *snapshot)
{
	return m->stopping || m->taken + 1 == m->options->count ||
	       snapshot->span.end_ns > m->last_end_ns;
}

static int take(struct monitor *m, struct snapshot *snapshot, struct error *err)
{
	tiering_fill(m->pages, snapshot, is_last(m, snapshot));
	pebs_fill(m->pebs, snapshot);
	for (size_t i = 0; i < m->stream->assembly.nr_lost_cpus; i++)
		pebs_reopen(m->pebs, m->stream->assembly.lost_cpus[i]);
	core_events_tell_shared(&m->setup.run, &m->stream->assembly.shared);
	if (focus_apply(&m->focus, snapshot, true, err) || record_add(&m->record, snapshot, err))
		return -1;
	/* A snapshot that a mark has split counts once, so marks do not shorten a run. */
	if (snapshot->span.end_ns % layout_snapshot_ns(&m->setup.run.layout) == 0)
		m->enough =
			++m->taken == m->options->count || snapshot->span.end_ns > m->last_end_ns;

	if (!live_show(&m->live, snapshot, err))
		return 0;
	/* An experiment that is under way is worth recording, even if nobody can see it. */
	note("%s; the recording goes on", err->text);
	m->output_failed = true;
	return 0;
}

/* No snapshot that is wanted can be lost behind the last, so that one waits longest. */
static bool must_hold(struct monitor *m, const struct snapshot *snapshot)
{
	bool last = is_last(m, snapshot);
	uint64_t usual = MAX(HOLD_SNAPSHOTS * layout_snapshot_ns(&m->setup.run.layout),
			     HOLD_MIN_MS * NS_PER_MS);

	return pebs_awaits(m->pebs, snapshot,
			   last ? NAME_PATIENCE_NS : MIN(usual, NAME_PATIENCE_NS));
}

/* Gives 1 once the session's last snapshot has come. */
static int take_waiting(struct monitor *m, struct error *err)
{
	/* If snapshots come faster than they can be shown, signals must still be seen. */
	uint64_t until = clock_ns(CLOCK_MONOTONIC_COARSE) + TICK_MS * NS_PER_MS;
	struct assembly *assembly = &m->stream->assembly;

	do {
		int ret = m->held ? 1 : stream_next(m->stream, err);

		m->held = ret > 0 && must_hold(m, &assembly->snapshot);
		m->backlog = ret > 0 && !m->held;
		if (ret <= 0)
			return ret;
		if (m->stopping)
			m->deadline_ns = until + LAST_SNAPSHOT_MS * NS_PER_MS;
		if (m->held)
			return 0;
		if (assembly->snapshot.span.covered_ns && take(m, &assembly->snapshot, err))
			return -1;
		if (assembly->final || m->enough)
			return 1;
	} while (clock_ns(CLOCK_MONOTONIC_COARSE) < until);
	return 0;
}

/* Waits for something to happen. True if that is a reason to stop. */
static bool wait_for_news(struct monitor *m)
{
	struct target *target = &m->target;
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	uint64_t left = m->deadline_ns > now && !m->backlog ? m->deadline_ns - now : 0;
	uint64_t tick = (m->held ? HOLD_AGAIN_MS : TICK_MS) * NS_PER_MS;
	struct timespec timeout = { .tv_nsec = (long)MIN(left, tick) };
	struct pollfd fds[] = { { .fd = m->signals.fd, .events = POLLIN },
				{ .fd = target->attachment.fd, .events = POLLIN },
				{ .fd = m->held ? -1 : stream_fd(m->stream), .events = POLLIN },
				{ .fd = pebs_fd(m->pebs), .events = POLLIN } };

	ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL);
	pebs_drain(m->pebs, fds[3].revents);
	if (fds[0].revents) {
		struct caught caught = signals_wait(&m->signals, 0);

		if (caught.signal)
			m->caught = caught;
		m->signalled |= caught.signal != 0;
		m->hung_up |= caught.signal == SIGHUP && !m->stopping;
		if (caught.signal ||
		    (target->kind == TARGET_COMMAND && launch_reap(&target->launch)))
			return true;
	}
	if (m->options->service && !m->stopping && precedence_is_wanted())
		return m->stepped_aside = true;
	if (target->kind == TARGET_CGROUP)
		return target_cgroups_are_gone(m->options);
	return target->kind == TARGET_RUNNING && (fds[1].revents || fds[1].fd < 0) &&
	       !attachment_follow(&target->attachment);
}

static int take_snapshots(struct monitor *m, struct error *err)
{
	for (;;) {
		bool over = wait_for_news(m);
		uint64_t deadline_ns = m->deadline_ns;
		bool late = clock_ns(CLOCK_MONOTONIC) >= deadline_ns;
		int ret;

		if (!m->stopping && (over || late)) {
			late = false;
			if (session_stop(&m->setup.module, err))
				return -1;
			m->stopping = true;
			m->deadline_ns = clock_ns(CLOCK_MONOTONIC) + LAST_SNAPSHOT_MS * NS_PER_MS;
		}
		ret = take_waiting(m, err);
		if (ret)
			return MIN(ret, 0);
		if (recorder_check(m->record.recorder, err) ||
		    (m->target.members &&
		     members_tidy(m->target.members, clock_ns(CLOCK_MONOTONIC), err)) ||
		    (!m->stopping &&
		     readers_place(&m->readers, &m->setup.module, &m->setup.run, err)))
			return -1;
		/* It may be pfnl that was held up. Then a snapshot came, and moved the deadline. */
		if (m->stopping && late && m->deadline_ns == deadline_ns)
			return fail(err, "the module did not send the last snapshot; see dmesg");
	}
}

/* Waits for the command, passing signals on. After a signal, or if not patient, only briefly. */
static void await_command(struct monitor *m, bool patient)
{
	struct launch *launch = &m->target.launch;
	uint64_t give_up = clock_ns(CLOCK_MONOTONIC) + COMMAND_GRACE_MS * NS_PER_MS;

	while (!launch_reap(launch)) {
		if (m->caught.signal) {
			if (!m->caught.from_terminal)
				launch_signal(launch, m->caught.signal);
			give_up = clock_ns(CLOCK_MONOTONIC) + COMMAND_GRACE_MS * NS_PER_MS;
			patient = false;
			m->signalled = true;
		} else if (!patient && clock_ns(CLOCK_MONOTONIC) > give_up) {
			note("the command still runs, as pid %d", launch->pid);
			return;
		}
		m->caught = signals_wait(&m->signals, TICK_MS);
	}
}

/* Gives the command's exit status, or -1 if it still runs or pfnl ended it. */
static int end_command(struct monitor *m)
{
	struct launch *launch = &m->target.launch;
	bool cut_short = !m->failed && !m->caught.signal && !launch_reap(launch);

	if (cut_short) {
		note("the run is complete, so the command is sent SIGTERM");
		launch_signal(launch, SIGTERM);
	} else if (m->failed && !launch_reap(launch)) {
		note("the command runs on, unwatched, as pid %d", launch->pid);
	}
	await_command(m, m->failed);
	return launch->pid || cut_short ? -1 : launch->status;
}

/* For failures after which the shutdown must go on. */
static void note_failure(struct monitor *m, const struct error *err)
{
	note("%s", err->text);
	m->failed = true;
}

/* One session. Sets *again if it ended only to let an experiment run. */
static int monitor_once(const struct options *options, bool *again, struct error *err)
{
	struct monitor m = { .options = options };
	int ret = prepare(&m, err) || start(&m, err) ? -1 : 0, status = -1;
	struct error later;

	if (!ret && take_snapshots(&m, &later)) {
		note_failure(&m, &later);
		run_set_fact(&m.setup.run, FACT_ABANDONED, "%s", later.text);
	}
	if (!ret)
		target_note_leftovers(&m.target);
	namer_stop();
	stream_close(m.stream);
	tiering_stop(m.pages);
	pebs_stop(m.pebs);
	module_disconnect(&m.setup.module);
	precedence_release();
	if (live_close(&m.live, &later))
		note_failure(&m, &later);
	if (!ret && m.target.kind == TARGET_COMMAND)
		status = end_command(&m);
	target_free(&m.target);
	focus_free(&m.focus);
	readers_free(&m.readers);
	facts_add_own_cost(&m.setup.run);
	if (m.failed || m.stepped_aside)
		m.record.why_ended = m.failed ? "the service failed" :
						"the service stepped aside for an experiment";
	if (m.record.recorder && (m.failed || m.hung_up))
		recorder_distrust(m.record.recorder);
	if (record_close(&m.record, status, &later))
		note_failure(&m, &later);
	pebs_free(m.pebs);
	if (live_drain(&m.live, &m.signals, m.signalled, &later))
		note_failure(&m, &later);
	setup_free(&m.setup);
	if (ret)
		return ret;
	close(m.signals.fd);
	*again = m.stepped_aside && !m.signalled && !m.failed;
	return status > 0 ? status : m.failed || m.output_failed;
}

/* Gives false after a signal. */
static bool await_idle(const struct options *options, const struct signals *signals)
{
	if (precedence_try_idle())
		return true;
	note("stepping aside for an experiment");
	for (unsigned int tick = 0, calm = 0; calm < CALM_TICKS || !precedence_try_idle(); tick++) {
		if (signals_wait(signals, TICK_MS).signal)
			return false;
		calm = precedence_is_wanted() ? 0 : calm + 1;
		if (tick % PRUNE_TICKS == 0)
			service_prune(record_retention(options), UINT64_MAX);
	}
	note("recording again");
	return true;
}

static int check_service(const struct options *options, struct error *err)
{
	if (runs_are_named(options) || options->pids.nr || options->cgroups.nr ||
	    options->savename || options->overwrite || options->file)
		return fail_usage(
			err,
			"--service records the whole machine into files of its own; give no application, --savename or --file");
	if (options->time_ns && options->time_ns < NS_PER_SECOND)
		return fail_usage(err, "the service's --time is at least a second");
	return 0;
}

static int serve(const struct options *options, struct error *err)
{
	struct signals signals;
	int ret = 0;

	if (check_service(options, err) || precedence_offer(err) || signals_open(&signals, err))
		return -1;
	for (bool again = true; !ret && again && await_idle(options, &signals);)
		ret = monitor_once(options, &again, err);
	return ret;
}

static int monitor_run(const struct options *options, struct error *err)
{
	if (options->service)
		return serve(options, err);
	if (options->split_ns || options->max_bytes || options->max_age_ns)
		return fail_usage(err, "--split, --max-size and --max-age need --service");
	return monitor_once(options, &(bool){ false }, err);
}

const struct command command_monitor = {
	.name = "monitor",
	.summary = "Record a command, running programs or the machine, and show the path map",
	.arguments = "[-- COMMAND...]",
	.options =
		"app app-exist pid cgroup wait path pmu cpus reader-cpu by event time count duration online view option "
		"event-list no-samples sample-period explain savename overwrite service split max-size max-age quiet skip-busy force influx file format config with-arguments",
	.example = "sudo pfnl monitor --savename gups -- numactl --membind=4 ./gups-r",
	.run = monitor_run,
};
