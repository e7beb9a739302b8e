// SPDX-License-Identifier: GPL-2.0
#include "preload/sandbox.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "channel/proc_self.h"
#include "lib/util.h"
#include "preload/next.h"

/* After a fork, a caller may be a thread that is no longer there. */
#define CALLERS_WAIT_NS (100 * NSEC_PER_MSEC)

static atomic_int filters, callers;
static atomic_bool forbids_tsc;

bool sandbox_is_closed(void)
{
	return filters;
}

bool sandbox_allows_fine_clock(void)
{
	return !filters && !forbids_tsc;
}

void sandbox_inherit(unsigned long harmless)
{
	if (!filters && proc_self_filters() > harmless)
		filters++;
}

static long pass_on(long number, const long *arguments)
{
	return next()->syscall(number, arguments[0], arguments[1], arguments[2],
			       arguments[3], arguments[4], arguments[5]);
}

bool sandbox_begin_calls(void)
{
	callers++;
	return !filters;
}

void sandbox_end_calls(void)
{
	callers--;
}

long sandbox_call(long number, const long arguments[6])
{
	long result = -1;

	if (sandbox_begin_calls())
		result = pass_on(number, arguments);
	else
		errno = EPERM;
	sandbox_end_calls();
	return result;
}

/* A filter can be set for all threads at once, so their calls must be over. */
static void close_sandbox(void)
{
	uint64_t since_ns;

	filters++;
	since_ns = now_ns();
	while (callers && now_ns() - since_ns < CALLERS_WAIT_NS)
		nap();
}

static bool sets_filter(long number, int operation)
{
	if (number == SYS_seccomp)
		return operation == SECCOMP_SET_MODE_STRICT ||
		       operation == SECCOMP_SET_MODE_FILTER;
	return number == SYS_prctl && operation == PR_SET_SECCOMP;
}

static void note_prctl(int option, long argument)
{
	if (option == PR_SET_TSC && (int)argument == PR_TSC_SIGSEGV)
		forbids_tsc = true;
}

/* libseccomp learns what the kernel has from calls that fail. */
EXPORT long syscall(long number, ...)
{
	long arguments[6], result;
	va_list rest;

	va_start(rest, number);
	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
		arguments[i] = va_arg(rest, long);
	va_end(rest);
	if (number == SYS_prctl)
		note_prctl((int)arguments[0], arguments[1]);
	if (!sets_filter(number, (int)arguments[0]))
		return pass_on(number, arguments);
	close_sandbox();
	result = pass_on(number, arguments);
	filters -= result < 0;
	return result;
}

EXPORT int prctl(int option, ...)
{
	bool closes = sets_filter(SYS_prctl, option);
	long arguments[4];
	va_list rest;
	int result;

	va_start(rest, option);
	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
		arguments[i] = va_arg(rest, long);
	va_end(rest);
	note_prctl(option, arguments[0]);
	if (closes)
		close_sandbox();
	result = next()->prctl(option, arguments[0], arguments[1], arguments[2],
			       arguments[3]);
	if (closes && result < 0)
		filters--;
	return result;
}
