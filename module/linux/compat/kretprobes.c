// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel knows about return probes, and does not export: the address of the trampoline,
 * the return addresses that it hides, and where a module that is loading forbids probes.
 */
#include "compat/kretprobes.h"

/* No image has this address, so it stands for an unknown caller. */
#define UNKNOWN 1

unsigned long profbuf_return_trampoline __read_mostly;

static bool probe_ran;

static int note_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	WRITE_ONCE(probe_ran, true);
	return 0;
}

/* A probe needs a symbol, and strip may remove that of a static function. */
unsigned long profbuf_own_return_address(void);

noinline unsigned long profbuf_own_return_address(void)
{
	return _RET_IP_;
}

int profbuf_return_probes_try(void)
{
	unsigned long (*function)(void) = profbuf_own_return_address;
	struct kretprobe probe = { .handler = note_return, .maxactive = 1 };
	unsigned long address;
	int err;

	probe.kp.addr = dereference_symbol_descriptor(function);
	err = register_kretprobe(&probe);
	if (err)
		return err;
	WRITE_ONCE(probe_ran, false);
	OPTIMIZER_HIDE_VAR(function);
	address = function();
	unregister_kretprobe(&probe);
	if (!READ_ONCE(probe_ran))
		return -EBUSY;
	WRITE_ONCE(profbuf_return_trampoline, address);
	return 0;
}

#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
#define PENDING_RETURNS (current->rethooks.first)
#define return_address_in(node) (container_of(node, struct rethook_node, llist)->ret_addr)
#elif defined(HAVE_TASK_KRETPROBES)
#define PENDING_RETURNS (current->kretprobe_instances.first)
#define return_address_in(node) \
	((unsigned long)container_of(node, struct kretprobe_instance, llist)->ret_addr)
#else
#define PENDING_RETURNS NULL
#define return_address_in(node) ((void)(node), UNKNOWN)
#endif

/* The newest probe comes first. One that a tail call reached has hidden the trampoline itself. */
unsigned long notrace profbuf_hidden_return_address(void)
{
	for (struct llist_node *node = PENDING_RETURNS; node; node = node->next) {
		if (return_address_in(node) != profbuf_return_trampoline)
			return return_address_in(node);
	}
	return UNKNOWN;
}

/* The kernel adds these to its blacklist only after profbuf has heard that the module is coming. */
bool profbuf_module_forbids_probe(const struct module *mod, unsigned long function)
{
	if (!mod)
		return false;
	for (unsigned int i = 0; i < mod->num_kprobe_blacklist; i++) {
		if (mod->kprobe_blacklist[i] == function)
			return true;
	}
	return function - (unsigned long)mod->kprobes_text_start < mod->kprobes_text_size;
}
