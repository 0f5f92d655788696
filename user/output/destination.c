// SPDX-License-Identifier: GPL-2.0
#include "output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* For the signal handler. A process has one output. */
static const char *volatile open_draft_path;

static void on_signal(int number)
{
	if (open_draft_path)
		unlink(open_draft_path);
	signal(number, SIG_DFL);
	raise(number);
}

/* Leaves a signal alone if it is already handled. SIG_IGN would pass on to a launched program. */
static void catch_unless_taken(int number)
{
	struct sigaction old;

	if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
		signal(number, on_signal);
}

static int cannot_write(const char *path, const char *cause, struct error *err)
{
	char *name = text_printable(path ? path : "standard output");

	error_set(err, false, "cannot write %s: %s%s", name, cause,
		  path ? "; put that right, or choose another --file" : "");
	free(name);
	return -1;
}

/* Swaps the file's descriptor for that of a new file beside it, with the same mode. */
static int open_draft(struct destination *to, int file, mode_t mode)
{
	int fd;

	close(file);
	to->target = realpath(to->path, NULL);
	if (!to->target)
		return -1;
	if (to->created)
		unlink(to->target);
	to->draft = xasprintf("%s.part-XXXXXX", to->target);
	fd = mkostemp(to->draft, O_CLOEXEC);
	if (fd < 0)
		return -1;
	fchmod(fd, mode & ACCESSPERMS);
	open_draft_path = to->draft;
	catch_unless_taken(SIGINT);
	catch_unless_taken(SIGTERM);
	catch_unless_taken(SIGHUP);
	catch_unless_taken(SIGPIPE);
	return fd;
}

static void free_names(struct destination *to)
{
	open_draft_path = NULL;
	free(to->path);
	free(to->draft);
	free(to->target);
}

/* As with --file /dev/stdout. The file is the shell's, so it is neither replaced nor emptied. */
static bool is_standard_output(const struct stat *file)
{
	struct stat out;

	return !fstat(STDOUT_FILENO, &out) && out.st_dev == file->st_dev &&
	       out.st_ino == file->st_ino;
}

int destination_open(struct destination *to, const char *path, bool drafted, struct error *err)
{
	struct stat status;
	int fd;

	*to = (struct destination){ .stream = stdout };
	if (!path)
		return 0;
	to->path = xstrdup(path);
	to->created = lstat(path, &status) != 0;
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
	to->regular = fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode);
	if (to->regular && is_standard_output(&status)) {
		to->regular = false;
		dup3(STDOUT_FILENO, fd, O_CLOEXEC);
	} else if (to->regular && drafted) {
		fd = open_draft(to, fd, status.st_mode);
	}
	to->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (to->stream)
		return 0;
	cannot_write(path, strerror(errno), err);
	free_names(to);
	return -1;
}

static void check(struct destination *to, bool failed)
{
	if (failed && !to->error)
		to->error = errno ? errno : EIO;
}

int destination_spool(struct destination *to, struct spools *spools, struct error *err)
{
	if (spools_find(spools, fileno(to->stream), &to->spool, err))
		return -1;
	if (!to->spool)
		return 0;
	check(to, to->path && fclose(to->stream));
	to->stream = spool_stream(to->spool, true);
	return 0;
}

void destination_begin(struct destination *to)
{
	to->begun = true;
	check(to, to->regular && ftruncate(fileno(to->stream), 0));
}

int destination_flush(struct destination *to, struct error *err)
{
	check(to, fflush(to->stream) || ferror(to->stream));
	return to->error ? cannot_write(to->path, strerror(to->error), err) : 0;
}

int destination_close(struct destination *to, const char *failure, struct error *err)
{
	int result = 0;

	check(to, fflush(to->stream) || ferror(to->stream));
	check(to, (to->path || to->spool) && fclose(to->stream));
	if (to->draft) {
		bool spared = to->begun && to->cut_short && !to->created;
		bool whole = to->begun && !spared && !failure && !to->error;

		if (spared)
			note("the output is not whole, so %s is left as it was", to->path);
		check(to, whole && rename(to->draft, to->target));
		if (!whole || to->error)
			unlink(to->draft);
	} else if (to->path && to->created && !to->begun) {
		unlink(to->path);
	}
	if (failure || to->error)
		result = cannot_write(to->path, failure ? failure : strerror(to->error), err);
	free_names(to);
	return result;
}
