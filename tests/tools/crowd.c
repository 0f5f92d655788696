// SPDX-License-Identifier: GPL-2.0
/*
 * usage: crowd FOLDER SEED FIRST_ROUND ROUNDS LANES
 *
 * In each round one process records, while others mark, list, read, lock and rename its run, and
 * are stalled and killed, as it is too. The recording must then be whole, or say that it was cut
 * off. All are forks that call pfnl's own code, since starting programs is slow in the twin.
 * The seed chooses what is done and when; how the processes interleave is up to the machine.
 */
#include <err.h>
#include <glib.h>
#include <inttypes.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../wait.h"
#include "support/fixture.h"

#include "base/clock.h"
#include "cmd/commands.h"
#include "store/recorder.h"
#include "store/recording.h"

enum {
	STEPS = 10,
	SNAPSHOT_MS = 50
};

enum deed {
	MARK,
	LIST,
	READ,
	LOCK,
	RENAME,
	STALL_RECORDER,
	DEEDS
};

/* Shared by the processes of a round. */
struct round {
	atomic_bool started, enough;
	atomic_uint added, renames;
	atomic_bool marked[STEPS];
	uint64_t seed;
	int number;
	char store[PATH_MAX / 2];
};

struct totals {
	atomic_uint rounds, killed, marks, reads, renames, victims;
};

static struct round *now;
static struct totals *totals;
static struct run run;
static struct error why;

#define must(condition) ((condition) ? (void)0 : give_up(#condition))

static _Noreturn void give_up(const char *condition)
{
	errx(1, "round %d: not so: %s (%s)", now->number, condition, why.text);
}

static void *shared(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static unsigned int draw(unsigned int below)
{
	return (unsigned int)(fixture_random(&now->seed) % below);
}

static pid_t start_child(void)
{
	pid_t pid = fork();

	must(pid >= 0);
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

static bool ends_well(pid_t pid)
{
	int status;

	return waitpid(pid, &status, 0) == pid && (!status || WTERMSIG(status) == SIGKILL);
}

/* The run's path after so many renames. */
static char *path_after(unsigned int renames)
{
	return xasprintf("%s/r%u.pfnl", now->store, renames);
}

static void make_snapshot(struct snapshot *snapshot, uint64_t number)
{
	uint64_t seed = number;

	fixture_snapshot(snapshot, &run, number);
	for (size_t i = 0; i < run.layout.nr_words; i++)
		snapshot->words[i] = fixture_random(&seed);
}

static void record(void)
{
	struct recorder *recorder = recorder_open(&run, "r0", false, RECORDER_LIVE, &why);
	struct snapshot snapshot;

	run.started_ns = (int64_t)clock_ns(CLOCK_REALTIME);
	must(recorder && !recorder_start(recorder, &why));
	snapshot_init(&snapshot, &run);
	for (now->started = true; !now->enough; now->added++) {
		make_snapshot(&snapshot, now->added);
		must(!recorder_add(recorder, &snapshot, &why));
		let_time_pass(SNAPSHOT_MS / 1e3, "the span of the snapshot");
	}
	must(!recorder_close(recorder, 0, &why));
}

/* Gives the number of snapshots, which must be the run's first ones, unchanged. */
static uint64_t read_through(struct source *source)
{
	const struct snapshot *read;
	struct snapshot wanted;
	uint64_t nr = 0;
	int ret;

	snapshot_init(&wanted, &run);
	for (; (ret = source_next(source, &read, &why)) > 0; nr++) {
		make_snapshot(&wanted, nr);
		must(read->number == nr &&
		     !memcmp(read->words, wanted.words, run.layout.nr_words * sizeof(uint64_t)));
	}
	why = ret ? why : source->damage;
	must(!ret && !source->nr_damaged && nr == source->tally.snapshots);
	snapshot_free(&wanted);
	return nr;
}

static int run_command(const struct command *command, char *argument)
{
	char *argv[] = { (char *)command->name, argument, NULL };
	struct options options = { 0 };

	must(!options_parse(&options, command, argument ? 2 : 1, argv, &why));
	options.typed_ns = (int64_t)clock_ns(CLOCK_REALTIME);
	return command->run(&options, &why);
}

/* As a program that is not pfnl might. */
static void hold_write_lock(const char *path)
{
	sqlite3 *db;

	sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL);
	sqlite3_exec(db, "BEGIN IMMEDIATE", NULL, NULL, NULL);
	let_time_pass(0.3, "the stall");
	sqlite3_close(db);
}

static void act(enum deed deed, int step)
{
	g_autofree char *path = path_after(now->renames), *text = xasprintf("%d", step);
	struct source *source;

	if (deed == MARK) {
		now->marked[step] = !run_command(&command_mark, text);
		must(now->marked[step] || now->enough);
	} else if (deed == LIST) {
		must(freopen("/dev/null", "w", stdout) && !run_command(&command_list, NULL));
	} else if (deed == READ) {
		source = recording_open(path, &why);
		must(source || access(path, F_OK));
		totals->reads += source && read_through(source);
	} else {
		hold_write_lock(path);
	}
}

static void rename_run(void)
{
	g_autofree char *from = path_after(now->renames), *to = path_after(now->renames + 1);

	must(!rename(from, to));
	now->renames++;
	totals->renames++;
}

/* Gives a process that may have been stopped or killed in the middle of its deed. */
static pid_t start_actor(enum deed deed, int step)
{
	static const int fates[] = { 0, 0, SIGSTOP, SIGKILL };
	int fate = fates[draw(ARRAY_SIZE(fates))];
	pid_t pid = start_child();

	if (!pid) {
		act(deed, step);
		_exit(0);
	}
	let_time_pass(draw(1U << draw(15)) / 1e6, "the moment of the signal");
	kill(pid, fate);
	totals->victims += fate != 0;
	return pid;
}

static bool has_mark(const struct run *read, int step)
{
	g_autofree char *text = xasprintf("%d", step);

	for (size_t i = 0; i < read->nr_marks; i++)
		if (!strcmp(read->marks[i].text, text))
			return true;
	return false;
}

static int take_verdict(void *sound, int nr, char **texts, char **names)
{
	(void)nr, (void)names;
	*(bool *)sound = !strcmp(texts[0], "ok");
	return !*(bool *)sound;
}

static void judge(bool killed)
{
	g_autofree char *path = path_after(now->renames);
	struct source *source = recording_open(path, &why);
	bool sound = false;
	uint64_t nr;
	sqlite3 *db;

	must(source);
	nr = read_through(source);
	must(!source->live && source->ending.closed == !killed && (killed || nr == now->added));
	for (int step = 0; !killed && step < STEPS; step++) {
		must(!now->marked[step] || has_mark(&source->run, step));
		totals->marks += now->marked[step];
	}
	source_close(source);
	sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL);
	sqlite3_exec(db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
	sqlite3_exec(db, "PRAGMA integrity_check", take_verdict, &sound, NULL);
	sqlite3_close(db);
	must(sound);
}

static void play_round(void)
{
	bool killed = !draw(4), stalled = false;
	pid_t recorder = start_child(), actors[STEPS] = { 0 };

	if (!recorder) {
		record();
		_exit(0);
	}
	EVENTUALLY(now->started);
	for (int step = 0; step < STEPS; step++) {
		enum deed deed = draw(DEEDS);

		let_time_pass(draw(250) / 1e3, "the moment of the deed");
		if (deed == RENAME)
			rename_run();
		else if (deed == STALL_RECORDER)
			kill(recorder, (stalled = !stalled) ? SIGSTOP : SIGCONT);
		else
			actors[step] = start_actor(deed, step);
	}
	/* Those that are stalled go on while the run ends. */
	now->enough = true;
	kill(recorder, killed ? SIGKILL : SIGCONT);
	let_time_pass(draw(100) / 1e3, "the rest of their stall");
	for (int step = 0; step < STEPS; step++)
		if (actors[step])
			kill(actors[step], SIGCONT);
	for (int step = 0; step < STEPS; step++)
		must(!actors[step] || ends_well(actors[step]));
	must(ends_well(recorder));
	judge(killed);
	totals->killed += killed;
	totals->rounds++;
}

static void play_lane(const char *folder, uint64_t seed, int first, int end, int lanes)
{
	for (int number = first; number < end; number += lanes) {
		now = shared(sizeof(*now));
		now->number = number;
		now->seed = seed << 32 | (uint64_t)number;
		snprintf(now->store, sizeof(now->store), "%s/round%d", folder, number);
		setenv("PFNL_STORE", now->store, 1);
		play_round();
		munmap(now, sizeof(*now));
	}
}

int main(int argc, char **argv)
{
	int first, end, lanes, status;
	bool failed = false;

	if (argc != 6)
		errx(2, "usage: crowd FOLDER SEED FIRST_ROUND ROUNDS LANES");
	first = (int)strtol(argv[3], NULL, 10);
	end = first + (int)strtol(argv[4], NULL, 10);
	lanes = (int)strtol(argv[5], NULL, 10);
	now = shared(sizeof(*now));
	totals = shared(sizeof(*totals));
	fixture_run(&run, (struct fixture){ .cores = 1, .chas = 2, .seconds = SNAPSHOT_MS / 1e3 });
	free(run.host);
	run.host = xstrdup(g_get_host_name());
	for (int lane = 0; lane < lanes; lane++) {
		if (start_child())
			continue;
		play_lane(argv[1], strtoull(argv[2], NULL, 10), first + lane, end, lanes);
		_exit(0);
	}
	while (wait(&status) > 0)
		failed |= status != 0;
	printf("%u rounds, %u ending in a kill; %u marks, %u live reads, %u renames; %u others stopped or killed\n",
	       totals->rounds, totals->killed, totals->marks, totals->reads, totals->renames,
	       totals->victims);
	run_free(&run);
	return failed;
}
