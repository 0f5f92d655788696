// SPDX-License-Identifier: GPL-2.0
#include "collect/launch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/shell.h"
#include "collect/proc.h"

static bool begins_with_sudo(const char *command)
{
	const char *word = command + strspn(command, " \t\n");
	size_t length = strcspn(word, " \t\n");
	const char *slash = memrchr(word, '/', length);
	const char *name = slash ? slash + 1 : word;

	return word + length - name == 4 && !strncmp(name, "sudo", 4);
}

static _Noreturn void wait_and_run(int gate, const char *command, const sigset_t *mask,
				   bool output_to_stderr)
{
	struct error err;
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	if (output_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (begins_with_sudo(command) ? caller_leave(&err) : caller_become(&err)) {
		note("%s", err.text);
		_exit(STATUS_CANNOT_RUN);
	}
	sigprocmask(SIG_SETMASK, mask, NULL);
	execl("/bin/sh", "sh", "-c", command, NULL);
	note("cannot run /bin/sh: %m");
	_exit(STATUS_CANNOT_RUN);
}

int launch_prepare(struct launch *launch, const char *command, const sigset_t *mask,
		   bool output_to_stderr, struct error *err)
{
	int gate[2], pid;

	if (pipe2(gate, O_CLOEXEC))
		return fail(err, "cannot start the command: %m");
	pid = fork();
	if (!pid) {
		close(gate[1]);
		wait_and_run(gate[0], command, mask, output_to_stderr);
	}
	if (pid < 0)
		error_set(err, false, "cannot start the command: %m");
	close(gate[0]);
	if (pid < 0) {
		close(gate[1]);
		return -1;
	}
	*launch = (struct launch){ .pid = pid, .gate = gate[1] };
	return 0;
}

void launch_release(struct launch *launch)
{
	/* If the process has died meanwhile, reaping it will tell. */
	if (write(launch->gate, "", 1) != 1)
		note("the command was ended before it could start");
	close(launch->gate);
	launch->gate = -1;
}

void launch_cancel(struct launch *launch)
{
	if (!launch->pid || launch->gate < 0)
		return;
	close(launch->gate);
	waitpid(launch->pid, NULL, 0);
	launch->pid = 0;
}

bool launch_reap(struct launch *launch)
{
	int status;

	if (launch->pid && waitpid(launch->pid, &status, WNOHANG) == launch->pid) {
		launch->status = WIFEXITED(status) ? WEXITSTATUS(status) :
						     STATUS_SIGNALLED + WTERMSIG(status);
		launch->pid = 0;
	}
	return !launch->pid;
}

void launch_signal(const struct launch *launch, int signal)
{
	struct procs procs;
	struct proc *command;

	procs_scan(&procs);
	command = procs_find(&procs, launch->pid);
	if (command)
		command->chosen = true;
	procs_choose_descendants(&procs);
	for (size_t i = 0; i < procs.nr; i++)
		if (procs.list[i].chosen)
			kill(procs.list[i].pid, signal);
	free(procs.list);
}
