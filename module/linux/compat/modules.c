// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's list of modules, and the parameters and build id of a module or of vmlinux,
 * for which @mod is NULL. More of vmlinux is within reach when profbuf is built in.
 */
#include <linux/elf.h>
#include <linux/jhash.h>
#include <linux/utsname.h>

#include "compat/unexported.h"

#define GNU_BUILD_ID 3 /* the type of the ELF note */

#ifdef MODULE
#define MODULE_KSET (THIS_MODULE->mkobj.kobj.kset)
#else
#define MODULE_KSET module_kset
#endif

/*
 * sysfs has each module from just after its COMING notification. This leaves out those that are
 * going, so each that @visit sees still has that notification ahead. @visit must not sleep.
 */
int profbuf_visit_modules(int (*visit)(struct module *mod))
{
	struct kset *modules = MODULE_KSET;
	struct module_kobject *entry;
	int err = 0;

	if (!modules)
		return 0;
	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry) {
		if (entry->mod && READ_ONCE(entry->mod->state) != MODULE_STATE_GOING)
			err = visit(entry->mod) ?: err;
	}
	spin_unlock(&modules->list_lock);
	return err;
}

/*
 * Whether @mod, which may have been freed, is still on its way out of the kernel's list. That
 * list is a ring, so any module that is @listed can stand in for its head.
 */
bool profbuf_module_is_going(const struct module *mod, const struct module *listed)
{
	const struct list_head *at = &listed->list;
	bool found = false;

	rcu_read_lock();
	while ((at = rcu_dereference(list_next_rcu(at))) != &listed->list) {
		/* In an earlier state, it is another module at the same address. */
		if (at == &mod->list && READ_ONCE(mod->state) >= MODULE_STATE_GOING)
			found = true;
	}
	rcu_read_unlock();
	return found;
}

const struct kernel_param *profbuf_module_params(const struct module *mod, size_t *count)
{
#ifndef MODULE
	if (!mod) {
		*count = __stop___param - __start___param;
		return __start___param;
	}
#endif
	*count = mod ? mod->num_kp : 0;
	return mod ? mod->kp : NULL;
}

/* Reads anywhere in a module, even between variables, where KASAN would object. */
static void __no_sanitize_address read_words(u32 *to, const u32 *from, size_t size)
{
	for (size_t i = 0; i < size / sizeof(u32); i++)
		to[i] = __READ_ONCE(from[i]);
}

/* The loader keeps a module's GNU build id among the read-only data, but does not say where. */
static size_t find_note(struct profbuf_range data, u8 *id)
{
	struct {
		struct elf_note head;
		char name[sizeof("GNU")];
		u8 id[PROFBUF_BUILD_ID_SIZE];
	} note;

	for (size_t at = 0; at + sizeof(note) <= data.size; at += sizeof(u32)) {
		const u32 *words = (const u32 *)(data.base + at);

		read_words(&note.head.n_namesz, words, sizeof(u32));
		if (note.head.n_namesz != sizeof(note.name))
			continue;
		read_words((u32 *)&note, words, sizeof(note));
		if (note.head.n_descsz == sizeof(note.id) && note.head.n_type == GNU_BUILD_ID &&
		    !memcmp(note.name, "GNU", sizeof(note.name))) {
			memcpy(id, note.id, sizeof(note.id));
			return sizeof(note.id);
		}
	}
	return 0;
}

/* Where the kernel's build id is out of reach, its version string has the build's date. */
static size_t hash_kernel_version(u8 *id)
{
	const struct new_utsname *name = init_utsname();
	__le32 hashes[] = {
		cpu_to_le32(jhash(name->release, strlen(name->release), 0)),
		cpu_to_le32(jhash(name->version, strlen(name->version), 0)),
	};

	memcpy(id, hashes, sizeof(hashes));
	return sizeof(hashes);
}

static struct profbuf_range vmlinux_notes(void)
{
#ifdef MODULE
	return (struct profbuf_range){};
#else
	/* No header declares these, and the files that do disagree about their type. */
	extern const char notes_begin[] asm("__start_notes");
	extern const char notes_end[] asm("__stop_notes");

	return (struct profbuf_range){ (unsigned long)notes_begin, notes_end - notes_begin };
#endif
}

/* Returns the id's size, which is 0 for a module that has none. */
size_t profbuf_build_id(const struct module *mod, u8 id[PROFBUF_BUILD_ID_SIZE])
{
	if (mod)
		return find_note(module_rodata(mod), id);
	return find_note(vmlinux_notes(), id) ?: hash_kernel_version(id);
}
