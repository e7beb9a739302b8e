// SPDX-License-Identifier: GPL-2.0
#include "cli/errors.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/format.h"
#include "lib/cgroup.h"

#define PARAMETERS "/sys/module/wset/parameters"

void complain(const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	fputs("wsetctl: ", stderr);
	print_escaped(stderr, message);
	fputc('\n', stderr);
}

void explain(const struct wset_client *client, int err, pid_t pid)
{
	const char *detail = client ? wset_client_message(client) : "";

	switch (-err) {
	case ENODEV:
		complain(
			"the wset module is not loaded; load it with 'sudo insmod wset.ko'");
		break;
	case EPERM:
		complain(
			"permission denied: wset needs CAP_SYS_ADMIN, outside any user namespace; run wsetctl as root, as with sudo");
		break;
	case EPROTO:
		complain(
			"the loaded module has another version than wsetctl; build both from one tree, then rmmod and insmod");
		break;
	case ENOENT:
		complain(
			"PID %d is not tracked; start with 'wsetctl track %d', or see 'wsetctl list'",
			pid, pid);
		break;
	case EINTR:
		complain(
			"targets kept coming and going while they were listed; try again, or name the PIDs");
		break;
	default:
		complain("the request to the module failed: %s%s%s",
			 strerror(-err), *detail ? ": " : "", detail);
	}
}

void explain_track(const struct wset_client *client, int err, pid_t pid)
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
	case EBUSY:
		complain(
			"PID %d shares its memory with a tracked process, as after vfork; read that one ('wsetctl list'), or try again after exec",
			pid);
		break;
	case EAGAIN:
		complain(
			"cannot track PID %d: it kept its memory map locked for too long; try again",
			pid);
		break;
	case ENOSPC:
		complain(
			"cannot track PID %d: the limit on targets is reached; untrack one, or raise %s/max_targets",
			pid, PARAMETERS);
		break;
	case ENOMEM:
		complain(
			"cannot track PID %d: out of memory, or at the module's limit on it; untrack a target, or raise %s/max_memory_mb",
			pid, PARAMETERS);
		break;
	default:
		explain(client, err, pid);
	}
}

void explain_missing_cgroup(const char *cgroup)
{
	const char *mount = wset_cgroup_mount();

	if (mount)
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
	if (err == -ENOENT)
		explain_missing_cgroup(cgroup);
	else
		explain(client, err, 0);
}

void explain_tick(const struct wset_client *client, int err, pid_t pid)
{
	switch (-err) {
	case EINVAL:
		complain(
			"PID %d ticks by the clock; to tick it by hand, untrack it and track it with '--period manual'",
			pid);
		break;
	case ESRCH:
		complain(
			"PID %d has exited; read its final figures with 'wsetctl levels %d'",
			pid, pid);
		break;
	case EAGAIN:
		complain(
			"PID %d kept its memory map locked for too long; nothing is lost, so tick again",
			pid);
		break;
	default:
		explain(client, err, pid);
	}
}

void *or_out_of_memory(void *pointer)
{
	if (pointer)
		return pointer;
	complain("out of memory");
	exit(EXIT_FAILURE);
}

bool output_succeeded(FILE *out, const char *name)
{
	if (!fflush(out) && !ferror(out))
		return true;
	complain("cannot write to %s: %s", name, strerror(errno));
	return false;
}
