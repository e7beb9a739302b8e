// SPDX-License-Identifier: GPL-2.0
#include "shadow.h"

#include <sys/mman.h>

#include "check.h"

struct wset_hints_header shadow_header(uint32_t flags)
{
	return (struct wset_hints_header){
		.magic = WSET_HINTS_MAGIC,
		.version = WSET_HINTS_VERSION,
		.flags = flags,
		.shadow = WSET_HINTS_SHADOW,
		.shadow_size = WSET_HINTS_SHADOW_SIZE,
		.producer = WSET_PRODUCER_RUNTIME,
	};
}

static void map_at(struct puppet *puppet, unsigned long start, size_t size)
{
	puppet_syscall(puppet, SYS_mmap, start, size, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
			       MAP_FIXED_NOREPLACE,
		       -1);
	puppet_syscall(puppet, SYS_madvise, start, size, MADV_NOHUGEPAGE);
}

void shadow_map(struct puppet *puppet)
{
	map_at(puppet, WSET_HINTS_HEADER, PAGE);
	map_at(puppet, WSET_HINTS_SHADOW, WSET_HINTS_SHADOW_SIZE);
	puppet_syscall(puppet, SYS_madvise, WSET_HINTS_SHADOW,
		       WSET_HINTS_SHADOW_SIZE, MADV_WIPEONFORK);
}

static long step_publish(const unsigned long *arg)
{
	volatile struct wset_hints_header *header = (void *)WSET_HINTS_HEADER;

	header->version = arg[1];
	header->flags = arg[2];
	header->shadow = arg[3];
	header->shadow_size = arg[4];
	header->producer = arg[5];
	header->reserved = arg[6];
	header->magic = arg[0];
	return 0;
}

void shadow_publish(struct puppet *puppet, struct wset_hints_header header)
{
	puppet_run(puppet, step_publish, header.magic, header.version,
		   header.flags, header.shadow, header.shadow_size,
		   header.producer, header.reserved);
}

void shadow_start(struct puppet *puppet, uint32_t flags)
{
	shadow_map(puppet);
	shadow_publish(puppet, shadow_header(flags));
}

long step_hinted_write(const unsigned long *arg)
{
	for (unsigned long at = arg[0]; at < arg[0] + arg[1]; at += arg[2]) {
		*(volatile char *)SHADOW_OF(at) = 1;
		*(volatile char *)at = 1;
	}
	return 0;
}

void shadow_write(struct puppet *puppet, unsigned long start, size_t size,
		  size_t stride)
{
	puppet_run(puppet, step_hinted_write, start, size, stride);
}

static long step_count(const unsigned long *arg)
{
	long count = 0;

	for (unsigned long at = arg[0]; at < arg[0] + arg[1]; at += LINE)
		count += *(volatile char *)SHADOW_OF(at) != 0;
	return count;
}

long shadow_count(struct puppet *puppet, unsigned long start, size_t size)
{
	return puppet_run(puppet, step_count, start, size);
}
