/* SPDX-License-Identifier: GPL-2.0 */
/* For both ends of a ring: it allocates nothing, and makes the loader's calls. */
#ifndef WSET_CHANNEL_SECCOMP_FILTERS_H
#define WSET_CHANNEL_SECCOMP_FILTERS_H

#include <fcntl.h>
#include <unistd.h>

/* How many this process has; 0 if there is no /proc to tell. */
static inline unsigned long seccomp_filters(void)
{
	static const char label[] = "\nSeccomp_filters:\t";
	int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
	unsigned long count = 0;
	size_t matched = 0;
	char text[512];
	ssize_t size;

	if (fd < 0)
		return 0;
	while ((size = read(fd, text, sizeof(text))) > 0) {
		for (const char *at = text; at < text + size; at++) {
			if (!label[matched] && *at != '\n')
				count = count * 10 + (*at - '0');
			else if (*at == label[matched])
				matched++;
			else
				matched = *at == '\n';
		}
	}
	close(fd);
	return count;
}

#endif /* WSET_CHANNEL_SECCOMP_FILTERS_H */
