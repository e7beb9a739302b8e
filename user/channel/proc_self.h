/* SPDX-License-Identifier: GPL-2.0 */
/* What a process must learn of itself before it calls. It allocates nothing. */
#ifndef WSET_CHANNEL_PROC_SELF_H
#define WSET_CHANNEL_PROC_SELF_H

#include <fcntl.h>
#include <linux/prctl.h>

#include "channel.h"
#include "raw_syscall.h"

/*
 * Copies the @count bytes that follow @label in a file. The label starts with
 * what separates the file's entries. It makes only calls that a loader makes.
 */
static inline bool proc_self_scan(const char *path, const char *label,
				  long size, char *found, long count)
{
	long fd = raw_syscall(__NR_openat, AT_FDCWD, (unsigned long)path,
			      O_RDONLY | O_CLOEXEC, 0);
	long matched = 1, got = 0, at = 0;
	char chunk[256] = { 0 };

	if (fd < 0)
		return false;
	while (matched < size + count) {
		char next;

		if (at == got) {
			at = 0;
			got = raw_syscall(__NR_read, fd, (unsigned long)chunk,
					  sizeof(chunk), 0);
		}
		if (got <= 0)
			break;
		next = chunk[at++];
		if (matched >= size)
			found[matched++ - size] = next;
		else if (next == label[matched])
			matched++;
		else
			matched = next == label[0];
	}
	raw_syscall(__NR_close, fd, 0, 0, 0);
	return matched == size + count;
}

/* As channel_read_key(), for when the C library has no environment yet. */
static inline bool proc_self_key(union channel_key *key,
				 enum channel_service service)
{
	static const char label[] = "\0" CHANNEL_VARIABLE "=";
	char text[CHANNEL_KEY_WORDS * CHANNEL_WORD_DIGITS];

	return proc_self_scan("/proc/self/environ", label, sizeof(label) - 1,
			      text, sizeof(text)) &&
	       channel_read_key(key, text, service);
}

/* How many seccomp filters it has. Without /proc, any number counts as 1. */
static inline uint32_t proc_self_filters(void)
{
	static const char label[] = "\nSeccomp_filters:\t";
	uint32_t count = 0;
	char digits[5];

	if (!proc_self_scan("/proc/self/status", label, sizeof(label) - 1,
			    digits, sizeof(digits)))
		return raw_syscall(__NR_prctl, PR_GET_SECCOMP, 0, 0, 0) > 0;
	for (size_t i = 0; i < sizeof(digits) && digits[i] != '\n'; i++)
		count = count * 10 + (digits[i] - '0');
	return count;
}

#endif /* WSET_CHANNEL_PROC_SELF_H */
