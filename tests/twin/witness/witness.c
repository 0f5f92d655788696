// SPDX-License-Identifier: GPL-2.0-only
/* Tells the twin which process runs and which pages are new, and passes on questions. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>
#include <linux/uaccess.h>

#include "wire.h"

static bool follow = true;
module_param(follow, bool, 0);
MODULE_PARM_DESC(follow, "Report every task switch and new page");

static DEFINE_MUTEX(wire_lock); /* one question at a time */
static struct tracepoint *sched_switch, *page_alloc;

/* Plain instructions, because the kernel's MSR helpers change names between versions. */
static void wire_write(u32 msr, u64 value)
{
	asm volatile("wrmsr" : : "c"(msr), "a"((u32)value), "d"((u32)(value >> 32)));
}

static u64 wire_read(u32 msr)
{
	u32 low, high;

	asm volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(msr));
	return (u64)high << 32 | low;
}

static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next)
{
	u64 name[2];

	memcpy(name, prev->group_leader->comm, sizeof(name));
	wire_write(WIRE_NAME_LOW, name[0]);
	wire_write(WIRE_NAME_HIGH, name[1]);
	wire_write(WIRE_SWITCH, next->tgid);
}

static void on_page_alloc(void *unused, struct page *page, unsigned int order, gfp_t flags)
{
	if (page && flags & __GFP_MOVABLE)
		wire_write(WIRE_NEW_PAGES, PFN_PHYS(page_to_pfn(page)) + order);
}

static ssize_t ask(struct file *file, const char __user *from, size_t size, loff_t *position)
{
	char question[80];
	size_t words, i;
	u64 *answer;

	if (size > sizeof(question) || file->private_data)
		return -EINVAL;
	if (copy_from_user(question, from, size))
		return -EFAULT;

	mutex_lock(&wire_lock);
	for (i = 0; i < size; i++)
		wire_write(WIRE_QUESTION, question[i]);
	words = DIV_ROUND_UP(wire_read(WIRE_QUESTION), sizeof(*answer));
	answer = kvcalloc(words + 1, sizeof(*answer), GFP_KERNEL);
	for (i = 0; answer && i < words; i++)
		answer[i] = wire_read(WIRE_ANSWER);
	file->private_data = answer;
	mutex_unlock(&wire_lock);
	return answer ? size : -ENOMEM;
}

static ssize_t hear(struct file *file, char __user *to, size_t size, loff_t *position)
{
	const char *answer = file->private_data ?: "";

	return simple_read_from_buffer(to, size, position, answer, strlen(answer));
}

/* Waits for an interrupt without leaving the CPU, which Linux therefore takes to be busy. */
static long loiter(struct file *file, unsigned int command, unsigned long argument)
{
	local_irq_disable();
	if (!need_resched())
		asm volatile("sti; hlt" : : : "memory");
	local_irq_enable();
	return 0;
}

static int forget(struct inode *inode, struct file *file)
{
	kvfree(file->private_data);
	return 0;
}

static const struct proc_ops twin_ops = {
	.proc_write = ask,
	.proc_read = hear,
	.proc_ioctl = loiter,
	.proc_release = forget,
};

static void find_points(struct tracepoint *point, void *unused)
{
	if (!strcmp(point->name, "sched_switch"))
		sched_switch = point;
	if (!strcmp(point->name, "mm_page_alloc"))
		page_alloc = point;
}

/* There is no exit: the witness stays until the machine powers off. */
static int __init witness_init(void)
{
	int error = 0;

	for_each_kernel_tracepoint(find_points, NULL);
	if (follow)
		error = tracepoint_probe_register(sched_switch, on_switch, NULL) ?:
				tracepoint_probe_register(page_alloc, on_page_alloc, NULL);
	if (!error)
		proc_create("twin", 0666, NULL, &twin_ops);
	return error;
}
module_init(witness_init);

MODULE_DESCRIPTION("The guest's side of the pfnl twin");
MODULE_LICENSE("GPL");
