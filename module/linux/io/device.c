// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/profbuf, which gives a snapshot to each reader and takes commands as text or as ioctls.
 * include/uapi/profbuf.h is its specification.
 */
#include <linux/miscdevice.h>
#include <linux/sched/signal.h>

#include "io/io.h"

/*
 * An open file. @lock protects the rest from threads that share it, and nests outside profbuf.lock.
 */
struct client {
	struct mutex lock;
	/* Empty until the first read, and then this file's own copy, which never changes. */
	struct profbuf_buffer snapshot;
	/* The line that is being written. */
	size_t length;
	char line[PROFBUF_MAX_LINE];
};

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	client = kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	file->private_data = client;
	return nonseekable_open(inode, file);
}

static int finish_line(struct client *client)
{
	client->line[client->length] = '\0';
	client->length = 0;
	return profbuf_run_line(client->line);
}

/* The unfinished line of a writer that was killed may be cut short, so it is not run. */
static bool ends_with_a_line(const struct client *client)
{
	return client->length && !(current->flags & PF_EXITING && current->exit_code & 0x7f);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	/* Two holders that close at once can both pass device_flush(). */
	if (ends_with_a_line(client))
		finish_line(client);
	profbuf_snapshot_put(&client->snapshot);
	kfree(client);
	return 0;
}

static ssize_t device_read(struct file *file, char __user *data, size_t size, loff_t *position)
{
	struct client *client = file->private_data;
	struct profbuf_buffer *snapshot = &client->snapshot;
	int err = mutex_lock_killable(&client->lock);

	if (err)
		return err;
	if (!snapshot->size)
		err = profbuf_snapshot_get(snapshot, (struct profbuf_snapshot_options){});
	mutex_unlock(&client->lock);
	return err ?: simple_read_from_buffer(data, size, position, snapshot->data, snapshot->size);
}

static int take_character(struct client *client, char character)
{
	if (character == '\n')
		return finish_line(client);
	if (character && client->length < sizeof(client->line) - 1) {
		client->line[client->length++] = character;
		return 0;
	}
	pr_warn("a command is text of less than %zu bytes\n", sizeof(client->line));
	client->length = 0;
	return character ? -E2BIG : -EINVAL;
}

static ssize_t device_write(struct file *file, const char __user *data, size_t size,
			    loff_t *position)
{
	struct client *client = file->private_data;
	int err = mutex_lock_killable(&client->lock);

	if (err)
		return err;
	for (size_t i = 0; i < size && !err; i++) {
		char character;

		err = get_user(character, data + i) ?: take_character(client, character);
		if (fatal_signal_pending(current))
			err = -EINTR;
		cond_resched();
	}
	/* A line that was cut short could mean something else, and close() would run it. */
	if (err)
		client->length = 0;
	mutex_unlock(&client->lock);
	return err ?: size;
}

/* Unlike release, this can make close() fail. It also runs when a mere duplicate is closed. */
static int device_flush(struct file *file, fl_owner_t owner)
{
	struct client *client = file->private_data;

	return file_count(file) == 1 && ends_with_a_line(client) ? finish_line(client) : 0;
}

static int copy_names(struct profbuf_request *request, const struct profbuf_start *start)
{
	const struct profbuf_name __user *names = u64_to_user_ptr(start->names);
	int err = start->reserved ? -EINVAL : 0;

	for (u32 i = 0; i < start->nr_names && !err; i++) {
		struct profbuf_name entry;

		if (copy_from_user(&entry, names + i, sizeof(entry)))
			return -EFAULT;
		if (entry.reserved || entry.flags > PROFBUF_NAME_LATENCY)
			return -EINVAL;
		err = profbuf_request_add(request, entry.flags, entry.name,
					  strnlen(entry.name, sizeof(entry.name)));
	}
	return err;
}

static int ioctl_start(struct profbuf_start __user *user)
{
	struct profbuf_request *request __free(kfree) = NULL;
	struct profbuf_start start;
	int err;

	if (copy_from_user(&start, user, sizeof(start)))
		return -EFAULT;
	request = kzalloc(sizeof(*request), GFP_KERNEL);
	if (!request)
		return -ENOMEM;

	request->what = start.what;
	request->rate = start.rate;
	err = copy_names(request, &start) ?: profbuf_command_start(request);
	if (copy_to_user(user->error, request->error, sizeof(request->error)) && err)
		err = -EFAULT;
	return err;
}

static int ioctl_status(struct profbuf_status __user *user)
{
	struct profbuf_status request, status;
	struct profbuf_image_status *lines;
	size_t size;
	int err = 0;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	if (memchr_inv(request.reserved, 0, sizeof(request.reserved)))
		return -EINVAL;
	lines = profbuf_command_status(&status);
	if (!lines)
		return -ENOMEM;

	status.images = request.images;
	size = min(status.nr_images, request.nr_images) * sizeof(*lines);
	if (copy_to_user(u64_to_user_ptr(request.images), lines, size) ||
	    copy_to_user(user, &status, sizeof(status)))
		err = -EFAULT;
	kvfree(lines);
	return err;
}

static int ioctl_mark(const struct profbuf_mark __user *user)
{
	struct profbuf_mark mark;

	BUILD_BUG_ON(sizeof(mark.label) != PROFBUF_MAX_LABEL + 1);
	if (copy_from_user(&mark, user, sizeof(mark)))
		return -EFAULT;
	if (!memchr(mark.label, '\0', sizeof(mark.label)))
		return -EINVAL;
	return profbuf_command_mark(mark.label);
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	void __user *user = (void __user *)argument;
	bool writable = file->f_mode & FMODE_WRITE;

	switch (command) {
	case PROFBUF_IOC_VERSION:
		return argument ? -EINVAL : PROFBUF_ABI_VERSION;
	case PROFBUF_IOC_STATUS:
		return ioctl_status(user);
	case PROFBUF_IOC_START:
		return writable ? ioctl_start(user) : -EBADF;
	case PROFBUF_IOC_MARK:
		return writable ? ioctl_mark(user) : -EBADF;
	case PROFBUF_IOC_STOP:
	case PROFBUF_IOC_RESET:
		if (!writable)
			return -EBADF;
		if (argument)
			return -EINVAL;
		if (command == PROFBUF_IOC_RESET)
			return profbuf_command_reset();
		profbuf_command_stop();
		return 0;
	default:
		return -ENOTTY;
	}
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.write = device_write,
	.flush = device_flush,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "profbuf",
	.fops = &device_operations,
	.mode = 0600,
};

int profbuf_device_init(void)
{
	return misc_register(&device);
}

void profbuf_device_uninit(void)
{
	misc_deregister(&device);
}
