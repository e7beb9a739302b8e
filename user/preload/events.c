// SPDX-License-Identifier: GPL-2.0
#include "preload/events.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/syscall.h>

#include "lib/util.h"
#include "preload/inside.h"
#include "preload/sandbox.h"
#include "preload/session.h"
#include "preload/unloading.h"
#include "preload/unwinder.h"

#define OBJECT_SEED 0x6f626a656374ULL

static _Atomic uint64_t *sent_entry(struct session *session, uint64_t key)
{
	return &session->sent[key % SENT_KEYS];
}

static bool send_path(struct session *session,
		      const struct dl_find_object *object, const char *path)
{
	const uint64_t head[RING_OBJECT_HEAD] = {
		(uintptr_t)object->dlfo_map_start,
		(uintptr_t)object->dlfo_map_end,
		object->dlfo_link_map->l_addr,
	};

	return channel_send_text(&session->channel, RING_OBJECT, head,
				 ARRAY_SIZE(head), path);
}

static bool make_absolute(char *path, const char *name)
{
	size_t length = strnlen(name, RING_PATH_SIZE - 1);
	long used = own_syscall(SYS_getcwd, (long)path,
				RING_PATH_SIZE - 1 - length);

	if (used <= 0)
		return false;
	path[used - 1] = '/';
	memcpy(path + used, name, length);
	return true;
}

static bool send_object(struct session *session,
			const struct dl_find_object *object)
{
	const char *name = object->dlfo_link_map->l_name;
	char *path = NULL;
	bool sent;

	if (!name[0])
		name = session_program();
	else if (name[0] != '/' && strchr(name, '/'))
		path = area_map(RING_PATH_SIZE, -1);
	sent = send_path(session, object,
			 path && make_absolute(path, name) ? path : name);
	if (path)
		area_unmap(path, RING_PATH_SIZE);
	return sent;
}

/* The process may be gone by the time that the recorder wants to know. */
static bool introduce_object(struct session *session, void *frame)
{
	struct dl_find_object object;
	uint64_t key = mix(OBJECT_SEED, unloading_count());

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

static __attribute__((noinline)) bool send_stack(struct session *session,
						 const struct backtrace *trace,
						 unsigned int depth)
{
	for (unsigned int i = 0; i < depth; i++)
		if (!introduce_object(session, (void *)(trace->frames[i] - 1)))
			return false;
	if (!channel_send(&session->channel, RING_STACK,
			  (const uint64_t *)trace, RING_STACK_HEAD + depth))
		return false;
	*sent_entry(session, trace->key) = trace->key;
	return true;
}

static void log_taken(struct session *session, enum ring_kind kind,
		      const void *memory, size_t size, const void *caller)
{
	uint64_t words[] = { 0, (uintptr_t)memory, size, 0 };
	struct backtrace trace;
	unsigned int depth = unwinder_take(&trace, caller);

	if (*sent_entry(session, trace.key) == trace.key ||
	    send_stack(session, &trace, depth)) {
		words[0] = now_ns();
		words[3] = trace.key;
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
