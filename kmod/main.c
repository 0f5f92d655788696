// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>

#include "debugfs.h"
#include "netlink.h"
#include "session.h"

static void announce(void)
{
	if (pf_uncore.problem)
		pr_info("idle: %s\n", pf_problem_text(pf_uncore.problem));
	else
		pr_info("%s, %u boxes\n", pf_uncore.processor->name, pf_uncore.box_count);
	if (pf_uncore.rejected_count)
		pr_notice("left out %u unsound entries of the discovery table\n",
			  pf_uncore.rejected_count);
}

static int __init pathfinder_init(void)
{
	int error;

	error = pf_uncore_init();
	if (error)
		return error;
	error = pf_sessions_init();
	if (error)
		goto uninit_uncore;
	error = genl_register_family(&pf_family);
	if (error)
		goto uninit_sessions;
	pf_debugfs_init();
	announce();
	return 0;

uninit_sessions:
	pf_sessions_uninit();
uninit_uncore:
	pf_uncore_uninit();
	return error;
}

static void __exit pathfinder_exit(void)
{
	pf_debugfs_uninit();
	genl_unregister_family(&pf_family);
	pf_sessions_uninit();
	pf_uncore_uninit();
}

module_init(pathfinder_init);
module_exit(pathfinder_exit);

MODULE_DESCRIPTION("Samples the uncore and core counters of Intel Xeons for pfnl");
MODULE_LICENSE("GPL");
MODULE_VERSION(PF_RELEASE);
