/* SPDX-License-Identifier: GPL-2.0 */
/* Read-only views of the boxes and the session, for people. */
#ifndef PF_DEBUGFS_H
#define PF_DEBUGFS_H

void pf_debugfs_init(void);
void pf_debugfs_uninit(void);

#endif
