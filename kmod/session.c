// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>
#include <net/sock.h>

#include "refusal.h"
#include "session.h"

DEFINE_MUTEX(pf_session_lock);	/* see session.h */
struct pf_session *pf_session;

/* Lets the closing of other sockets pass without the lock. 0 when there is no session. */
static u32 owner_port;
static enum cpuhp_state hotplug_state;

static int on_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct pf_session *session = container_of(node, struct pf_session, hotplug);

	if (session->state == PF_STATE_RUNNING)
		pf_readers_move(&session->readers, -1);
	pf_cores_notice(&session->cores, cpu);
	return 0;
}

static int on_cpu_leaving(unsigned int cpu, struct hlist_node *node)
{
	struct pf_session *session = container_of(node, struct pf_session, hotplug);

	if (session->state == PF_STATE_RUNNING)
		pf_readers_move(&session->readers, cpu);
	if (session->state != PF_STATE_STOPPED)
		pf_cores_lose(&session->cores, cpu);
	return 0;
}

static int init_parts(struct pf_session *session)
{
	int error;

	error = pf_timeline_init(&session->timeline, &session->plan);
	if (error)
		return error;
	error = pf_cores_init(&session->cores, &session->plan);
	if (error)
		goto uninit_timeline;
	error = pf_delivery_init(&session->delivery, &session->plan, &session->timeline.ring,
				 &session->cores);
	if (error)
		goto uninit_cores;
	error = pf_readers_init(&session->readers, &session->timeline, &session->delivery);
	if (error)
		goto uninit_delivery;
	error = cpuhp_state_add_instance_nocalls(hotplug_state, &session->hotplug);
	if (error)
		goto uninit_readers;
	return 0;

uninit_readers:
	pf_readers_uninit(&session->readers);
uninit_delivery:
	pf_delivery_uninit(&session->delivery);
uninit_cores:
	pf_cores_uninit(&session->cores);
uninit_timeline:
	pf_timeline_uninit(&session->timeline);
	return error;
}

static void uninit_parts(struct pf_session *session)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &session->hotplug);
	pf_readers_uninit(&session->readers);
	pf_delivery_uninit(&session->delivery);
	pf_cores_uninit(&session->cores);
	pf_timeline_uninit(&session->timeline);
}

static int check_machine(struct pf_session *session, struct netlink_ext_ack *extack)
{
	int error = 0;

	cpus_read_lock();
	if (session->plan.busy_policy == PF_BUSY_REFUSE)
		error = pf_readers_check_free(&session->readers, extack);
	cpus_read_unlock();
	return error;
}

static void adopt(struct pf_session *session, struct sock *owner, u32 port)
{
	sock_hold(owner);
	session->owner_socket = owner;
	session->owner_process = get_pid(task_tgid(current));
	/* Under sudo, pfnl opens files as the user who ran sudo, so this names that user. */
	session->owner_uid = current_fsuid();
	session->since = ktime_get_real_seconds();
	/* Beside the ring, the readers keep two words for each of a snapshot's. */
	session->bytes = pf_ring_bytes(&session->timeline.ring) +
			 2 * session->plan.word_count * sizeof(u64);
	pf_session = session;
	WRITE_ONCE(owner_port, port);
}

int pf_session_open(struct sock *owner, const struct genl_info *request)
{
	struct netlink_ext_ack *extack = request->extack;
	struct pf_session *session;
	int error;

	lockdep_assert_held(&pf_session_lock);
	if (!try_module_get(THIS_MODULE))
		return pf_refuse(extack, -ENODEV, "the module is being unloaded");
	session = vzalloc(sizeof(*session));
	if (!session) {
		error = pf_refuse(extack, -ENOMEM, "no memory for a session");
		goto put_module;
	}
	error = pf_plan_init(&session->plan, &pf_uncore, request->nlhdr, request->attrs, extack);
	if (error)
		goto free_session;
	error = init_parts(session);
	if (error) {
		pf_refuse(extack, error, "the kernel lacks memory or tracepoints for this plan");
		goto uninit_plan;
	}
	error = check_machine(session, extack);
	if (error)
		goto uninit_parts;
	adopt(session, owner, request->snd_portid);
	return 0;

uninit_parts:
	uninit_parts(session);
uninit_plan:
	pf_plan_uninit(&session->plan);
free_session:
	vfree(session);
put_module:
	module_put(THIS_MODULE);
	return error;
}

int pf_session_add_cpu(struct pf_session *session, unsigned int cpu, const struct nlattr *fds,
		       struct netlink_ext_ack *extack)
{
	bool is_new = cpu < nr_cpu_ids && !pf_cores_at(&session->cores, cpu);
	size_t bytes = session->bytes + (is_new ? pf_cores_bytes_per_cpu(&session->plan) : 0);
	int error;

	lockdep_assert_held(&pf_session_lock);
	if (bytes > PF_SESSION_BYTES_MAX)
		return pf_refuse(extack, -E2BIG,
				 "a session may take %u MiB: use fewer CPUs, events or task slots",
				 PF_SESSION_BYTES_MAX >> 20);
	cpus_read_lock();
	error = pf_cores_add(&session->cores, cpu, fds, extack);
	cpus_read_unlock();
	if (!error)
		session->bytes = bytes;
	return error;
}

static int check_cpus(const struct nlattr *cpus, struct netlink_ext_ack *extack)
{
	unsigned int i;

	if (cpus && nla_len(cpus) % sizeof(u32))
		return pf_refuse(extack, -EINVAL, "give a whole list of CPUs");
	for (i = 0; cpus && i < nla_len(cpus) / sizeof(u32); i++) {
		u32 cpu = ((const u32 *)nla_data(cpus))[i];

		if (cpu >= nr_cpu_ids)
			return pf_refuse(extack, -ENODEV, "there is no CPU %u", cpu);
	}
	return 0;
}

static void take_cpus(struct cpumask *mask, const struct nlattr *cpus)
{
	unsigned int i;

	cpumask_clear(mask);
	for (i = 0; cpus && i < nla_len(cpus) / sizeof(u32); i++)
		cpumask_set_cpu(((const u32 *)nla_data(cpus))[i], mask);
}

int pf_session_place_readers(struct pf_session *session, const struct genl_info *request,
			     struct sk_buff *reply)
{
	const struct nlattr *wanted = request->attrs[PF_A_READER_CPUS];
	const struct nlattr *spared = request->attrs[PF_A_SPARED_CPUS];
	struct pf_readers *readers = &session->readers;
	int error = check_cpus(wanted, request->extack) ?: check_cpus(spared, request->extack);
	struct nlattr *chosen;
	unsigned int i;

	lockdep_assert_held(&pf_session_lock);
	if (error)
		return error;
	chosen = nla_reserve(reply, PF_A_READER_CPUS, readers->count * sizeof(u32));
	if (!chosen)
		return pf_refuse(request->extack, -EMSGSIZE, "too many sockets for one reply");

	cpus_read_lock();
	take_cpus(&readers->wanted, wanted);
	take_cpus(&readers->spared, spared);
	if (session->state == PF_STATE_RUNNING)
		pf_readers_move(readers, -1);
	else
		pf_readers_choose(readers);
	for (i = 0; i < readers->count; i++)
		((u32 *)nla_data(chosen))[i] = readers->each[i].cpu;
	cpus_read_unlock();
	return 0;
}

void pf_session_start(struct pf_session *session, struct pf_start_time *time)
{
	lockdep_assert_held(&pf_session_lock);
	cpus_read_lock();
	time->monotonic_ns = ktime_get_ns();
	time->realtime_ns = ktime_to_ns(ktime_mono_to_real(time->monotonic_ns));
	session->timeline.origin_ns = time->monotonic_ns;
	pf_cores_start(&session->cores, time->monotonic_ns);
	pf_readers_start(&session->readers);
	session->state = PF_STATE_RUNNING;
	cpus_read_unlock();
}

void pf_session_cut(struct pf_session *session)
{
	struct pf_timeline *timeline = &session->timeline;
	u64 end_ns;

	lockdep_assert_held(&pf_session_lock);
	cpus_read_lock();
	end_ns = pf_readers_catch_up(&session->readers);
	cpus_read_unlock();

	raw_spin_lock_irq(&timeline->lock);
	pf_timeline_cut(timeline, end_ns - timeline->origin_ns);
	raw_spin_unlock_irq(&timeline->lock);
	/* The worker closes the core span, which must end before the caller goes on. */
	pf_delivery_wake(&session->delivery);
	flush_delayed_work(&session->delivery.work);
}

void pf_session_stop(struct pf_session *session)
{
	struct pf_timeline *timeline = &session->timeline;
	u64 end_ns;

	lockdep_assert_held(&pf_session_lock);
	cpus_read_lock();
	end_ns = pf_readers_stop(&session->readers);
	pf_cores_stop(&session->cores);
	session->state = PF_STATE_STOPPED;
	cpus_read_unlock();

	raw_spin_lock_irq(&timeline->lock);
	pf_timeline_finish(timeline, end_ns - timeline->origin_ns);
	raw_spin_unlock_irq(&timeline->lock);
	pf_delivery_wake(&session->delivery);
}

/* Ends the session if its owner's socket has closed. */
void pf_session_reap(void)
{
	struct pf_session *session = pf_session;

	lockdep_assert_held(&pf_session_lock);
	if (!session || !sock_flag(session->owner_socket, SOCK_DEAD))
		return;
	if (session->state == PF_STATE_RUNNING)
		pf_session_stop(session);

	WRITE_ONCE(owner_port, 0);
	pf_session = NULL;
	put_pid(session->owner_process);
	sock_put(session->owner_socket);
	uninit_parts(session);
	pf_plan_uninit(&session->plan);
	vfree(session);
	module_put(THIS_MODULE);
}

/* As the calling task's namespaces see it. */
struct pf_owner pf_session_owner(const struct pf_session *session)
{
	return (struct pf_owner) {
		.pid = pid_vnr(session->owner_process),
		.uid = from_kuid_munged(current_user_ns(), session->owner_uid),
		.since = session->since,
	};
}

/*
 * Runs in the task that closes a netlink socket. So by the time the owner has
 * exited, its registers and perf events are free for the next run.
 */
static int on_socket_release(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notice = data;

	if (event == NETLINK_URELEASE && notice->protocol == NETLINK_GENERIC &&
	    notice->portid == READ_ONCE(owner_port)) {
		mutex_lock(&pf_session_lock);
		pf_session_reap();
		mutex_unlock(&pf_session_lock);
	}
	return NOTIFY_DONE;
}

static struct notifier_block release_notifier = { .notifier_call = on_socket_release };

int pf_sessions_init(void)
{
	int state, error;

	state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
					on_cpu_online, on_cpu_leaving);
	if (state < 0)
		return state;
	hotplug_state = state;
	error = netlink_register_notifier(&release_notifier);
	if (error)
		cpuhp_remove_multi_state(hotplug_state);
	return error;
}

/* A session holds a reference to the module, so there is none by now. */
void pf_sessions_uninit(void)
{
	netlink_unregister_notifier(&release_notifier);
	cpuhp_remove_multi_state(hotplug_state);
}
