/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink protocol of pathfinder.ko.
 *
 * Every command needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user
 * namespace. Every refusal carries an extended-ack message, except that Linux
 * itself gives a bare EOPNOTSUPP for an unknown command or dump. No message
 * holds a register address. Numbers are in host byte order, and binary
 * attributes are only 4-byte aligned. Commands, attributes and flags are only
 * ever added, and a structure never changes: skip what you do not know.
 *
 * There is one session at a time. It belongs to the socket that opened it, and
 * ends when that socket closes:
 *
 *   GET_INFO, GET_BOXES     at any time
 *   OPEN                    hand over the plan; nothing counts yet
 *   ADD_CPU                 once for each CPU whose core counters are wanted
 *   ADD_SAMPLER             optional, after a CPU's ADD_CPU
 *   WATCH                   name the application's processes
 *   GET_CHANGES             optional, at any time: which of them live
 *   GET_MOVER               optional, at any time: who has moved pages
 *   PLACE_READERS           optional, and again at any time until STOP
 *   SUBSCRIBE               on the socket that is to receive snapshots
 *   START                   SNAPSHOT messages follow
 *   CUT                     optional: ends the open snapshot early
 *   STOP                    one last, partial snapshot follows
 *
 * PF_CMD_GET_INFO
 *   Reply: PF_A_VERSION; PF_A_PROBLEM if the module cannot work on this
 *   machine, in which case it has no boxes and writes no register;
 *   PF_A_OWNER while a session is open.
 *
 * PF_CMD_GET_BOXES (a dump)
 *   Replies: one PF_A_BOX each, ordered by socket, type and id. A refusal comes
 *   in the dump's NLMSG_DONE.
 *
 * PF_CMD_OPEN
 *   Request: PF_A_TIMING, any number of PF_A_ROTATION, PF_A_CORE_GROUPS if
 *   there are core counters, and optionally PF_A_BUSY_POLICY. Each control word
 *   is checked against its box's legal bits and counter limits. Fails with
 *   EBUSY if there is a session already, or if another program uses a box.
 *
 *   A rotation is a list of groups and the boxes that run it. A group is one
 *   control word for each of PF_ROTATION_A_WIDTH counters, 0 for a counter that
 *   rests. During tick t a box runs group (t + phase) % groups, so boxes with
 *   different phases run different groups at the same moment. Missed ticks do
 *   not count towards t, so that a stretched timer starves no group.
 *
 *   Before Sapphire Rapids a control word must have its enable bit, 22. A
 *   Skylake CHA's counters share two filter registers: PF_ROTATION_A_FILTERS
 *   gives each group's values, the second register's in the upper half. They
 *   are checked against the box's legal bits too.
 *
 *   PF_A_CORE_GROUPS gives the size of each perf group, its leader included.
 *   PF_A_CORE_SHARES gives each one's weight; without it, all weigh the same.
 *
 *   Pinned groups count throughout. The module switches the others on one at a
 *   time. It measures their turns in steps of PF_STEP_MS, rounded up to the
 *   kernel's tick, which pass only while the CPU is busy. Each core span opens
 *   with a round of one step for each group. In later rounds a group has as
 *   many turns as its weight, at random, of up to PF_TURN_STEPS_MAX steps.
 *   Groups whose leaders have counted little of the running process in the span
 *   go first if that process is watched, for at most four short rounds.
 *   While another program has core events enabled on the CPU, or on the task
 *   that runs there, all the rotating groups rest for half of the steps.
 *
 * PF_CMD_ADD_CPU
 *   Request: PF_A_CPU and PF_A_FDS: the descriptors of that CPU's perf events,
 *   group after group, each leader first. They must be counting, CPU-bound
 *   events of the core PMU. The module keeps its own references, so the caller
 *   may close them. Only a leader that is not pinned may be disabled. Repeat it
 *   for a CPU that PF_A_LOST_CPUS has named.
 *
 * PF_CMD_ADD_SAMPLER
 *   Request: PF_A_CPU, and in PF_A_FDS the leader of one more CPU-bound group of
 *   the core PMU. The module never reads it, and keeps it enabled just during
 *   the turns of the groups that have PF_SHARE_SAMPLES. A disabled event tells
 *   of no fork or mapping, so ask another event for those.
 *
 * PF_CMD_WATCH
 *   Request: PF_A_PIDS. These processes, and all that they fork from now on,
 *   have PF_TASK_WATCHED. Ids that name no process are ignored.
 *
 * PF_CMD_GET_CHANGES
 *   Reply: PF_A_CHANGES, the oldest changes to the watched processes that have
 *   not been given yet. If it holds PF_CHANGES_IN_REPLY, ask again. A child's
 *   birth is logged before it runs, and so before its parent's end. A change
 *   may be told twice. Any socket of the owner's process may ask.
 *
 * PF_CMD_GET_MOVER
 *   Reply: PF_A_JOB and PF_A_MOVER, or nothing. They give the pages that Linux
 *   has migrated while it ran one process, since OPEN or that process's last
 *   reply. Once half of PF_MOVERS_KEPT wait, others are pooled as tasks are.
 *   Any socket of the owner's process may ask.
 *
 * PF_CMD_PLACE_READERS
 *   One CPU of each socket reads its boxes. The module takes one of the
 *   request's PF_A_READER_CPUS; failing that a housekeeping CPU, and if it can
 *   none of PF_A_SPARED_CPUS. Either may be absent, and may name offline CPUs.
 *   Reply: PF_A_READER_CPUS, as chosen, by socket.
 *
 * PF_CMD_SUBSCRIBE
 *   Snapshots go to the sending socket, which replaces any earlier subscriber.
 *   It must belong to the owner's process.
 *
 * PF_CMD_START
 *   Reply: PF_A_START_TIME. Times in snapshots count from this moment. Thaws
 *   the boxes that it takes, and a frozen socket on which no other program has
 *   a counter set.
 *
 * PF_CMD_CUT
 *   Reads the boxes and ends the open snapshot now, and the core span with it.
 *   The next snapshot ends on a multiple again. Nothing ends if the snapshot is
 *   so young that the sockets' times differ from its span by over an eighth.
 *   The core span goes on if the last one still waits for room in the
 *   subscriber's socket. Any socket of the owner's process may ask.
 *
 * PF_CMD_STOP
 *   Stops counting and clears the controls that still hold the session's
 *   values. Snapshots not yet sent follow, the last with PF_PART_FINAL.
 *
 * PF_CMD_SNAPSHOT (module to subscriber)
 *   A snapshot is one or more messages, its parts, each starting with PF_A_PART.
 *   A datagram holds one or more messages and at most PF_DATAGRAM_MAX bytes.
 *   Short snapshots are sent in batches, at least every PF_BATCH_NS. Snapshots
 *   are numbered from 0; if the subscriber falls so far behind that the ring is
 *   full, numbers are skipped. Nothing else skips a number.
 *
 *   A snapshot's span begins where the one before ended. Unless CUT or STOP ends
 *   it, it ends on a multiple of tick_ns x ticks_per_snapshot. The boxes are read
 *   just after that. If a late timer would make the time that a socket really
 *   counted differ from the span by more than an eighth, the snapshot runs on
 *   to a later multiple. So take a snapshot's length from its span, and a
 *   count's exact time from its group's nanoseconds.
 *
 *   PF_A_WORDS, joined over the parts, is the uncore's counts: for each planned
 *   box, in the order of GET_BOXES, and each group of its rotation, the
 *   nanoseconds that the group ran, then its PF_ROTATION_A_WIDTH counts. All
 *   are amounts within this snapshot. PF_A_FAULTS names the boxes whose words
 *   must not be used. A box with one group has its controls checked once for
 *   each batch, so if another program has written one, the whole batch names it.
 *
 *   PF_A_CORE_SPAN is present when core counts closed with this snapshot. Each
 *   PF_A_TASK then holds what one process counted on one CPU during that span:
 *   a struct pf_task, then a __u64 for each descriptor of PF_A_FDS. Core spans
 *   follow one another with no gap, even where snapshots were lost. They end
 *   when the CPUs were read, shortly after the snapshot does. PF_A_LOST_CPUS
 *   comes with each core span that ends while a CPU has lost its events, or
 *   has come online and been given none. PF_A_UNCOUNTED_CPUS names those that
 *   were online without events for a part of the span, even if they have gone,
 *   and those where perf stopped a pinned group, which the module then restarts.
 *
 *   PF_A_JOB tells of the PF_A_TASK that follows it: the process's real user, and
 *   its cgroup in the unified hierarchy as the owner's cgroup namespace sees it.
 *   A path past PF_CGROUP_MAX or PF_CGROUP_LEVELS_MAX is cut to an ancestor's,
 *   and an unknown one is empty. A process that changes either has a PF_A_TASK
 *   for each. So has each job with PF_TASK_OTHER; what finds no room even among
 *   those has no PF_A_JOB, and nor has idle time.
 *
 *   PF_A_SHARED_CPUS names the CPUs that rested for another program in the span.
 *
 *   After a CPU's tasks, each PF_A_TURN holds what one of them counted in one
 *   turn, oldest first. They show how rates vary, and are not complete: brief
 *   visits are left out, and so is all that finds the CPU's log full.
 *
 *   PF_A_COST is in the last part.
 */
#ifndef _UAPI_PATHFINDER_H
#define _UAPI_PATHFINDER_H

#include <linux/types.h>

#define PF_FAMILY_NAME "pathfinder"
#define PF_VERSION 1

#define PF_DATAGRAM_MAX 32768
#define PF_BATCH_NS 200000000ULL
#define PF_TICK_MIN_NS 1000000ULL
#define PF_TICK_MAX_NS 60000000000ULL
#define PF_SNAPSHOT_MAX_NS 86400000000000ULL
#define PF_SESSION_BYTES_MAX (512U << 20)
#define PF_COUNTERS_MAX 8
#define PF_GROUPS_MAX 64
#define PF_CORE_EVENTS_MAX 256
#define PF_STEP_MS 4
#define PF_TURN_STEPS_MAX 12
#define PF_TURN_COUNTS 9
#define PF_TASK_SLOTS_MAX 1024
#define PF_COMM_LEN 16
#define PF_CGROUP_MAX 1024
#define PF_CGROUP_LEVELS_MAX 32
#define PF_CHANGES_KEPT 8192
#define PF_CHANGES_IN_REPLY 128
#define PF_MOVERS_KEPT 1024

enum pf_command {
	PF_CMD_UNSPEC,
	PF_CMD_GET_INFO,
	PF_CMD_GET_BOXES,
	PF_CMD_OPEN,
	PF_CMD_ADD_CPU,
	PF_CMD_WATCH,
	PF_CMD_SUBSCRIBE,
	PF_CMD_START,
	PF_CMD_STOP,
	PF_CMD_PLACE_READERS,
	PF_CMD_SNAPSHOT,
	PF_CMD_CUT,
	PF_CMD_GET_CHANGES,
	PF_CMD_GET_MOVER,
	PF_CMD_ADD_SAMPLER,
};

enum pf_attribute {
	PF_A_UNSPEC,
	PF_A_VERSION,		/* __u32: PF_VERSION */
	PF_A_PROBLEM,		/* __u32: enum pf_problem */
	PF_A_OWNER,		/* struct pf_owner */
	PF_A_BOX,		/* struct pf_box_info */
	PF_A_TIMING,		/* struct pf_timing */
	PF_A_ROTATION,		/* nest of enum pf_rotation_attribute */
	PF_A_CORE_GROUPS,	/* __u8[] */
	PF_A_BUSY_POLICY,	/* __u32: enum pf_busy_policy */
	PF_A_CPU,		/* __u32 */
	PF_A_FDS,		/* __s32[] */
	PF_A_PIDS,		/* __s32[], as the sender's namespace sees them */
	PF_A_START_TIME,	/* struct pf_start_time */
	PF_A_PART,		/* struct pf_part */
	PF_A_WORDS,		/* __u64[] */
	PF_A_FAULTS,		/* struct pf_fault[] */
	PF_A_CORE_SPAN,		/* struct pf_span */
	PF_A_TASK,		/* struct pf_task, then __u64[] */
	PF_A_LOST_CPUS,		/* __u32[]: went offline or came online, and have no events */
	PF_A_COST,		/* struct pf_cost */
	PF_A_READER_CPUS,	/* __u32[] */
	PF_A_SPARED_CPUS,	/* __u32[] */
	PF_A_UNCOUNTED_CPUS,	/* __u32[] */
	PF_A_CHANGES,		/* struct pf_change[] */
	PF_A_JOB,		/* __u32 uid, then a cgroup's path and a NUL */
	PF_A_MOVER,		/* struct pf_mover */
	PF_A_CORE_SHARES,	/* struct pf_core_share[] */
	PF_A_SHARED_CPUS,	/* __u32[] */
	PF_A_TURN,		/* struct pf_turn */
	__PF_A_MAX
};

#define PF_A_MAX (__PF_A_MAX - 1)

enum pf_rotation_attribute {
	PF_ROTATION_A_UNSPEC,
	PF_ROTATION_A_WIDTH,	/* __u32: counters used, from counter 0 up */
	PF_ROTATION_A_CONTROLS,	/* __u64[groups][width] */
	PF_ROTATION_A_MEMBERS,	/* struct pf_member[] */
	PF_ROTATION_A_FILTERS,	/* __u64[groups]; only for boxes that have filters */
	__PF_ROTATION_A_MAX
};

#define PF_ROTATION_A_MAX (__PF_ROTATION_A_MAX - 1)

enum pf_problem {
	PF_PROBLEM_NONE,
	PF_PROBLEM_HYPERVISOR,
	PF_PROBLEM_UNKNOWN_CPU,
	PF_PROBLEM_NO_BOXES,
};

enum pf_box_type {
	PF_BOX_CHA,
	PF_BOX_M2PCIE,
	PF_BOX_IMC,
	PF_BOX_M2M,
	PF_BOX_CXLCM,
	PF_BOX_CXLDP,
	PF_BOX_TYPES
};

enum pf_access {
	PF_ACCESS_MSR,
	PF_ACCESS_MMIO,
	PF_ACCESS_PCI,
	PF_ACCESS_NONE,	/* exists, but firmware gives no sound address: always unreadable */
};

/* What to do about a box whose controls another program has set. */
enum pf_busy_policy {
	PF_BUSY_REFUSE,
	PF_BUSY_SKIP,	/* report PF_FAULT_BUSY until all its controls read 0 */
	PF_BUSY_FORCE,
};

enum pf_fault_reason {
	PF_FAULT_NONE,
	PF_FAULT_BUSY,		/* another program holds the box */
	PF_FAULT_OVERWRITTEN,	/* a control changed under us */
	PF_FAULT_UNREADABLE,	/* an access failed, or read all ones */
	PF_FAULT_JUMPED,	/* a count moved faster than it can: a foreign reset */
	PF_FAULT_NO_READER,	/* the box's die had no CPU online */
	PF_FAULT_FROZEN,	/* another program froze the socket's boxes */
	PF_FAULT_DEAF,		/* a control does not keep what is written: nothing is there */
};

struct pf_owner {
	__s32 pid;		/* 0 if the asker's namespace cannot see it */
	__u32 uid;
	__s64 since;		/* seconds since the epoch */
};

struct pf_box_info {
	__u16 index;		/* position in the dump */
	__u16 type;		/* enum pf_box_type */
	__u16 socket;
	__u16 id;		/* may be sparse, and differ between sockets */
	__u8 counters;
	__u8 bits;		/* a counter's width */
	__u8 access;		/* enum pf_access */
	__u8 reserved;
};

struct pf_timing {
	__u64 tick_ns;
	__u32 ticks_per_snapshot;
	__u32 snapshots_per_core_span;	/* at least 1 */
	__u32 task_slots;		/* processes told apart on each CPU, in a core span */
	__u32 first_tick_parts;		/* to cut each tick of the first snapshot into; 0 is 1 */
};

#define PF_SHARE_SAMPLES 0x1

struct pf_core_share {
	__u8 weight;		/* at least 1 */
	__u8 flags;
};

struct pf_member {
	__u16 box;		/* pf_box_info.index */
	__u16 phase;
};

struct pf_start_time {
	__u64 monotonic_ns;
	__u64 realtime_ns;
};

struct pf_span {
	__u64 start_ns;
	__u64 end_ns;
};

#define PF_PART_LAST 0x1	/* of this snapshot */
#define PF_PART_FINAL 0x2	/* this snapshot is the session's last */

struct pf_part {
	__u64 snapshot;
	struct pf_span span;
	__u32 number;		/* from 0 in each snapshot */
	__u32 flags;
};

struct pf_fault {
	__u16 box;		/* pf_box_info.index */
	__u16 reason;		/* enum pf_fault_reason */
};

#define PF_TASK_WATCHED 0x1
#define PF_TASK_OTHER 0x2	/* those that found the table full; has no pid or name */
#define PF_TASK_IDLE 0x4

struct pf_task {
	__u64 born_ns;		/* with pid, tells a process from a later namesake */
	__u32 cpu;
	__s32 pid;		/* as the subscriber's namespace sees it, else 0 */
	__s32 parent;
	__u32 flags;
	char name[PF_COMM_LEN];	/* the latest; ends in a NUL */
};

struct pf_turn {
	__u32 tasks_after;	/* how many of this CPU's PF_A_TASKs came after the task's */
	__u32 group;
	__u64 cycles;		/* these two are the task's first counts, whatever they count */
	__u64 instructions;
	__u64 counts[PF_TURN_COUNTS];	/* the group's first; 0 past its size */
};

enum pf_change_kind {
	PF_CHANGE_JOINED,	/* by WATCH or by fork; the time is that of its birth */
	PF_CHANGE_ENDED,	/* with its last thread; ignore it for an id of no living member */
	PF_CHANGE_LOST,		/* the log overflowed: forget all, and the living join again */
};

struct pf_change {
	__u64 time_ns;		/* CLOCK_MONOTONIC, outside any time namespace */
	__s32 pid;		/* as the owner's namespace sees it */
	__u32 kind;		/* enum pf_change_kind */
};

/* Of a migration. */
enum pf_cause {
	PF_CAUSE_BALANCING,	/* NUMA balancing, which also promotes */
	PF_CAUSE_DEMOTION,
	PF_CAUSE_SYSCALL,	/* move_pages(), migrate_pages(), or a change to a cpuset */
	PF_CAUSE_MBIND,
	PF_CAUSE_DAMON,
	PF_CAUSE_OTHER,
	PF_CAUSE_COMPACTION,
	PF_CAUSES
};

/* Its counts are of 4 KiB pages. */
struct pf_mover {
	struct pf_task task;	/* without its CPU and parent */
	__u64 moved[PF_CAUSES];
	__u64 failed;		/* for any cause but compaction */
	__u32 left;		/* how many more movers wait */
	__u32 reserved;
};

/* What sampling cost during this snapshot, summed over the dies. */
struct pf_cost {
	__u64 busy_ns;		/* spent in the timers */
	__u64 longest_ns;	/* the longest stretch with interrupts off */
	__u32 ticks;
	__u32 missed_ticks;
};

#endif
