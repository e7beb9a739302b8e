// SPDX-License-Identifier: GPL-2.0
#include "cli/errors.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/render/format.h"
#include "lib/cgroup/cgroup.h"
#include "lib/recording/recording.h"

#define PARAMETERS "/sys/module/wset/parameters"

void complain(const char *format, ...)
{
	char message[4 * WSET_CGROUP_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	fputs("wsetctl: ", stderr);
	print_escaped(stderr, message);
	fputc('\n', stderr);
}

static bool has_running_member(struct wset_client *client, uint64_t id,
			       pid_t pid)
{
	struct wset_target *members;
	bool found = false;
	size_t count;

	if (wset_client_members(client, WSET_BY_ID(id), 0, &members, &count))
		return false;
	for (size_t i = 0; i < count; i++)
		found |= members[i].pid == pid &&
			 members[i].state == WSET_STATE_RUNNING;
	free(members);
	return found;
}

/* Names a group that @pid counts in, if there is one. */
static bool explain_membership(struct wset_client *client, pid_t pid)
{
	struct wset_target *targets;
	bool found = false;
	size_t count;

	if (!client || wset_client_targets(client, &targets, &count))
		return false;
	for (size_t i = 0; !found && i < count; i++) {
		struct name group = format_operand(&targets[i]);

		found = targets[i].running &&
			has_running_member(client, targets[i].id, pid);
		if (found)
			complain(
				"PID %d is tracked only in the group of %s; read its row with 'wsetctl levels --processes %s', or give it a target of its own with 'wsetctl track %d'",
				pid, format_target(&targets[i]).text,
				group.text, pid);
	}
	free(targets);
	return found;
}

void explain(struct wset_client *client, int err, pid_t pid)
{
	const char *detail = client ? wset_client_message(client) : "";

	switch (-err) {
	case ENODEV:
		complain(
			"the wset module is not loaded; load it with 'sudo insmod wset.ko'");
		break;
	case EPERM:
		complain(
			"permission denied: wset needs CAP_SYS_ADMIN, outside any user namespace; run wsetctl as root, as with sudo, or use 'run --engine proc'");
		break;
	case EPROTO:
		complain(
			"the loaded module has another version than wsetctl; build both from one tree, then rmmod and insmod");
		break;
	case ENOENT:
		if (!explain_membership(client, pid))
			complain(
				"PID %d is not tracked; start with 'wsetctl track %d', or see 'wsetctl list'",
				pid, pid);
		break;
	case EINTR:
		complain(
			"targets kept coming and going while they were listed; try again, or name the PIDs");
		break;
	default:
		complain("the request to the %s failed: %s%s%s",
			 client && wset_client_engine(client) ? "engine" :
								"module",
			 strerror(-err), *detail ? ": " : "", detail);
	}
}

/* The refusals that any kind of new target can meet. */
static void explain_no_room(struct wset_client *client, int err,
			    const char *name)
{
	if (err == -ENOSPC)
		complain(
			"cannot track %s: the limit on targets is reached; untrack one, or raise %s/max_targets",
			name, PARAMETERS);
	else if (err == -ENOMEM)
		complain(
			"cannot track %s: out of memory, or at the module's limit on it; untrack a target, or raise %s/max_memory_mb",
			name, PARAMETERS);
	else
		explain(client, err, 0);
}

void explain_track(struct wset_client *client, int err, pid_t pid)
{
	switch (-err) {
	case ESRCH:
		complain(
			"no such process: PID %d does not exist, or has exited; look it up with ps or pgrep",
			pid);
		break;
	case EINVAL:
		complain(
			"PID %d is a kernel thread, which has no user memory; pick a user process",
			pid);
		break;
	case EEXIST:
		complain(
			"PID %d is already tracked; read it with 'wsetctl levels %d', or start afresh after 'wsetctl untrack %d'",
			pid, pid, pid);
		break;
	case EACCES:
		complain(
			"cannot track PID %d: /proc does not show it to you; run wsetctl as its user, or as root",
			pid);
		break;
	case EAGAIN:
		complain(
			"cannot track PID %d: it kept its memory map locked for too long; try again",
			pid);
		break;
	default:
		explain_no_room(client, err, format_label("PID %d", pid).text);
	}
}

bool explain_new_option(struct wset_client *client, int err, uint32_t options)
{
	if (err != -EINVAL ||
	    !(options & (WSET_OPT_NO_CACHE | WSET_OPT_SPLIT_HUGE)) ||
	    strstr(wset_client_message(client), "kernel thread"))
		return false;
	complain(
		"the loaded module is older than wsetctl, and has no %s; leave that out, or build both from one tree, then rmmod and insmod",
		options & WSET_OPT_SPLIT_HUGE ? "--split-huge" : "--no-cache");
	return true;
}

void explain_missing_cgroup(const char *cgroup)
{
	const char *mount = wset_cgroup_mount();

	if (*cgroup != '/')
		complain(
			"no such cgroup: no running unit or container is called %s; look it up with systemd-cgls, or give its path",
			cgroup);
	else if (mount)
		complain(
			"no such cgroup: %s; look it up with systemd-cgls or in /proc/PID/cgroup, or make it with 'mkdir %s%s'",
			cgroup, mount, cgroup);
	else
		complain(
			"no such cgroup: %s, and cgroup v2 is not mounted; try 'mount -t cgroup2 none /sys/fs/cgroup'",
			cgroup);
}

void explain_track_cgroup(struct wset_client *client, int err,
			  const char *cgroup)
{
	if (err == -ENOENT || err == -ENOTDIR)
		explain_missing_cgroup(cgroup);
	else if (err == -EEXIST)
		complain(
			"cgroup %s is already tracked; read it with 'wsetctl levels %s', or start afresh after 'wsetctl untrack %s'",
			cgroup, cgroup, cgroup);
	else
		explain_no_room(client, err, cgroup);
}

void explain_target(struct wset_client *client, int err,
		    const struct wset_target *target)
{
	if (err == -ENOENT && target->cgroup[0])
		complain(
			"cgroup %s is not tracked; start with 'wsetctl track --cgroup %s', or see 'wsetctl list'",
			target->cgroup, target->cgroup);
	else
		explain(client, err, target->pid);
}

void explain_tick(struct wset_client *client, int err,
		  const struct wset_target *target)
{
	struct name name = format_target(target);

	switch (-err) {
	case EINVAL:
		complain(
			"%s ticks by the clock; to tick it by hand, untrack it and track it with '--period manual'",
			name.text);
		break;
	case ESRCH:
		complain(
			"%s has exited; read its final figures with 'wsetctl levels %s'",
			name.text, format_operand(target).text);
		break;
	case EAGAIN:
		complain(
			"%s kept its memory map locked for too long; nothing is lost, so tick again",
			name.text);
		break;
	default:
		explain_target(client, err, target);
	}
}

void *or_out_of_memory(void *pointer)
{
	if (pointer)
		return pointer;
	complain("out of memory");
	exit(EXIT_FAILURE);
}

bool output_spares_recordings(const char *option, const char *path)
{
	if (!wset_is_recording(path))
		return true;
	complain(
		"%s would overwrite the recording '%s'; give it a file of its own",
		option, path);
	return false;
}

bool output_succeeded(FILE *out, const char *name)
{
	if (!fflush(out) && !ferror(out))
		return true;
	complain("cannot write to %s: %s", name, strerror(errno));
	return false;
}
