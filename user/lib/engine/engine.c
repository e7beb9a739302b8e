// SPDX-License-Identifier: GPL-2.0
/* A client's requests, and the thread that runs a method between them. */
#include "lib/engine/engine.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "lib/engine/tracked.h"
#include "lib/procfs/procfs.h"
#include "lib/util.h"

#define UPDATE_NS (500 * NSEC_PER_MSEC)

struct engine {
	enum wset_engine kind;
	const struct method *method;
	void *self;
	int stop_fd;
	GThread *thread;
	GMutex lock; /* for @self and @tracked */
	struct tracked *tracked; /* or NULL */
	uint64_t updated_ns;
};

/* For a g_autoptr(), which unlocks it on return. */
static GMutexLocker *lock(void *engine)
{
	return g_mutex_locker_new(&((struct engine *)engine)->lock);
}

const char *wset_engine_name(enum wset_engine engine)
{
	static const char *const names[] = {
		[WSET_ENGINE_MODULE] = "module",
		[WSET_ENGINE_HINTS] = "hints",
		[WSET_ENGINE_PROC] = "proc",
	};

	return names[engine];
}

static bool is_running(const struct engine *engine)
{
	return engine->tracked &&
	       engine->tracked->row.info.state == WSET_STATE_RUNNING;
}

static void finish(struct engine *engine)
{
	if (!is_running(engine))
		return;
	engine->method->finish(engine->self);
	engine->tracked->row.info.state = WSET_STATE_EXITED;
	engine->tracked->row.info.end_ns = wset_tracked_clock();
	eventfd_write(engine->stop_fd, 1);
}

static void charge_since(struct engine *engine, uint64_t before_ns)
{
	engine->tracked->row.info.scan_ns += wset_tracked_cpu_clock() -
					     before_ns;
}

static void charged(struct engine *engine, void (*work)(void *self))
{
	uint64_t before_ns = wset_tracked_cpu_clock();

	work(engine->self);
	charge_since(engine, before_ns);
}

/* A tree goes on while any of its processes does. */
static void finish_if_gone(struct engine *engine)
{
	const struct wset_target *info = &engine->tracked->row.info;
	uint64_t now_ns = wset_tracked_clock();
	struct process_state state;

	if (!info->pid || procfs_state(info->pid, &state))
		return;
	if (info->is_group && now_ns - engine->updated_ns >= UPDATE_NS) {
		engine->updated_ns = now_ns;
		charged(engine, engine->method->update);
	}
	if (!info->is_group || !info->running)
		finish(engine);
}

/* Returns when to come again. */
static uint64_t work(struct engine *engine)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(engine);

	if (!is_running(engine))
		return NEVER;
	if (wset_tracked_clock() >= engine->tracked->due_ns)
		charged(engine, engine->method->wake);
	return engine->tracked->due_ns;
}

static void *run(void *context)
{
	struct engine *engine = context;
	struct pollfd stop = { engine->stop_fd, POLLIN, 0 };
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (!stop.revents) {
		uint64_t due_ns = work(engine);
		uint64_t now_ns = wset_tracked_clock();
		uint64_t left_ns = due_ns - MIN(due_ns, now_ns);
		struct timespec left = { (time_t)(left_ns / NSEC_PER_SEC),
					 (long)(left_ns % NSEC_PER_SEC) };

		ppoll(&stop, 1, due_ns == NEVER ? NULL : &left, NULL);
	}
	return NULL;
}

static int track(void *context, pid_t pid,
		 const struct wset_track_options *options, uint64_t *id)
{
	struct engine *engine = context;
	int err;

	if (engine->tracked)
		return -EEXIST;
	engine->tracked = wset_tracked_new(engine->kind, pid, options);
	if (!engine->tracked)
		return -ENOMEM;
	err = engine->method->start(engine->self, engine->tracked);
	if (err) {
		wset_tracked_free(engine->tracked);
		engine->tracked = NULL;
		return err;
	}
	*id = engine->tracked->row.info.id;
	engine->thread = g_thread_new("engine", run, engine);
	return 0;
}

static int stop(struct engine *engine)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(engine);

	finish(engine);
	return 0;
}

static int untrack(struct engine *engine)
{
	eventfd_t stops;

	stop(engine);
	g_thread_join(engine->thread);
	eventfd_read(engine->stop_fd, &stops);
	wset_tracked_free(engine->tracked);
	engine->tracked = NULL;
	return 0;
}

static int tick(struct engine *engine)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(engine);

	if (!is_running(engine))
		return -ESRCH;
	if (engine->tracked->row.info.period_ns != WSET_PERIOD_MANUAL)
		return -EINVAL;
	charged(engine, engine->method->wake);
	return 0;
}

static int command(void *context, int number)
{
	struct engine *engine = context;

	if (!engine->tracked)
		return -ENOENT;
	switch (number) {
	case WSET_CMD_UNTRACK:
		return untrack(engine);
	case WSET_CMD_TICK:
		return tick(engine);
	case WSET_CMD_STOP:
		return stop(engine);
	default:
		return -EOPNOTSUPP;
	}
}

static const struct row *find_row(const struct engine *engine, uint64_t member)
{
	return engine->tracked ? wset_tracked_row(engine->tracked, member) :
				 NULL;
}

static struct wset_target summarize(const struct row *row)
{
	struct wset_target info = row->info;

	if (info.state == WSET_STATE_RUNNING)
		info.end_ns = wset_tracked_clock();
	if (!info.is_group) {
		info.processes = 0;
		info.running = 0;
	}
	return info;
}

static int target(void *context, uint64_t member, struct wset_target *out)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(context);
	struct engine *engine = context;
	const struct row *row;

	if (!member && is_running(engine))
		finish_if_gone(engine);
	row = find_row(engine, member);
	if (!row)
		return -ENOENT;
	*out = summarize(row);
	return 0;
}

static int members(void *context, uint64_t from, struct wset_target **out,
		   size_t *count)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(context);
	struct engine *engine = context;
	const GQueue *rows;

	if (!engine->tracked)
		return -ENOENT;
	/* One that has just begun may be asking for a tick. */
	if (is_running(engine) &&
	    engine->tracked->row.info.period_ns == WSET_PERIOD_MANUAL)
		charged(engine, engine->method->update);
	rows = &engine->tracked->members;
	*count = 0;
	*out = calloc(rows->length + 1, sizeof(**out));
	if (!*out)
		return -ENOMEM;
	for (const GList *link = rows->head; link; link = link->next)
		if (((struct row *)link->data)->info.member >= from)
			(*out)[(*count)++] = summarize(link->data);
	return 0;
}

static int levels(void *context, uint64_t member, struct wset_level *out)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(context);
	struct engine *engine = context;
	const struct row *row;

	row = find_row(engine, member);
	if (!row)
		return -ENOENT;
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		out[k] = wset_count_export_level(&row->windows, k, &row->info);
	return 0;
}

static int samples(void *context, uint64_t member, uint32_t level,
		   uint64_t from, struct wset_sample **out, size_t *count)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(context);
	struct engine *engine = context;
	const struct count_series *series;
	const struct row *row;

	row = find_row(engine, member);
	if (!row)
		return -ENOENT;
	series = &row->windows.series[level];
	from = CLAMP(from, series->dropped, series->taken);
	*out = calloc(series->taken - from + 1, sizeof(**out));
	if (!*out)
		return -ENOMEM;
	*count = series->taken - from;
	for (size_t i = 0; i < *count; i++) {
		(*out)[i] = wset_count_export(wset_series_at(series, from + i),
					      &row->info);
		(*out)[i].index = from + i;
	}
	return 0;
}

static GPtrArray *take_ranges(struct engine *engine)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(engine);

	return engine->tracked ? wset_tracked_take_ranges(engine->tracked) :
				 NULL;
}

/* Without the lock, since the reader may be held up by its output. */
static int ranges(void *engine, wset_range_fn *take, void *context)
{
	g_autoptr(GPtrArray) queue = take_ranges(engine);
	int err = queue ? 0 : -ENOENT;

	for (size_t i = 0; !err && i < queue->len; i++)
		err = take(queue->pdata[i], context);
	return err;
}

GArray *wset_engine_referenced(struct wset_client *client)
{
	struct engine *engine = wset_client_engine(client);
	GArray *rows;

	if (!engine || !engine->tracked || engine->kind != WSET_ENGINE_PROC)
		return NULL;
	g_mutex_lock(&engine->lock);
	rows = wset_referenced_log_sum(engine->tracked->referenced);
	g_mutex_unlock(&engine->lock);
	return rows;
}

static void answer(pid_t pid, enum channel_service service, int caller,
		   void *context)
{
	g_autoptr(GMutexLocker) held G_GNUC_UNUSED = lock(context);
	uint64_t before_ns = wset_tracked_cpu_clock();
	struct engine *engine = context;

	if (!is_running(engine))
		return;
	engine->method->answer(pid, service, caller, engine->self);
	charge_since(engine, before_ns);
}

int wset_engine_offer(struct wset_client *client, struct wset_channel *channel)
{
	struct engine *engine = wset_client_engine(client);
	int fd;

	if (!engine)
		return 0;
	if (engine->method->answer)
		return wset_channel_offer_shadows(channel, answer, engine);
	fd = engine->method->flush_file(engine->self);
	if (fd >= 0)
		wset_channel_offer_file(channel, CHANNEL_FLUSH, fd);
	return 0;
}

static void close_engine(void *context)
{
	struct engine *engine = context;

	if (engine->tracked)
		untrack(engine);
	engine->method->close(engine->self);
	if (engine->stop_fd >= 0)
		close(engine->stop_fd);
	g_mutex_clear(&engine->lock);
	g_free(engine);
}

int wset_engine_open(struct wset_client **client, enum wset_engine kind)
{
	static const struct wset_client_ops ops = {
		track,	command, target, members,
		levels, samples, ranges, close_engine,
	};
	struct engine *engine = g_new0(struct engine, 1);
	int err;

	g_mutex_init(&engine->lock);
	engine->kind = kind;
	engine->method = kind == WSET_ENGINE_HINTS ? &wset_hints_method :
						     &wset_proc_method;
	engine->self = engine->method->open();
	engine->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	err = engine->stop_fd < 0 ? -errno : 0;
	*client = err ? NULL : wset_client_of(&ops, engine);
	if (*client)
		return 0;
	close_engine(engine);
	return err ? err : -ENOMEM;
}
