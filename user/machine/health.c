// SPDX-License-Identifier: GPL-2.0
#include "machine/health.h"
#include "machine/processor.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "data/selection.h"

#define BALANCING_TIERS 2 /* a bit of kernel.numa_balancing */

#define TRY_THE_TWIN "to see pfnl at work on an emulated Xeon, run make demo in its source folder"
#define REINSTALL "install pfnl and its module together (sudo make install, or both packages)"
#define RELOAD "run sudo rmmod pathfinder && sudo modprobe pathfinder"
#define STAND_IN \
	"let another socket's DRAM stand in: name its nodes in the settings that pfnl topo --write saves"
#define MIXED "so Linux cannot tell which memory holds a page, and its samples are shown as DRAM's"
#define ONLINE_NODE "run echo 1 | sudo tee /sys/devices/system/node/node%d/memory[0-9]*/online"
#define ENROL                                                          \
	"run sudo mokutil --import /var/lib/dkms/mok.pub (on Ubuntu, " \
	"/var/lib/shim-signed/mok/MOK.der), reboot, and choose Enroll MOK at the console"

static PRINTF_LIKE(4, 5) struct diagnosis
	diagnose(enum grade grade, const char *name, const char *cure, const char *format, ...)
{
	struct diagnosis diagnosis = { .grade = grade, .name = name };
	va_list args;

	va_start(args, format);
	vsnprintf(diagnosis.finding, sizeof(diagnosis.finding), format, args);
	va_end(args);
	g_strlcpy(diagnosis.cure, cure, sizeof(diagnosis.cure));
	return diagnosis;
}

#define ok(...) diagnose(GRADE_OK, NULL, "", __VA_ARGS__)
#define unchecked(why) diagnose(GRADE_UNCHECKED, NULL, "", why)
#define warning(name, cure, ...) diagnose(GRADE_WARNING, name, cure, __VA_ARGS__)
#define problem(name, cure, ...) diagnose(GRADE_PROBLEM, name, cure, __VA_ARGS__)

static struct diagnosis check_machine(const struct health *health)
{
	if (health->hypervisor)
		return problem(
			"virtual-machine", "use the bare-metal host or, " TRY_THE_TWIN,
			"this is a virtual machine, and its hypervisor hides the uncore counters");
	return ok("bare metal");
}

static struct diagnosis check_processor(const struct health *health)
{
	const struct topology *topology = health->topology;

	if (!*topology->processor)
		return problem("unknown-cpu",
			       "count on a Xeon from Skylake to Granite Rapids or, " TRY_THE_TWIN,
			       "unknown CPU (%s; family %u, model 0x%x)", topology->brand,
			       topology->family, topology->model);
	return ok("%s (%s)", topology->brand, topology->processor);
}

static struct diagnosis check_built(const struct health *health)
{
	const char *cure =
		"run sudo dkms autoinstall; if it fails, see make.log in /var/lib/dkms/pathfinder";

	if (health->file.found)
		return ok("the module is built for kernel %s", health->kernel);
	if (!health->file.has_source)
		cure = "run sudo make install in pfnl's source folder, or install the package "
		       "pathfinder-dkms";
	else if (!health->file.has_headers)
		cure = "install this kernel's headers (sudo apt install linux-headers-$(uname -r)), "
		       "then run sudo dkms autoinstall";
	if (health->module.loaded)
		return warning("not-built", cure,
			       "the module was loaded by hand, and will be missing after a reboot");
	return problem("not-built", cure, "the module is not built for kernel %s", health->kernel);
}

static struct diagnosis check_signed(const struct health *health)
{
	const char *error = health->module.load_error;

	if (!health->signatures_enforced)
		return ok("the kernel asks for no signature");
	if (health->module.loaded)
		return ok("the kernel has accepted the module");
	if (!health->file.found)
		return unchecked("there is no module");
	if (!health->file.is_signed)
		return problem(
			"not-signed",
			"install openssl and DKMS 3, which signs what it builds, and install "
			"the module again; then " ENROL,
			"the module is not signed, as Secure Boot requires");
	/* Under lockdown without sig_enforce, an untrusted key gives "not permitted". */
	if (strstr(error, "Key was rejected") || strstr(error, "not permitted"))
		return problem("key-not-enrolled", ENROL,
			       "the module is signed, but Secure Boot does not trust its key");
	return unchecked("the module is signed; only loading it shows whether the key is trusted");
}

static struct diagnosis check_loaded(const struct health *health)
{
	if (health->module.loaded_now)
		return warning("not-loaded",
			       "none is needed with sudo; to load it at boot, name pathfinder in "
			       "/etc/modules",
			       "the module was not loaded, so pfnl has loaded it");
	if (health->module.loaded)
		return ok("the module is loaded");
	if (health->hypervisor || !*health->topology->processor)
		return unchecked("the module would have nothing to count here");
	if (!health->file.found || check_signed(health).grade == GRADE_PROBLEM)
		return unchecked("there is no module that the kernel would take");
	if (*health->module.load_error)
		return problem("load-failed", "see dmesg; sudo make install builds it again",
			       "the module does not load (%s)", health->module.load_error);
	return problem("not-loaded", "run sudo modprobe pathfinder, or pfnl with sudo",
		       "the module is not loaded");
}

static struct diagnosis check_permission(const struct health *health)
{
	if (!health->module.loaded)
		return unchecked("the module is not loaded");
	if (health->module.denied)
		return problem("no-permission", "run pfnl with sudo, outside any user namespace",
			       "no permission to use the counters, which takes CAP_PERFMON or "
			       "CAP_SYS_ADMIN");
	if (!health->module.answered)
		return problem("no-answer", "see dmesg; in a container, run pfnl on its host",
			       "the module is loaded, but does not answer");
	return ok("this user may use the counters");
}

/* An older release may speak the same protocol, but lacks fixes that the counts depend on. */
bool health_module_is_usable(const struct health *health)
{
	return strverscmp(health->module.release, PFNL_VERSION) >= 0 && !health->module.too_new;
}

static struct diagnosis check_version(const struct health *health)
{
	const char *cure = strcmp(health->file.release, PFNL_VERSION) == 0 ?
				   "when no run is under way, " RELOAD :
				   REINSTALL ", then " RELOAD;

	if (!health->module.loaded)
		return unchecked("the module is not loaded");
	if (!health_module_is_usable(health))
		return problem("version-mismatch", cure,
			       "the loaded module (version %s) is too %s for pfnl " PFNL_VERSION,
			       *health->module.release ? health->module.release : "unknown",
			       health->module.too_new ? "new" : "old");
	if (strcmp(health->module.release, PFNL_VERSION) != 0)
		return warning("version-mismatch", cure,
			       "the loaded module is version %s, and pfnl is " PFNL_VERSION,
			       health->module.release);
	if (health->file.found && strcmp(health->file.checksum, health->module.checksum) != 0)
		return warning("version-mismatch", cure,
			       "the loaded module is not the one that is installed");
	return ok("pfnl and the module are both " PFNL_VERSION);
}

static struct diagnosis check_boxes(const struct health *health)
{
	if (!health->module.answered)
		return unchecked("the module has not answered");
	if (!health_module_is_usable(health))
		return unchecked("the module is not this pfnl's");
	if (health->module.no_boxes)
		return problem("no-boxes",
			       "look for a firmware setting that hides the uncore's performance "
			       "monitors, and see dmesg",
			       "the module found no counter boxes");
	if (health->module.idle)
		return problem("module-idle", "see dmesg for its reason, and " REINSTALL,
			       "the module cannot work on this machine");
	return ok("%zu counter boxes", health->topology->nr_boxes);
}

static char *list_rivals(const struct health *health)
{
	const struct rival *rivals = health->claim.rivals;
	GString *list = g_string_new("");

	for (size_t i = 0; i < MIN(health->claim.nr_rivals, RIVALS_MAX); i++)
		g_string_append_printf(list, "%s%s (pid %d, %s)", i ? ", " : "", rivals[i].name,
				       rivals[i].pid, rivals[i].why);
	if (health->claim.nr_rivals > RIVALS_MAX)
		g_string_append_printf(list, " and %zu more", health->claim.nr_rivals - RIVALS_MAX);
	return g_string_free(list, false);
}

static struct diagnosis check_counters(const struct health *health)
{
	g_autofree char *rivals = list_rivals(health);
	const char *refusal = health->claim.refusal;

	if (*health->claim.owner)
		return problem("busy", "wait for it, or stop it",
			       "another pfnl has the counters: %s", health->claim.owner);
	if (health->claim.busy && *rivals)
		return problem(
			"busy",
			"stop that program, leave such boxes alone with --skip-busy, or take "
			"them with --force",
			"%s, perhaps by %s", refusal, rivals);
	if (health->claim.busy)
		return problem(
			"busy",
			"leave such boxes alone with --skip-busy, or take them with --force",
			"%s; no running program seems to use it, so a kernel module does, or "
			"a tool that was killed has left it set",
			refusal);
	if (*refusal)
		return problem("refused", "", "%s", refusal);
	if (!health->claim.tried)
		return unchecked("the counters cannot be reached");
	if (*rivals)
		return warning("rival", "stop it before a run; what it disturbs would be marked",
			       "the counters are free, but may be taken by %s", rivals);
	return ok("the counters are free");
}

static struct diagnosis check_clock(const struct health *health)
{
	if (!health->clock.tried)
		return unchecked("the counters are not ours to try");
	if (*health->clock.failure)
		return problem("no-clock",
			       "stop any other tool that uses the uncore, and run pfnl monitor "
			       "--force once; if that does not help, reboot",
			       "%s", health->clock.failure);
	return ok("the uncore's clock ticks on every socket");
}

/* For each state in which a device is of no use to pfnl. Its name ends the cure. */
static const struct {
	const char *finding, *cure;
} idle_states[] = {
	[STATE_OFFLINE] = { "has memory blocks offline", "run sudo daxctl online-memory " },
	[STATE_DEVDAX] = { "is in devdax mode, so its memory is in no node",
			   "if nobody needs what it holds, run sudo daxctl reconfigure-device --mode=system-ram " },
	[STATE_NO_DAX] = { "has no dax device",
			   "run sudo modprobe dax_cxl and sudo cxl enable-region " },
	[STATE_NO_REGION] = { "is in no region",
			      "unless the firmware is set to Flat Memory Mode, see cxl list -D and run "
			      "sudo cxl create-region -t ram -d DECODER -m " },
};

static struct diagnosis check_device(const struct device *device, bool has_tier)
{
	const char *name = has_tier ? "cxl-unused" : "no-cxl-node";
	g_autofree char *cure = NULL;

	if (device->state == STATE_FLAT)
		return warning("mixed-node",
			       "to study CXL as a tier, turn that mode off in the firmware",
			       "node %d is in Flat Memory Mode, " MIXED, device->node);
	if (device->state == STATE_RAM)
		return warning("mixed-node", "have the firmware give CXL memory a node of its own",
			       "%s shares node %d with DRAM, " MIXED, device->name, device->node);
	if (device->state == STATE_OFFLINE && !g_str_has_prefix(device->name, "dax")) {
		cure = g_strdup_printf(ONLINE_NODE, device->node);
		return warning(name, cure, "node %d has memory blocks offline", device->node);
	}
	cure = g_strconcat(idle_states[device->state].cure, device->name, NULL);
	return warning(name, cure, "%s %s", device->name, idle_states[device->state].finding);
}

static struct diagnosis check_cxl(const struct health *health)
{
	const struct topology *topology = health->topology;
	const struct node *slow = NULL;
	bool has_cxl = processor_has_cxl(topology_processor(topology));

	for (size_t n = 0; !slow && n < topology->nr_nodes; n++)
		if (topology->nodes[n].slow)
			slow = &topology->nodes[n];
	for (size_t i = 0; i < health->devices.nr; i++) {
		const struct device *device = &health->devices.list[i];

		if (has_cxl && device_may_be_cxl(device) &&
		    (device->state != STATE_RAM || device->mixed))
			return check_device(device, slow);
	}
	if (slow)
		return ok("the slow tier has node %d%s", slow->id,
			  slow->socket == ANY ? "" : ", which is DRAM that stands in");
	if (!has_cxl)
		return warning("no-cxl-node", "to study a slow tier, " STAND_IN,
			       "this processor has no CXL");
	return warning("no-cxl-node", "see that the firmware enables the device, or " STAND_IN,
		       "no memory node is CXL: each one has CPUs, or is Optane or HBM");
}

/* The rank of the tier in which Linux has a node, from 0 for the fastest; ANY if it is in none. */
static int tier_of(const struct health *health, int node)
{
	const char *at = health->tiers;
	struct range nodes;

	for (int rank = 0; (at = strchr(at, '=')); rank++)
		for (at++; range_take(&at, &nodes); at += *at == ',')
			if (nodes.first <= node && node <= nodes.last)
				return rank;
	return ANY;
}

/* Gives the first slow node that has no CPUs and, if asked, is in no tier below theirs; or ANY. */
static int slow_node(const struct health *health, bool in_top_tier)
{
	const struct node *nodes = health->topology->nodes;
	const struct node *end = nodes + health->topology->nr_nodes;
	int dram = ANY;

	for (const struct node *node = nodes; node < end; node++)
		if (node->socket != ANY)
			dram = MAX(dram, tier_of(health, node->id));
	for (const struct node *node = nodes; node < end; node++)
		if (node->slow && node->socket == ANY && node->bytes &&
		    (!in_top_tier || tier_of(health, node->id) <= dram))
			return node->id;
	return ANY;
}

static struct diagnosis check_tiers(const struct health *health)
{
	int misplaced = slow_node(health, true);

	if (slow_node(health, false) == ANY)
		return unchecked("there is no slow node without CPUs");
	if (!strchr(health->tiers, '='))
		return unchecked("this kernel lists no memory tiers; Linux 6.1 and later do");
	if (misplaced == ANY)
		return ok("Linux has the slow memory in a tier below DRAM's");
	return warning(
		"same-tier",
		"none is needed to place pages by hand; for Linux to do it, have the firmware mark "
		"the memory as special purpose, and run sudo daxctl reconfigure-device "
		"--mode=system-ram on it; or give Linux 6.12 or later the firmware's HMAT",
		"Linux has node %d in DRAM's tier, so it demotes no page to it and promotes none",
		misplaced);
}

static struct diagnosis check_balancing(const struct health *health)
{
	long mode = strtol(health->balancing, NULL, 10);

	if (slow_node(health, false) == ANY)
		return unchecked("there is no slow node without CPUs");
	if (!*health->balancing || !*health->demotion)
		return unchecked("this kernel cannot both promote and demote pages");
	if (!mode)
		return ok("NUMA balancing is off, so Linux promotes no pages");
	if (!(mode & BALANCING_TIERS))
		return warning(
			"no-tiering-bit",
			"run sudo sysctl kernel.numa_balancing=2 to promote only hot pages (3 also "
			"balances the sockets), or =0 to leave pages where they are",
			"numa_balancing is %ld, so Linux moves any slow page that is used, hot or "
			"not, and may not count it as promoted",
			mode);
	if (strcmp(health->demotion, "true") != 0)
		return warning("no-demotion",
			       "run echo 1 | sudo tee /sys/kernel/mm/numa/demotion_enabled",
			       "Linux promotes hot pages but demotes no cold ones to make room");
	return ok("Linux is set to promote hot pages and demote cold ones");
}

static struct diagnosis check_perf(const struct health *health)
{
	const char *last = strrchr(health->cha_mask, '-');

	if (!processor_has_cxl(topology_processor(health->topology)))
		return unchecked("this processor has no CXL events");
	if (!last)
		return unchecked("Linux perf has no uncore_cha here; pfnl does not need it");
	/* The CXL filters are bits 60 and 61 of the control word. */
	if (strtol(last + 1, NULL, 10) < 61)
		return warning(
			"narrow-cha-mask",
			"none is needed for pfnl; to check it against perf, update the kernel "
			"to one whose mask ends at bit 63",
			"Linux perf cannot count CXL requests at the CHA: its mask is %s",
			health->cha_mask);
	return ok("Linux perf can count CXL requests at the CHA too");
}

static struct diagnosis check_store(const struct health *health)
{
	if (!*health->store_network)
		return ok("runs are kept on a local file system");
	return warning(
		"network-store", "set PFNL_STORE to a local folder, and move runs once they end",
		"runs are kept on a network file system (%s), where a stalled server can cost snapshots",
		health->store_network);
}

static const struct {
	const char *name;
	struct diagnosis (*judge)(const struct health *health);
} checks[CHECKS] = {
	[CHECK_MACHINE] = { "machine", check_machine },
	[CHECK_PROCESSOR] = { "processor", check_processor },
	[CHECK_BUILT] = { "built", check_built },
	[CHECK_SIGNED] = { "signed", check_signed },
	[CHECK_LOADED] = { "loaded", check_loaded },
	[CHECK_PERMISSION] = { "permission", check_permission },
	[CHECK_VERSION] = { "version", check_version },
	[CHECK_BOXES] = { "boxes", check_boxes },
	[CHECK_COUNTERS] = { "counters", check_counters },
	[CHECK_CLOCK] = { "clock", check_clock },
	[CHECK_CXL] = { "cxl", check_cxl },
	[CHECK_TIERS] = { "tiers", check_tiers },
	[CHECK_BALANCING] = { "balancing", check_balancing },
	[CHECK_PERF] = { "perf", check_perf },
	[CHECK_STORE] = { "store", check_store },
};

struct diagnosis health_check(const struct health *health, enum check check)
{
	return checks[check].judge(health);
}

int health_require(const struct health *health, enum check first, enum check last,
		   struct error *err)
{
	for (enum check check = first; check <= last; check++) {
		struct diagnosis diagnosis = health_check(health, check);

		if (diagnosis.grade == GRADE_PROBLEM)
			return fail(err, "%s; %s (pfnl doctor checks the whole setup)",
				    diagnosis.finding, diagnosis.cure);
	}
	return 0;
}

const char *check_name(enum check check)
{
	return checks[check].name;
}

const char *grade_name(enum grade grade)
{
	static const char *const names[] = { "ok", "unchecked", "warning", "problem" };

	return names[grade];
}

const char *rival_reason(const char *name, const char *command_line, bool holds_msr)
{
	if (g_regex_match_simple("^perf($|_[0-9])", name, 0, 0) &&
	    g_regex_match_simple(
		    "uncore|\\bunc_|\\b(cha|imc|m2m|m2pcie)(_[0-9]+)?/| (?-i:-M)|--metrics",
		    command_line, G_REGEX_CASELESS, 0))
		return "perf with uncore events";
	if (g_regex_match_simple("^pcm($|[-.])", name, 0, 0))
		return "Intel PCM";
	if (g_str_has_prefix(name, "likwid"))
		return "LIKWID";
	return holds_msr ? "has an MSR device open" : NULL;
}
