// SPDX-License-Identifier: GPL-2.0
#include "lib/channel/listener.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

#include "channel/caller.h"

/* Anyone may connect, and must not use up the recorder's descriptors. */
#define MAX_SILENT 128
/* Rings and ticks. Further callers stay in the socket's backlog. */
#define MAX_KEPT 128
/* A caller for whom there was no descriptor raises no second event. */
#define RETRY_MS 1000
/* No PID has it. */
#define RANDOM_NAME (1U << 31)

struct arrival {
	pid_t pid;
	int ring_fd;
};

static int watch(const struct wset_channel *listener, int fd)
{
	return epoll_ctl(listener->epoll, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
}

static void close_descriptors(struct wset_channel *listener)
{
	close(listener->socket);
	close(listener->epoll);
	close(listener->fd);
	listener->listens = false;
}

static int listen_as(struct wset_channel *listener, uint32_t name)
{
	union channel_key *key = &listener->key;
	struct sockaddr_un address;
	socklen_t size = channel_address(&address, name);
	int err;

	if (listener->listens)
		close_descriptors(listener);
	key->socket = name;
	key->filters = proc_self_filters();
	listener->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	listener->epoll = epoll_create1(EPOLL_CLOEXEC);
	listener->socket =
		socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	listener->listens =
		listener->fd >= 0 && listener->epoll >= 0 &&
		listener->socket >= 0 &&
		getrandom(&key->secret, sizeof(key->secret), 0) >= 0 &&
		!bind(listener->socket, (struct sockaddr *)&address, size) &&
		!listen(listener->socket, SOMAXCONN) &&
		!watch(listener, listener->socket);
	if (listener->listens)
		return 0;
	err = -errno;
	close_descriptors(listener);
	key->socket = 0;
	return err;
}

/* Not under our PID, where wset_tick() would find it and call each time. */
static int listen_somewhere(struct wset_channel *listener)
{
	return listener->listens ?
		       0 :
		       listen_as(listener, g_random_int() | RANDOM_NAME);
}

static int offer_unless(struct wset_channel *listener, int err,
			enum channel_service service)
{
	if (!err)
		listener->key.services |= 1U << service;
	return err;
}

/* Most programs can open it without the socket. */
void wset_channel_offer_file(struct wset_channel *listener,
			     enum channel_service file, int fd)
{
	listen_somewhere(listener);
	listener->key.services |= 1U << file;
	listener->key.pid = getpid();
	listener->key.files[file] = fd;
}

int wset_channel_offer_ticks(struct wset_channel *listener, pid_t attached)
{
	int err = listen_as(listener, attached ?: getpid());

	/* Another PID namespace may have our number. */
	if (err == -EADDRINUSE && !attached)
		err = listen_somewhere(listener);
	return offer_unless(listener, err, CHANNEL_TICKS);
}

int wset_channel_offer_rings(struct wset_channel *listener)
{
	return offer_unless(listener, listen_somewhere(listener),
			    CHANNEL_RINGS);
}

int wset_channel_offer_shadows(struct wset_channel *listener,
			       wset_shadow_fn *answer, void *context)
{
	int err = listen_somewhere(listener);

	listener->shadow = answer;
	listener->shadow_context = context;
	offer_unless(listener, err, CHANNEL_LEAVING);
	return offer_unless(listener, err, CHANNEL_SHADOW);
}

static void export_released(const union channel_key *key)
{
	static const char *const variables[] = {
		[CHANNEL_FIELDS] = CHANNEL_RELEASED_FIELDS,
		[CHANNEL_SIZES] = CHANNEL_RELEASED_SIZES,
	};
	char text[CHANNEL_FILE_PATH_SIZE];

	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
		channel_file_path(text, key, i);
		if (channel_offers(key, i))
			setenv(variables[i], text, true);
	}
	*channel_put_decimal(text, key->socket) = '\0';
	if (channel_offers(key, CHANNEL_TICKS))
		setenv(CHANNEL_RELEASED_TICKS, text, true);
}

void wset_channel_export(const struct wset_channel *listener)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!listener->key.services)
		return;
	for (size_t i = 0; i < CHANNEL_KEY_WORDS; i++)
		g_string_append_printf(text, "%0*x", CHANNEL_WORD_DIGITS,
				       listener->key.words[i]);
	setenv(CHANNEL_VARIABLE, text->str, true);
	export_released(&listener->key);
}

void wset_channel_give(int caller, int fd)
{
	channel_send_gift(caller, "", 1, fd);
}

static void wake_owner(const struct wset_channel *listener)
{
	eventfd_write(listener->fd, 1);
}

static void hang_up_oldest(GQueue *callers)
{
	close(GPOINTER_TO_INT(g_queue_pop_head(callers)));
}

static bool is_valid(const union channel_key *key,
		     const struct channel_call *call)
{
	return !memcmp(&call->secret, &key->secret, sizeof(key->secret)) &&
	       call->service < CHANNEL_SERVICES &&
	       channel_offers(key, call->service);
}

/* It may keep *@gift, and then leaves -1 there. */
static void answer(struct wset_channel *listener, int caller,
		   enum channel_service service, int *gift)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return;
	if (service < CHANNEL_FILES) {
		wset_channel_give(caller, (int)listener->key.files[service]);
	} else if (service == CHANNEL_SHADOW || service == CHANNEL_LEAVING) {
		listener->shadow(peer.pid, service, caller,
				 listener->shadow_context);
	} else if (service == CHANNEL_RINGS) {
		struct arrival arrival = { peer.pid, *gift };

		*gift = -1;
		g_queue_push_tail(&listener->rings,
				  g_memdup2(&arrival, sizeof(arrival)));
		wake_owner(listener);
	}
}

/* Returns false if the caller has yet to speak or to hang up. */
static bool hear(struct wset_channel *listener, int caller)
{
	struct channel_call call = { 0 };
	int gift;
	long size = channel_receive_gift(caller, &call, sizeof(call), &gift);

	if (size == sizeof(call) && is_valid(&listener->key, &call))
		answer(listener, caller, call.service, &gift);
	else if (!size)
		wake_owner(listener);
	if (gift >= 0)
		close(gift);
	return size != -EAGAIN;
}

static void hear_callers(struct wset_channel *listener)
{
	GQueue *callers = &listener->callers;

	for (guint left = callers->length; left; left--) {
		int caller = GPOINTER_TO_INT(g_queue_pop_head(callers));

		if (hear(listener, caller))
			close(caller);
		else
			g_queue_push_tail(callers, GINT_TO_POINTER(caller));
	}
}

/* Returns whether there was a caller. */
static bool admit(struct wset_channel *listener)
{
	struct sockaddr_un name;
	socklen_t size = sizeof(name);
	int caller = accept4(listener->socket, (struct sockaddr *)&name, &size,
			     SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (caller < 0)
		return false;
	if (size > sizeof(name.sun_family)) {
		watch(listener, caller);
		g_queue_push_tail(&listener->callers, GINT_TO_POINTER(caller));
	} else if (channel_offers(&listener->key, CHANNEL_TICKS) &&
		   !listener->closing) {
		g_queue_push_tail(&listener->ticks, GINT_TO_POINTER(caller));
		wake_owner(listener);
	} else {
		close(caller);
	}
	return true;
}

/* With the lock. A parent has spoken before its child calls, so it is heard first. */
static void take_calls(struct wset_channel *listener)
{
	bool more = true;

	for (int i = 0; more && i <= SOMAXCONN; i++) {
		more = listener->rings.length + listener->ticks.length <
			       MAX_KEPT &&
		       admit(listener);
		hear_callers(listener);
		if (listener->callers.length > MAX_SILENT)
			hang_up_oldest(&listener->callers);
	}
}

static void *serve_until_closed(void *context)
{
	struct wset_channel *listener = context;
	struct epoll_event event;
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	g_mutex_lock(&listener->lock);
	while (!listener->closing) {
		take_calls(listener);
		g_mutex_unlock(&listener->lock);
		if (!listener->tick || !listener->tick(listener->tick_context))
			epoll_wait(listener->epoll, &event, 1, RETRY_MS);
		g_mutex_lock(&listener->lock);
	}
	g_mutex_unlock(&listener->lock);
	return NULL;
}

void wset_channel_serve(struct wset_channel *listener, wset_tick_fn *tick,
			void *context)
{
	listener->tick = tick;
	listener->tick_context = context;
	if (listener->listens)
		listener->thread =
			g_thread_new("channel", serve_until_closed, listener);
}

/* Without the lock, since @arrive may be held up by the output. */
static bool deliver_rings(struct wset_channel *listener)
{
	struct arrival *arrival;
	GQueue rings;
	bool any;

	g_mutex_lock(&listener->lock);
	take_calls(listener);
	rings = listener->rings;
	g_queue_init(&listener->rings);
	g_mutex_unlock(&listener->lock);
	any = rings.length;
	while ((arrival = g_queue_pop_head(&rings))) {
		if (listener->arrive)
			listener->arrive(arrival->pid, arrival->ring_fd,
					 listener->context);
		if (arrival->ring_fd >= 0)
			close(arrival->ring_fd);
		g_free(arrival);
	}
	return any;
}

bool wset_channel_accept(struct wset_channel *listener)
{
	eventfd_t wakings;
	int batches = 0;

	if (!listener->listens)
		return false;
	eventfd_read(listener->fd, &wakings);
	while (batches <= SOMAXCONN / MAX_KEPT + 1 && deliver_rings(listener))
		batches++;
	return batches;
}

int wset_channel_take_tick(struct wset_channel *listener)
{
	int caller = -1;

	g_mutex_lock(&listener->lock);
	if (listener->ticks.length)
		caller = GPOINTER_TO_INT(g_queue_pop_head(&listener->ticks));
	if (listener->ticks.length)
		wake_owner(listener);
	g_mutex_unlock(&listener->lock);
	return caller;
}

void wset_channel_close(struct wset_channel *listener)
{
	if (listener->listens) {
		g_mutex_lock(&listener->lock);
		listener->closing = true;
		g_mutex_unlock(&listener->lock);
		/* That wakes the thread, and refuses new callers. */
		shutdown(listener->socket, SHUT_RDWR);
		if (listener->thread)
			g_thread_join(listener->thread);
		while (listener->ticks.length)
			hang_up_oldest(&listener->ticks);
		wset_channel_accept(listener);
		while (listener->callers.length)
			hang_up_oldest(&listener->callers);
		close_descriptors(listener);
	}
	*listener = (struct wset_channel){ 0 };
}
