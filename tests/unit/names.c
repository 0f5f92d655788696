// SPDX-License-Identifier: GPL-2.0
/* Naming samples: by real readers in their sandbox, of sound, damaged and hostile binaries. */
#include "support/fixture.h"

#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../wait.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/names/namer.h"
#include "collect/names/sandbox.h"
#include "collect/names/spaces.h"
#include "collect/proc.h"

/* Builds a library with one function, which is at CODE_OFFSET and on line 2 of f.c. */
#define BUILD(name, symbol)                                                             \
	"printf 'int f(void) __asm__(\"%s\");\\nint f(void) { return 1; }\\n' '" symbol \
	"' >f.c && cc -g -shared -nostdlib -Wl,--build-id,-z,separate-code f.c -o " name
#define STRIP(name, debug)                                                                      \
	"objcopy --only-keep-debug " name " " debug " && objcopy -S --add-gnu-debuglink=" debug \
	" " name

enum {
	NO_SUCH_PID = 1 << 30,
	CODE_START = 0x10000000,
	CODE_OFFSET = 0x1000
};

struct bench {
	struct spaces *spaces;
	char *folder;
	int pids; /* made up so far */
};

static void run_in(const struct bench *bench, const char *script)
{
	g_autofree char *command = xasprintf("cd %s && %s", bench->folder, script);

	assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): a fixed command */
}

static int begin(void **state)
{
	struct bench *bench = *state = xcalloc(1, sizeof(*bench));

	namer_start();
	*bench = (struct bench){ spaces_new(), xstrdup("/tmp/pfnl-names-XXXXXX"), .pids = 0 };
	/* Not under TMPDIR, which the readers may be unable to enter. */
	assert_non_null(mkdtemp(bench->folder));
	run_in(bench, BUILD("sound", "sound"));
	return 0;
}

static int end(void **state)
{
	struct bench *bench = *state;

	spaces_free(bench->spaces);
	namer_stop();
	run_in(bench, "rm -r \"$PWD\"");
	free(bench->folder);
	free(bench);
	return 0;
}

/* The readers' time stands still, so that a busy host cannot use up their patience. */
static bool has_answer(const struct bench *bench, const struct lookup *lookup)
{
	spaces_work(bench->spaces, 1);
	return !lookup->awaited;
}

static const struct code_site *answer_to(const struct bench *bench, const struct lookup *lookup)
{
	assert_non_null(lookup);
	EVENTUALLY(has_answer(bench, lookup));
	return lookup->site;
}

static struct sample named(const struct bench *bench, int pid, uintptr_t instruction,
			   const void *data, uint64_t now_ns)
{
	struct sample sample = { instruction, (uintptr_t)data, .pid = pid };
	const struct lookup *lookup = spaces_name(bench->spaces, &sample, now_ns);

	if (lookup)
		sample.site = answer_to(bench, lookup);
	return sample;
}

/* Gives the pid of a made-up process, which has mapped a file and ended. */
static int map(struct bench *bench, const char *name)
{
	g_autofree char *path = xasprintf("%s/%s", bench->folder, name);
	int pid = NO_SUCH_PID + bench->pids++;
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	spaces_add_code(bench->spaces, pid, &(struct mapping){ path, CODE_START, 2UL * CODE_START },
			0, status.st_ino);
	return pid;
}

static const struct lookup *ask(const struct bench *bench, int pid, unsigned int byte)
{
	return spaces_name(bench->spaces,
			   &(struct sample){ CODE_START + CODE_OFFSET + byte, .pid = pid }, 1);
}

static const struct code_site *site_in(struct bench *bench, const char *name)
{
	return named(bench, map(bench, name), CODE_START + CODE_OFFSET, NULL, 1).site;
}

static void assert_whole(const struct code_site *site, const char *function)
{
	assert_non_null(site->function);
	assert_string_equal(site->function, function);
	assert_true(site->file && g_str_has_suffix(site->file, "f.c"));
	assert_int_equal(site->line, 2);
}

/* The first reader that this test's namer has started, or 0. */
static int find_reader(void)
{
	struct procs procs;
	int found = 0;

	procs_scan(&procs);
	for (size_t i = 0; !found && i < procs.nr; i++) {
		const struct proc *parent = procs_find(&procs, procs.list[i].parent);

		if (parent && parent->parent == getpid() && !strcmp(parent->name, NAMER_PROCESS))
			found = procs.list[i].pid;
	}
	free(procs.list);
	return found;
}

static long status_of(int pid, const char *key)
{
	g_autofree char *status = file_read(NULL, "/proc/%d/status", pid);
	const char *line = status ? strstr(status, key) : NULL;

	return line ? strtol(line + strlen(key), NULL, 10) : -1;
}

/* clang-format off */
static unsigned int landmark(void) { return __LINE__; }
/* clang-format on */

static void a_living_process_is_named(void **state)
{
	struct sample sample =
		named(*state, getpid(), (uintptr_t)landmark, __builtin_frame_address(0), 1);
	char *later = mmap(NULL, 1 << 30, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_string_equal(sample.site->function, "landmark");
	assert_true(g_str_has_suffix(sample.site->file, "names.c"));
	assert_int_equal(sample.site->line, landmark());
	assert_string_equal(sample.mapping->name, "[stack]");

	sample = named(*state, getpid(), 1, later, NS_PER_SECOND);
	assert_null(sample.site);
	assert_string_equal(sample.mapping->name, "[anon]");
	munmap(later, 1 << 30);
}

static char filled_table[1 << 17] = { 1 }, empty_table[1 << 20], small_table[1 << 10];

static bool knows_global(const struct bench *bench, const struct sample *sample)
{
	spaces_work(bench->spaces, 1);
	return !spaces_awaits_global(bench->spaces, sample);
}

static const struct mapping *global_at(const struct bench *bench, const char *data)
{
	struct sample sample = named(bench, getpid(), 1, data, 1);

	EVENTUALLY(knows_global(bench, &sample));
	return spaces_global(bench->spaces, &sample);
}

static void large_global_variables_are_named(void **state)
{
	const struct mapping *empty = global_at(*state, empty_table + sizeof(empty_table) - 1);

	assert_string_equal(empty->name, "[global:empty_table]");
	assert_int_equal(empty->start, (uintptr_t)empty_table);
	assert_string_equal(global_at(*state, filled_table)->name, "[global:filled_table]");
	assert_null(strstr(global_at(*state, small_table)->name, "global"));
}

/* Advice on some of its pages makes three mappings of one. */
static void a_global_variable_with_a_policy_is_named(void **state)
{
	char *page = empty_table + 8192 - (uintptr_t)empty_table % 4096;

	assert_int_equal(madvise(page, 1 << 17, MADV_DONTFORK), 0);
	assert_string_equal(global_at(*state, page)->name, "[global:empty_table]");
	assert_string_equal(global_at(*state, page + (1 << 18))->name, "[global:empty_table]");
	madvise(page, 1 << 17, MADV_DOFORK);
}

static void *stay(void *unused)
{
	pause();
	return unused;
}

static void a_process_whose_first_thread_has_ended_is_named(void **state)
{
	struct sample sample;
	pthread_t thread;
	int child = fork();

	if (!child) {
		pthread_create(&thread, NULL, stay, NULL);
		pthread_exit(NULL);
	}
	EVENTUALLY(!file_read_number(1, "/proc/%d/statm", child));
	sample = named(*state, child, (uintptr_t)landmark, NULL, 1);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	assert_non_null(sample.site);
	assert_string_equal(sample.site->function, "landmark");
}

static void an_ended_process_is_named_by_what_was_announced(void **state)
{
	struct bench *bench = *state;
	int parent = map(bench, "sound"), child = parent - 1;

	spaces_fork(bench->spaces, parent, child);
	spaces_exit(bench->spaces, parent);
	assert_whole(answer_to(bench, ask(bench, parent, 0)), "sound");
	assert_null(named(bench, parent, CODE_START + CODE_OFFSET, NULL, 1).site);
	assert_whole(named(bench, child, CODE_START + CODE_OFFSET, NULL, 1).site, "sound");
}

static void names_are_demangled(void **state)
{
	run_in(*state, BUILD("cxx", "_ZN5store6lookupEi"));
	run_in(*state, BUILD("rust", "_ZN5store6lookup17h0123456789abcdefE"));
	run_in(*state, BUILD("rust-v0", "_RNvCs1234_5store4scan"));
	assert_whole(site_in(*state, "cxx"), "store::lookup(int)");
	assert_whole(site_in(*state, "rust"), "store::lookup");
	assert_whole(site_in(*state, "rust-v0"), "store::scan");
}

static void compressed_debugging_information_gives_lines(void **state)
{
	run_in(*state,
	       "head -c 6M /dev/zero >pad && objcopy --add-section .debug_macro=pad sound big && "
	       "objcopy --compress-debug-sections=zlib big new && "
	       "objcopy --compress-debug-sections=zlib-gnu big old");
	assert_whole(site_in(*state, "new"), "sound");
	assert_whole(site_in(*state, "old"), "sound");
}

static void separate_debug_files_give_lines(void **state)
{
	run_in(*state, BUILD("private", "private") " && " STRIP("private", "private.debug"));
	assert_whole(site_in(*state, "private"), "private");

	run_in(*state,
	       BUILD("linked", "linked") " && " STRIP("linked", "any.name") " && chmod -R a+rX .");
	assert_whole(site_in(*state, "linked"), "linked");

	/* The file of another build would give wrong lines. */
	run_in(*state, BUILD("stale", "stale") " && " STRIP(
			       "stale", "stale.debug") " && cp any.name stale.debug");
	assert_null(site_in(*state, "stale")->file);

	/* With neither a build id nor a link, nothing says which build the file is of. */
	run_in(*state, "objcopy -R .note.gnu.build-id -g sound bare && "
		       "objcopy -R .note.gnu.build-id any.name bare.debug && chmod -R a+rX .");
	assert_null(site_in(*state, "bare")->file);
}

/* The linker leaves a discarded function's lines at address 0, from where they reach live code. */
static void lines_of_discarded_code_are_not_given(void **state)
{
	const struct code_site *site;

	run_in(*state,
	       "{ echo 'static volatile int v;'; echo 'int f(void) { return v; }';"
	       "  echo '__attribute__((visibility(\"hidden\"))) void dead(void) {';"
	       "  seq -f 'v = %g;' 900; echo '}'; } >f.c && "
	       "cc -g -shared -nostdlib -ffunction-sections -Wl,--gc-sections,-z,separate-code "
	       "f.c -o pruned");
	site = named(*state, map(*state, "pruned"), CODE_START + CODE_OFFSET + 9, NULL, 1).site;
	assert_string_equal(site->function, "f");
	assert_true(!site->file || site->line == 2);
}

/* As in a container: the file is found only under the root folder of a process that lives. */
static void a_file_is_sought_through_the_process_that_was_sampled(void **state)
{
	struct bench *bench = *state;
	g_autofree char *path = xasprintf("%s/sound", bench->folder);
	const struct code_site *site;
	int pids[2], ready[2];
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	assert_int_equal(pipe(ready), 0);
	for (size_t i = 0; i < ARRAY_SIZE(pids); i++) {
		bool confined;

		pids[i] = fork();
		if (!pids[i]) {
			confined = !chroot(bench->folder) ||
				   (!unshare(CLONE_NEWUSER) && !chroot(bench->folder));
			if (write(ready[1], &confined, 1) == 1)
				pause();
			_exit(1);
		}
		assert_true(read(ready[0], &confined, 1) == 1 && confined);
		spaces_add_code(bench->spaces, pids[i],
				&(struct mapping){ "/sound", CODE_START, 2UL * CODE_START }, 0,
				status.st_ino);
		assert_whole(answer_to(bench, ask(bench, pids[i], i)), "sound");
	}
	kill(pids[1], SIGKILL);
	waitpid(pids[1], NULL, 0);
	spaces_work(bench->spaces, 3600 * NS_PER_SECOND); /* which ends the idle reader */
	site = answer_to(bench, ask(bench, pids[0], 2));
	kill(pids[0], SIGKILL);
	waitpid(pids[0], NULL, 0);
	close(ready[0]);
	close(ready[1]);
	assert_whole(site, "sound");
}

static void a_replaced_file_gives_no_names(void **state)
{
	struct bench *bench = *state;
	int early, late;

	run_in(bench, "cp sound moved && cp sound rewritten && " BUILD("other", "other"));
	early = map(bench, "moved");
	late = map(bench, "rewritten");
	assert_whole(answer_to(bench, ask(bench, late, 0)), "sound");
	run_in(bench, "cp other rewritten && touch -d tomorrow rewritten && mv other moved");
	assert_null(named(bench, early, CODE_START + CODE_OFFSET, NULL, 1).site->function);
	assert_null(answer_to(bench, ask(bench, late, 1))->function);
}

static void a_file_that_is_cut_short_costs_only_its_names(void **state)
{
	struct bench *bench = *state;
	int pid;

	run_in(bench,
	       "cp sound later && for n in 0 3 70 4100 13000; do head -c $n sound >cut$n; done");
	for (char **cut = (char *[]){ "cut0", "cut3", "cut70", "cut4100", "cut13000", NULL }; *cut;
	     cut++) {
		const struct code_site *site = site_in(bench, *cut);

		assert_true(g_str_has_suffix(site->object, *cut));
		assert_true(!site->function || !strcmp(site->function, "sound"));
	}

	/* Its reader has it mapped, and so dies of SIGBUS. */
	pid = map(bench, "later");
	assert_whole(answer_to(bench, ask(bench, pid, 0)), "sound");
	run_in(bench, ": >later");
	assert_null(answer_to(bench, ask(bench, pid, 1))->function);
	assert_whole(site_in(bench, "sound"), "sound");
}

/* Two megabytes that unpack to two gigabytes of zeros. */
static void a_bomb_costs_only_its_lines(void **state)
{
	run_in(*state, "python3 -c \"import sys, zlib; z = zlib.compressobj(wbits=-15); n = 2047\n"
		       "block = z.compress(bytes(1 << 20)) + z.flush(zlib.Z_FULL_FLUSH)\n"
		       "sum = ((n << 20) % 65521 << 16 | 1).to_bytes(4, 'big')\n"
		       "head = b'ZLIB' + (n << 20).to_bytes(8, 'big') + b'x\\x9c'\n"
		       "sys.stdout.buffer.write(head + block * n + z.flush() + sum)\" >packed && "
		       "objcopy -g --add-section .zdebug_info=packed sound bomb");
	assert_null(site_in(*state, "bomb")->file);
	assert_true(status_of(find_reader(), "VmHWM:") < 500 << 10);
	assert_whole(site_in(*state, "sound"), "sound");
}

/* Its reader waits for ever to open the pipe. */
static void a_stuck_reader_holds_up_nothing_and_is_given_up(void **state)
{
	struct bench *bench = *state;
	const struct lookup *stuck;
	int pid;

	run_in(bench, BUILD("trap", "trap") " && " STRIP(
			      "trap", "pipe") " && rm pipe && mkfifo pipe && chmod -R a+rX .");
	pid = map(bench, "trap");
	stuck = ask(bench, pid, 0);
	assert_whole(site_in(bench, "sound"), "sound");
	assert_true(stuck->awaited);
	spaces_work(bench->spaces, 1 + NAME_PATIENCE_NS);
	assert_false(stuck->awaited);
	assert_null(ask(bench, pid, 1));
}

static void more_files_and_lookups_than_fit_at_once_are_all_named(void **state)
{
	struct bench *bench = *state;
	const struct lookup *lookups[40], *last = NULL;
	int pid = map(bench, "sound");

	run_in(bench, "for n in $(seq 0 39); do cp sound copy$n; done");
	for (unsigned int byte = 2000; byte--;)
		last = ask(bench, pid, byte);
	for (size_t i = 0; i < ARRAY_SIZE(lookups); i++) {
		g_autofree char *name = xasprintf("copy%zu", i);

		lookups[i] = ask(bench, map(bench, name), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(lookups); i++)
		assert_whole(answer_to(bench, lookups[i]), "sound");
	assert_whole(answer_to(bench, last), "sound");
}

static void a_reader_has_no_privileges_and_may_die(void **state)
{
	struct bench *bench = *state;
	int pid = map(bench, "sound"), reader;

	assert_whole(answer_to(bench, ask(bench, pid, 0)), "sound");
	reader = find_reader();
	assert_true(status_of(reader, "\nUid:") > 0);
	assert_int_equal(status_of(reader, "CapPrm:"), 0);
	assert_int_equal(status_of(reader, "NoNewPrivs:"), 1);
	assert_int_equal(status_of(reader, "Seccomp:"), 2);

	assert_int_equal(kill(reader, SIGKILL), 0);
	EVENTUALLY(!find_reader());
	assert_null(answer_to(bench, ask(bench, pid, 1))->function);
	run_in(bench, "cp sound another");
	assert_whole(site_in(bench, "another"), "sound");
}

static void the_sandbox_allows_only_reading(void **state)
{
	const struct bench *bench = *state;
	g_autofree char *path = xasprintf("%s/sound", bench->folder);
	int self = getpid(), child = fork(), status;

	if (!child) {
		bool loose = !sandbox_seal() || open(path, O_RDONLY) < 0 ||
			     open(path, O_WRONLY) >= 0 || open(path, O_RDONLY | O_TRUNC) >= 0 ||
			     !unlink(path) || socket(AF_UNIX, SOCK_STREAM, 0) >= 0 ||
			     !kill(self, 0) || fork() >= 0;

		/* Before _exit(), the sanitizer would make a call that is refused. */
		syscall(SYS_exit_group, loose);
	}
	waitpid(child, &status, 0);
	assert_int_equal(status, 0);
}

#define NAMES_TEST(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		NAMES_TEST(a_living_process_is_named),
		NAMES_TEST(large_global_variables_are_named),
		NAMES_TEST(a_global_variable_with_a_policy_is_named),
		NAMES_TEST(a_process_whose_first_thread_has_ended_is_named),
		NAMES_TEST(an_ended_process_is_named_by_what_was_announced),
		NAMES_TEST(names_are_demangled),
		NAMES_TEST(compressed_debugging_information_gives_lines),
		NAMES_TEST(separate_debug_files_give_lines),
		NAMES_TEST(lines_of_discarded_code_are_not_given),
		NAMES_TEST(a_file_is_sought_through_the_process_that_was_sampled),
		NAMES_TEST(a_replaced_file_gives_no_names),
		NAMES_TEST(a_file_that_is_cut_short_costs_only_its_names),
		NAMES_TEST(a_bomb_costs_only_its_lines),
		NAMES_TEST(a_stuck_reader_holds_up_nothing_and_is_given_up),
		NAMES_TEST(more_files_and_lookups_than_fit_at_once_are_all_named),
		NAMES_TEST(a_reader_has_no_privileges_and_may_die),
		NAMES_TEST(the_sandbox_allows_only_reading),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
