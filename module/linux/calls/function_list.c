// SPDX-License-Identifier: GPL-2.0
/*
 * Names the functions that ftrace hooks in an image. Every load of a build has the same ones, so
 * they are looked up and encoded only once.
 */
#include "calls/function_list.h"

/* A function that strip has left nameless is known by the address of its hook alone. */
static void put_function(struct profbuf_encoder *enc, const struct profbuf_load *load,
			 enum profbuf_section section, unsigned long ip)
{
	struct profbuf_range text = load->text[section], function;
	const char *name = profbuf_function_name(load->mod, ip, &function);

	if (!name || function.base < text.base || !profbuf_in_range(ip, function)) {
		name = "";
		function = (struct profbuf_range){ ip, 1 };
	}
	profbuf_put_address(enc, section, function.base - text.base);
	profbuf_put_uint(enc, function.size);
	profbuf_put_string(enc, name);
}

/* @ips are all of ftrace's call sites in the load's @section. */
int profbuf_function_list_add(struct profbuf_function_list *list, const struct profbuf_load *load,
			      enum profbuf_section section, const unsigned long *ips, int count)
{
	struct profbuf_writer writer;
	int err;

	if (list->ready[section])
		return 0;
	profbuf_writer_init(&writer, &list->payloads[section], PROFBUF_UNFRAMED);
	for (int i = 0; i < count; i++) {
		if (profbuf_ftrace_will_patch(ips[i]))
			put_function(&writer.enc, load, section, ips[i]);
		cond_resched();
	}
	err = profbuf_writer_flush(&writer);
	if (err)
		profbuf_buffer_free(&list->payloads[section]);
	else
		smp_store_release(&list->ready[section], true); /* pairs with the load below */
	return err;
}

/* A panic may call this. */
void profbuf_function_list_encode(const struct profbuf_function_list *list,
				  const struct profbuf_image *image, struct profbuf_encoder *enc)
{
	for (int section = 0; section < PROFBUF_NR_SECTIONS; section++) {
		if (!smp_load_acquire(&list->ready[section])) /* pairs with the store above */
			continue;
		profbuf_image_record(enc, image, PROFBUF_RECORD_HOOKS, 0, section);
		profbuf_put_raw(enc, list->payloads[section].data, list->payloads[section].size);
		profbuf_record_end(enc);
	}
}

void profbuf_function_list_free(struct profbuf_function_list *list)
{
	for (int section = 0; section < PROFBUF_NR_SECTIONS; section++)
		profbuf_buffer_free(&list->payloads[section]);
}
