// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds every task's kernel stack while the machine is stopped. It may report too many
 * addresses, but misses none: a stack that cannot be unwound is read word by word.
 */
#include <linux/kprobes.h>
#include <linux/sched/signal.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

#include "compat/frames.h"
#include "compat/unexported.h"

struct walk {
	profbuf_frame_visitor *visit;
	void *context;
	struct task_struct *task;
	unsigned long low, high; /* the bounds of its stack */
	bool in_call;
};

static void found(const struct walk *walk, unsigned long address)
{
#ifdef CONFIG_ARM64
	address = without_signature(address);
#endif
	walk->visit(walk->context, address, walk->in_call);
}

/* This also finds stale return addresses, in the slots that a frame has not written. */
static void scan(const struct walk *walk, unsigned long from, unsigned long to)
{
	from = ALIGN(clamp(from, walk->low, walk->high), sizeof(long));
	for (; from < min(to, walk->high); from += sizeof(long))
		found(walk, stack_word((void *)from));
}

#if defined(CONFIG_X86)

/*
 * The kernel's unwinder stops, and may warn, at a return probe in another task that is runnable.
 * For such a task, this reads the stack and the addresses that the probes have taken from it.
 */
static bool scan_with_probes(const struct walk *walk)
{
#ifdef HAVE_TASK_RETHOOKS
	struct task_struct *task = walk->task;

	if (task != current && task_is_running(task) && task->rethooks.first) {
		scan(walk, walk->low, walk->high);
		for (struct llist_node *node = task->rethooks.first; node; node = node->next)
			found(walk, container_of(node, struct rethook_node, llist)->ret_addr);
		return true;
	}
#endif
	return false;
}

static bool unwind(const struct walk *walk)
{
	struct unwind_state state;

	if (scan_with_probes(walk))
		return !has_graph_tracer(walk->task);
	for (unwind_start(&state, walk->task, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		struct pt_regs *regs = unwind_get_entry_regs(&state, NULL);

		found(walk, unwind_get_return_address(&state));
		/* Frame pointers skip the caller of a function that has not made its frame. */
		if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && regs && !user_mode(regs))
			scan(walk, kernel_stack_pointer(regs), regs->bp);
	}
	return !unwind_error(&state);
}

#elif defined(CONFIG_ARM64)

/* Modules have no unwinder for another task, but each frame begins with a link to the next. */
static bool unwind(const struct walk *walk)
{
	unsigned long last = (unsigned long)&task_pt_regs(walk->task)->stackframe;
	unsigned long frame = walk->task == current ? (unsigned long)__builtin_frame_address(0) :
						      thread_saved_fp(walk->task);

	for (unsigned long lowest = walk->low; frame && frame != last;) {
		const struct pt_regs *regs = (void *)frame - offsetof(struct pt_regs, stackframe);
		unsigned long address;

		if (frame < lowest || frame > last || !IS_ALIGNED(frame, sizeof(long)))
			return false;
		lowest = frame + 1;
		address = stack_word((void *)frame + sizeof(long));
		frame = stack_word((void *)frame);
		if ((unsigned long)regs >= walk->low && is_exception(regs, frame, address)) {
			/* Until there is a frame, the caller is in x30, or for ftrace in x9. */
			found(walk, stack_word(&regs->regs[9]));
			found(walk, stack_word(&regs->regs[30]));
			address = stack_word(&regs->pc);
			frame = stack_word(&regs->regs[29]);
		}
		found(walk, address);
	}
	return true;
}

#else

static bool unwind(const struct walk *walk)
{
	return false;
}

#endif

/* Another CPU's task is a thread of stop_machine(). One that has exited may have no stack. */
static bool has_saved_stack(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	if (task != current && task->on_cpu)
		return false;
#endif
#ifdef CONFIG_THREAD_INFO_IN_TASK
	return refcount_read(&task->stack_refcount);
#else
	return true;
#endif
}

static bool visit_task(struct walk *walk, struct task_struct *task, bool in_call)
{
	bool unwound;

	if (!has_saved_stack(task))
		return true;
	walk->task = task;
	walk->low = (unsigned long)task_stack_page(task);
	walk->high = walk->low + THREAD_SIZE;
	walk->in_call = in_call;
	unwound = unwind(walk);
	if (!unwound)
		scan(walk, walk->low, walk->high);
	/* Only x86's unwinder puts hidden return addresses back. */
	return (unwound && IS_ENABLED(CONFIG_X86)) || !hides_callers(task);
}

/*
 * Call this from stop_machine(), for which @waiter is waiting. No interrupt handler is then in
 * progress. Returns false if a task may also be somewhere that @visit was not shown.
 */
bool profbuf_unwind_all_tasks(const struct task_struct *waiter, profbuf_frame_visitor *visit,
			      void *context)
{
	struct walk walk = { .visit = visit, .context = context };
	struct task_struct *process, *task;
	bool all;

	rcu_read_lock();
	all = visit_task(&walk, &init_task, true);
	for_each_process_thread(process, task) {
		bool in_call = task == waiter || task == current || !task_is_runnable(task) ||
			       !preempts_anywhere();

		all &= visit_task(&walk, task, in_call);
	}
	rcu_read_unlock();
	return all;
}
