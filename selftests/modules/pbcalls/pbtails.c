// SPDX-License-Identifier: GPL-2.0
/*
 * Tail calls of every shape. Any write to the parameter "run" makes them, and one to
 * /sys/kernel/pbtails comes in through the kernel's own.
 */
#include <linux/kobject.h>
#include <linux/module.h>

static unsigned int last_line;

/* It also keeps the compiler from merging two functions, and a call before it from jumping. */
#define WORK() WRITE_ONCE(last_line, __LINE__)

#define LEAF(name)                      \
	static noinline void name(void) \
	{                               \
		WORK();                 \
	}

#define JUMPER(name, target)            \
	static noinline void name(void) \
	{                               \
		WORK();                 \
		(target)();             \
	}

/* A chain with one route. */
LEAF(inner)
JUMPER(middle, inner)
JUMPER(outer, middle)

/* Two routes from one call. */
LEAF(joined)
JUMPER(left, joined)
JUMPER(right, joined)

static noinline void either(unsigned int turn)
{
	if (turn % 2)
		left();
	else
		right();
}

/* No pointer leads to helper(), so only method() can have entered it. */
LEAF(helper)
JUMPER(method, helper)

/* Pointers lead to both, from one site. */
LEAF(wrapped)
JUMPER(wrapper, wrapped)

/* A jump through a pointer, in a function that is called directly, and in one that is not. */
LEAF(handler)
LEAF(forwarded)
static void (*handler_pointer)(void) = handler;
static void (*forwarded_pointer)(void) = forwarded;
JUMPER(dispatch, READ_ONCE(handler_pointer))
JUMPER(forward, READ_ONCE(forwarded_pointer))

/* A cycle, in which ping() is entered many times with one return address. */
static unsigned int strokes;
static void ping(void);
JUMPER(pong, ping)

static noinline void ping(void)
{
	if (--strokes)
		pong();
}

#define THROUGH_POINTER(function)                    \
	do {                                         \
		typeof(&inner) pointer = (function); \
		OPTIMIZER_HIDE_VAR(pointer);         \
		pointer();                           \
	} while (0)

static int run(const char *value, const struct kernel_param *param)
{
	unsigned int turn, turns = 10;

	for (turn = 0; turn < 2; turn++)
		outer();
	for (turn = 0; turn < 6; turn++)
		either(turn);
	for (turn = 0; turn < 4; turn++)
		THROUGH_POINTER(method);
	OPTIMIZER_HIDE_VAR(turns); /* or unrolling would make several sites */
	for (turn = 0; turn < turns; turn++)
		THROUGH_POINTER(turn % 2 ? wrapped : wrapper);
	for (turn = 0; turn < 7; turn++)
		dispatch();
	for (turn = 0; turn < 8; turn++)
		THROUGH_POINTER(forward);
	strokes = 12;
	ping();
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = run };
module_param_cb(run, &run_ops, NULL, 0200);

static ssize_t pbtails_store(struct kobject *object, struct kobj_attribute *attribute,
			     const char *text, size_t size)
{
	return size;
}

static struct kobj_attribute attribute = __ATTR_WO(pbtails);

static int __init pbtails_init(void)
{
	return sysfs_create_file(kernel_kobj, &attribute.attr);
}

static void __exit pbtails_exit(void)
{
	sysfs_remove_file(kernel_kobj, &attribute.attr);
}

module_init(pbtails_init);
module_exit(pbtails_exit);
MODULE_DESCRIPTION("Tail calls for profbuf's tests");
MODULE_LICENSE("GPL");
