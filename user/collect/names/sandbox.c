// SPDX-License-Identifier: GPL-2.0
#include "collect/names/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

enum {
	NOBODY = 65534
};

static bool drop_privileges(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		return false;
	/* Not being dumpable also keeps other processes of that user from tracing it. */
	return !syscall(SYS_capset, &header, none) && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_DUMPABLE, 0);
}

bool sandbox_enter(int fd)
{
	/* It may hold a token for InfluxDB. */
	for (char **variable = environ; *variable; variable++)
		explicit_bzero(*variable, strlen(*variable));
	clearenv();
	dup2(fd, STDIN_FILENO);
	return !syscall(__NR_close_range, STDOUT_FILENO, ~0U, 0) &&
	       dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) >= 0 && setsid() >= 0 &&
	       !chdir("/") && drop_privileges();
}

/* A limit that is lower already stays. */
static bool limit(int resource, rlim_t most)
{
	struct rlimit limits;

	if (getrlimit(resource, &limits))
		return false;
	limits.rlim_cur = limits.rlim_max = limits.rlim_cur < most ? limits.rlim_cur : most;
	return !setrlimit(resource, &limits);
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define REFUSE_UNLESS(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), REFUSE
#define ALLOW_IF(value)                                   \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

bool sandbox_seal(void)
{
	static struct sock_filter rules[] = {
		LOAD(arch),
		REFUSE_UNLESS(AUDIT_ARCH_X86_64),
		LOAD(nr),
		ALLOW_IF(SYS_read),
		ALLOW_IF(SYS_pread64),
		ALLOW_IF(SYS_write),
		ALLOW_IF(SYS_close),
		ALLOW_IF(SYS_stat),
		ALLOW_IF(SYS_fstat),
		ALLOW_IF(SYS_newfstatat),
		ALLOW_IF(SYS_readlink),
		ALLOW_IF(SYS_brk),
		ALLOW_IF(SYS_mmap),
		ALLOW_IF(SYS_mremap),
		ALLOW_IF(SYS_munmap),
		ALLOW_IF(SYS_futex),
		ALLOW_IF(SYS_exit_group),
		REFUSE_UNLESS(SYS_openat),
		LOAD(args[2]),
		ALLOW_IF(O_RDONLY),
		REFUSE,
	};
	rlim_t inherited = (rlim_t)(file_read_number(0, "/proc/self/statm") * getpagesize());

	return !prctl(PR_SET_PDEATHSIG, SIGKILL) && limit(RLIMIT_CPU, SANDBOX_CPU_SECONDS) &&
	       limit(RLIMIT_AS, inherited + ((rlim_t)SANDBOX_MEMORY_MIB << 20)) &&
	       !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		      &(struct sock_fprog){ ARRAY_SIZE(rules), rules });
}
