// SPDX-License-Identifier: GPL-2.0
#include "preload/events.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/util.h"
#include "preload/inside.h"
#include "preload/session.h"
#include "preload/unwinder.h"

#define OBJECT_SEED 0x6f626a656374ULL
#define STACK_SEED 0x737461636bULL

/* It is part of every key. */
static _Atomic uint64_t generation;

void events_forget_code(void)
{
	generation++;
}

static _Atomic uint64_t *sent_entry(struct session *session, uint64_t key)
{
	return &session->sent[key % SENT_KEYS];
}

static void copy_path(char *path, const char *name)
{
	size_t length = strnlen(name, RING_PATH_SIZE - 1);
	long used = 0;

	if (!length) {
		syscall(SYS_readlink, "/proc/self/exe", path,
			RING_PATH_SIZE - 1);
		return;
	}
	if (name[0] != '/' && strchr(name, '/'))
		used = syscall(SYS_getcwd, path, RING_PATH_SIZE - 1 - length);
	if (used > 0)
		path[used - 1] = '/';
	memcpy(path + (used > 0 ? used : 0), name, length);
}

static __attribute__((noinline)) bool
send_object(struct session *session, const struct dl_find_object *object)
{
	uint64_t words[RING_MAX_WORDS] = {
		(uintptr_t)object->dlfo_map_start,
		(uintptr_t)object->dlfo_map_end,
		object->dlfo_link_map->l_addr,
	};
	char *path = (char *)(words + RING_OBJECT_HEAD);

	copy_path(path, object->dlfo_link_map->l_name);
	return channel_send(&session->channel, RING_OBJECT, words,
			    RING_OBJECT_HEAD + strlen(path) / sizeof(*words) +
				    1);
}

/* The process may be gone by the time that the recorder wants to know. */
static bool introduce_object(struct session *session, void *frame)
{
	struct dl_find_object object;
	uint64_t key = mix(OBJECT_SEED, generation);

	if (_dl_find_object(frame, &object))
		return true;
	key = mix(key, (uintptr_t)object.dlfo_map_start);
	key = mix(key, (uintptr_t)object.dlfo_map_end);
	if (*sent_entry(session, key) == key)
		return true;
	if (!send_object(session, &object))
		return false;
	*sent_entry(session, key) = key;
	return true;
}

static __attribute__((noinline)) bool
send_stack(struct session *session, const struct backtrace *trace, uint64_t key)
{
	uint64_t words[RING_STACK_HEAD + RING_STACK_DEPTH];

	words[0] = key;
	words[1] = trace->cut ||
		   !unwinder_is_root(trace->frames[trace->depth - 1]);
	for (unsigned int i = 0; i < trace->depth; i++) {
		if (!introduce_object(session, trace->frames[i]))
			return false;
		words[RING_STACK_HEAD + i] = (uintptr_t)trace->frames[i];
	}
	if (!channel_send(&session->channel, RING_STACK, words,
			  RING_STACK_HEAD + trace->depth))
		return false;
	*sent_entry(session, key) = key;
	return true;
}

static uint64_t key_of(const struct backtrace *trace)
{
	uint64_t key = mix(STACK_SEED, generation * 2 + trace->cut);
	uint64_t other = ~key;
	unsigned int i = 0;

	/* Two chains, so that their multiplications overlap. */
	for (; i + 1 < trace->depth; i += 2) {
		key = mix(key, (uintptr_t)trace->frames[i]);
		other = mix(other, (uintptr_t)trace->frames[i + 1]);
	}
	if (i < trace->depth)
		key = mix(key, (uintptr_t)trace->frames[i]);
	return mix(mix(key, trace->depth), other);
}

static void log_taken(struct session *session, enum ring_kind kind,
		      const void *memory, size_t size, const void *caller)
{
	uint64_t words[] = { 0, (uintptr_t)memory, size, 0 };
	struct backtrace trace;
	uint64_t key;

	unwinder_take(&trace, caller);
	key = key_of(&trace);
	if (*sent_entry(session, key) == key ||
	    send_stack(session, &trace, key)) {
		words[0] = now_ns();
		words[3] = key;
		if (channel_send(&session->channel, kind, words,
				 ARRAY_SIZE(words)))
			return;
	}
	session->channel.ring->lost++;
}

void event_take(enum ring_kind kind, const void *memory, size_t size,
		const void *caller)
{
	struct session *session = session_get();
	int saved_errno = errno;

	if (!session)
		return;
	inside.rings++;
	if (channel_admits(&session->channel))
		log_taken(session, kind, memory, size, caller);
	inside.rings--;
	errno = saved_errno;
}

struct release event_release_begin(void)
{
	struct session *session = session_get();
	struct release release = { 0 };
	int saved_errno = errno;

	if (!session || !channel_admits(&session->channel))
		return release;
	inside.rings++;
	release.time_ns = now_ns();
	release.ticket = channel_reserve(&session->channel, RING_SLOT_WORDS);
	if (!release.ticket.ring) {
		session->channel.ring->lost++;
		inside.rings--;
	}
	errno = saved_errno;
	return release;
}

void event_release_end(struct release release, enum ring_kind kind,
		       const void *memory, size_t size)
{
	const uint64_t words[] = { release.time_ns, (uintptr_t)memory, size };

	if (!release.ticket.ring)
		return;
	channel_fill(release.ticket, kind, words, ARRAY_SIZE(words));
	inside.rings--;
}

void event_free(const void *memory)
{
	event_release_end(event_release_begin(), RING_FREE, memory, 0);
}
