// SPDX-License-Identifier: GPL-2.0
#include <linux/bitmap.h>
#include <linux/jiffies.h>
#include <linux/random.h>
#include <linux/sched.h>

#include "compat.h"
#include "core.h"

/* The timer wheel tells single jiffies apart only for about twice this far from its own clock. */
#define WHEEL_LAG_MAX 32

/* A group has seen a process well enough after this part of its cycles, or this many. */
#define SEEN_PARTS 512
#define SEEN_CYCLES BIT_ULL(20)

/* A nohz_full CPU has no tick even when busy, so a deferrable timer would never fire there. */
static bool lacks_tick(int cpu)
{
	return !housekeeping_test_cpu(cpu, HK_TYPE_TICK);
}

/* The timer wheel fires one jiffy after the time that it is given. */
static void await_step(struct pf_turns *turns)
{
	mod_timer(&turns->timer, jiffies + msecs_to_jiffies(PF_STEP_MS) - 1);
}

/*
 * Lists the groups that have seen too little of the running process in this span. The group whose
 * turn it is has not been booked yet. Returns whether there are any.
 */
static bool find_unseen(const struct pf_core *core, unsigned long *groups)
{
	const struct pf_events *events = core->events;
	const u64 *counts = core->row->counts;
	u64 least = min(counts[0] / SEEN_PARTS, SEEN_CYCLES);
	unsigned int group;

	bitmap_zero(groups, PF_CORE_EVENTS_MAX);
	for (group = 0; group < events->plan->core_group_count; group++)
		if (counts[events->leaders[group]->index] <= least && group != events->turn &&
		    core->turns.deck.weights[group])
			__set_bit(group, groups);
	return !bitmap_empty(groups, PF_CORE_EVENTS_MAX);
}

static void take_step(struct pf_core *core)
{
	struct pf_turns *turns = &core->turns;
	struct pf_deck *deck = &turns->deck;
	DECLARE_BITMAP(unseen_by, PF_CORE_EVENTS_MAX);
	struct pf_sight sight = { .swapped = core->row->tgid != turns->last_tgid };

	/* A real-time task can keep the worker waiting. The old turn then goes on. */
	if (deck->turn != core->events->turn)
		return;
	turns->last_tgid = core->row->tgid;
	if (core->row->task.flags & PF_TASK_WATCHED && find_unseen(core, unseen_by))
		sight.unseen_by = unseen_by;
	sight.cpu_wide = pf_company_counts_cpu(&turns->company);
	sight.shared = sight.cpu_wide || pf_company_counts_task(&turns->company);
	if (sight.shared)
		WRITE_ONCE(turns->gave_way, true);
	if (pf_deck_step(deck, &sight) != core->events->turn || pf_events_owe_samples(core->events))
		queue_work_on(core->events->cpu, system_highpri_wq, &turns->work);
}

/*
 * After a CPU has idled, the wheel's clock lags until all its overdue timers have run. A step that
 * was set before then could come seconds late, so a tasklet sets it afterwards.
 */
static void await_next_step(struct pf_turns *turns)
{
	if (time_after(jiffies, turns->timer.expires + WHEEL_LAG_MAX))
		tasklet_schedule(&turns->catch_up);
	else
		await_step(turns);
}

/* In softirq context. */
static void on_caught_up(struct tasklet_struct *catch_up)
{
	await_step(container_of(catch_up, struct pf_turns, catch_up));
}

/* Timers run in such a thread under load, and always with threadirqs or PREEMPT_RT. */
static bool in_softirq_thread(void)
{
	return (current->flags & (PF_NO_SETAFFINITY | PF_WQ_WORKER)) == PF_NO_SETAFFINITY &&
	       !is_idle_task(current);
}

static void step_or_park(struct pf_core *core)
{
	if (!is_idle_task(current))
		take_step(core);
	else
		core->turns.parked = lacks_tick(core->events->cpu);
}

/*
 * In softirq context. A step must see the program, so in a softirq thread it is put off until that
 * leaves the CPU, or until the next step is due.
 */
static void on_timer(struct timer_list *timer)
{
	struct pf_core *core = container_of(timer, struct pf_core, turns.timer);
	unsigned long flags;

	local_irq_save(flags);
	if (core->row) {
		if (!in_softirq_thread() || core->turns.owes_step)
			step_or_park(core);
		core->turns.owes_step = in_softirq_thread();
		if (!core->turns.parked)
			await_next_step(&core->turns);
	}
	local_irq_restore(flags);
}

/* In hard interrupt context, just after a context switch. */
static void on_wake(struct irq_work *waker)
{
	struct pf_core *core = container_of(waker, struct pf_core, turns.waker);
	struct pf_turns *turns = &core->turns;

	if (!core->row)
		return;
	if (turns->parked) {
		turns->parked = false;
		await_step(turns);
	} else if (turns->owes_step) {
		turns->owes_step = false;
		step_or_park(core);
		if (turns->parked)
			timer_delete(&turns->timer);
	}
}

static void change_turn(struct work_struct *work)
{
	struct pf_core *core = container_of(work, struct pf_core, turns.work);
	unsigned int next = READ_ONCE(core->turns.deck.turn);

	pf_events_switch_off(core->events, next);
	local_irq_disable();
	pf_core_change_turn(core, next);
	local_irq_enable();
	pf_events_switch_on(core->events);
}

void pf_turns_init(struct pf_core *core)
{
	struct pf_events *events = core->events;
	struct pf_turns *turns = &core->turns;
	u8 weights[PF_CORE_EVENTS_MAX];
	unsigned int group;

	for (group = 0; group < events->plan->core_group_count; group++)
		weights[group] = events->leaders[group]->perf->attr.pinned ?
				 0 : events->plan->core_shares[group].weight;
	pf_deck_init(&turns->deck, weights, events->plan->core_group_count, get_random_u64());
	turns->company = (struct pf_company) { .own = events->each->perf };
	turns->parked = false;
	turns->owes_step = false;
	timer_setup(&turns->timer, on_timer,
		    TIMER_PINNED | (lacks_tick(events->cpu) ? 0 : TIMER_DEFERRABLE));
	INIT_WORK(&turns->work, change_turn);
	turns->waker = IRQ_WORK_INIT_HARD(on_wake);
	tasklet_setup(&turns->catch_up, on_caught_up);

	pf_events_set_turn(events, turns->deck.turn);
	pf_events_switch_on(events);
}

/* A time long past is the next tick, however far the wheel's clock lags. */
void pf_turns_start(struct pf_core *core)
{
	if (core->turns.deck.rotating)
		mod_timer(&core->turns.timer, INITIAL_JIFFIES);
}

/* In this order, since each may start the next. */
void pf_turns_cancel(struct pf_core *core)
{
	irq_work_sync(&core->turns.waker);
	tasklet_kill(&core->turns.catch_up);
	timer_delete_sync(&core->turns.timer);
	cancel_work_sync(&core->turns.work);
}
