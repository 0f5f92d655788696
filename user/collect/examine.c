// SPDX-License-Identifier: GPL-2.0
#include "collect/examine.h"

#include <errno.h>
#include <glib.h>
#include <glob.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/proc.h"
#include "machine/detect.h"

#define LOADED "/sys/module/" PF_FAMILY_NAME

static void keep_line(char fact[FACT_MAX], const char *text)
{
	snprintf(fact, FACT_MAX, "%.*s", (int)strcspn(text, "\n"), text);
}

static void read_fact(char fact[FACT_MAX], const char *path)
{
	g_autofree char *text = file_read(NULL, "%s", path);

	keep_line(fact, text ?: "");
}

/* Runs modprobe or modinfo on the module. Returns its output, or NULL and fills complaint. */
static char *run_kmod(const char *program, char complaint[FACT_MAX])
{
	char *words[] = { (char *)program, PF_FAMILY_NAME, NULL }, *output = NULL;
	char *environment[] = { "LC_ALL=C", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL };
	g_autoptr(GError) error = NULL;
	g_autofree char *errors = NULL;
	int status;

	if (g_spawn_sync(NULL, words, environment, G_SPAWN_SEARCH_PATH_FROM_ENVP, NULL, NULL,
			 &output, &errors, &status, &error) &&
	    !status)
		return output;
	keep_line(complaint, error   ? error->message :
			     *errors ? errors :
				       "it failed, and said nothing");
	g_free(output);
	return NULL;
}

static void keep_field(char fact[FACT_MAX], const char *modinfo, const char *label)
{
	const char *field = strstr(modinfo, label);

	if (field)
		keep_line(fact, field + strlen(label) + strspn(field + strlen(label), " "));
}

static void examine_file(struct health *health)
{
	char ignored[FACT_MAX], enforced[FACT_MAX], lockdown[FACT_MAX];
	g_autofree char *modinfo = run_kmod("modinfo", ignored), *headers = NULL;
	struct utsname system;
	glob_t sources;

	uname(&system);
	keep_line(health->kernel, system.release);
	headers = xasprintf("/lib/modules/%s/build/Makefile", system.release);
	health->file.has_headers = !access(headers, F_OK);
	health->file.has_source = !glob("/usr/src/pathfinder-*/dkms.conf", 0, NULL, &sources);
	globfree(&sources);

	read_fact(enforced, "/sys/module/module/parameters/sig_enforce");
	read_fact(lockdown, "/sys/kernel/security/lockdown");
	health->signatures_enforced =
		*enforced == 'Y' || (*lockdown && !strstr(lockdown, "[none]"));

	if (!modinfo)
		return;
	health->file.found = true;
	health->file.is_signed = strstr(modinfo, "\nsig_id:");
	keep_field(health->file.release, modinfo, "\nversion:");
	keep_field(health->file.checksum, modinfo, "\nsrcversion:");
}

static void examine_module(struct health *health, struct topology *topology, struct module *module)
{
	struct module_info info;
	struct error ignored;
	int ret;

	if (module_connect(module, &ignored))
		return;
	health->module.loaded = true;
	ret = module_read_info(module, &info, &ignored);
	health->module.denied = ret == -EPERM;
	if (ret || module_read_boxes(module, topology, &ignored))
		return;
	health->module.answered = true;
	health->module.no_boxes = info.problem == PF_PROBLEM_NO_BOXES;
	health->module.idle = info.problem;
	for (size_t b = 0; b < topology->nr_boxes; b++)
		health->module.too_new |= topology->boxes[b].unit >= UNIT_CORE;
	if (!health_module_is_usable(health))
		topology->nr_boxes = 0;
}

void examine_access(struct health *health, struct topology *topology, struct module *module)
{
	*health = (struct health){ .topology = topology, .hypervisor = detect_hypervisor() };
	if (!health->hypervisor && *topology->processor && !geteuid() && access(LOADED, F_OK)) {
		g_autofree char *output = run_kmod("modprobe", health->module.load_error);

		health->module.loaded_now = output && !access(LOADED, F_OK);
	}
	health->module.loaded = !access(LOADED, F_OK);
	read_fact(health->module.release, LOADED "/version");
	read_fact(health->module.checksum, LOADED "/srcversion");
	examine_module(health, topology, module);
	if (!health->module.loaded || !health_module_is_usable(health))
		examine_file(health);
}

static bool holds_msr(int pid)
{
	g_autofree char *folder = xasprintf("/proc/%d/fd", pid);
	g_autoptr(GDir) fds = g_dir_open(folder, 0, NULL);

	for (const char *fd; fds && (fd = g_dir_read_name(fds));) {
		g_autofree char *link = xasprintf("%s/%s", folder, fd);
		g_autofree char *file = g_file_read_link(link, NULL);

		if (file && g_pattern_match_simple("/dev/cpu/*/msr*", file))
			return true;
	}
	return false;
}

static void examine_process(struct health *health, const struct proc *proc)
{
	size_t size = 0;
	g_autofree char *words = file_read(&size, "/proc/%d/cmdline", proc->pid);
	g_autofree char *name = text_printable(proc->name), *command_line = NULL;
	struct rival rival = { .pid = proc->pid };

	for (size_t i = 0; i < size; i++)
		if (!words[i])
			words[i] = ' ';
	command_line = text_utf8(words ?: "");
	rival.why = rival_reason(name, command_line, holds_msr(proc->pid));
	g_strlcpy(rival.name, name, sizeof(rival.name));
	if (rival.why && health->claim.nr_rivals++ < RIVALS_MAX)
		health->claim.rivals[health->claim.nr_rivals - 1] = rival;
}

void examine_rivals(struct health *health, const struct module *module)
{
	struct procs procs;
	uid_t caller;

	if (module_owner(module, health->claim.owner, sizeof(health->claim.owner)))
		return;
	caller = caller_borrow_root();
	procs_scan(&procs);
	for (size_t i = 0; i < procs.nr; i++)
		examine_process(health, &procs.list[i]);
	caller_return_root(caller);
	free(procs.list);
}

void examine_rest(struct health *health)
{
	if (!*health->kernel)
		examine_file(health);
	health->devices = devices_find(health->topology, "/sys");
	read_fact(health->cha_mask, "/sys/bus/event_source/devices/uncore_cha_0/format/umask");
}
