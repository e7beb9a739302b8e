// SPDX-License-Identifier: GPL-2.0
#include "stand_in.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/record/source.h"
#include "lib/cgroup/counters.h"

#define ROUND_NS (50 * MSEC)
#define ROUNDS_PER_READING 5
#define MAX_EXITED 64
#define SHORT_MAPPINGS 20
#define FIRST_SHORT_PID 5000
/* One more than the levels that have ranges. */
#define CENSUS WSET_LEVEL_TOTAL

static struct module {
	const struct service *service;
	struct wset_target target;
	struct wset_level levels[WSET_LEVELS];
	/* The last tick's, until they are read. */
	uint64_t *bitmaps[WSET_LEVELS];
	bool unread[WSET_LEVELS];
	uint64_t spawned, streamed; /* short processes */
} module;

static uint64_t time_of(uint64_t ticks)
{
	return DRAFT_START_NS + ticks * STAND_IN_PERIOD_NS;
}

static uint64_t ticks_of(unsigned int level)
{
	return 1ULL << level * WSET_STEP_DEFAULT;
}

static struct wset_target short_process(uint64_t n)
{
	unsigned int spawns = module.service->spawns;
	uint64_t slot_ns = STAND_IN_PERIOD_NS / spawns;
	uint64_t start_ns = time_of(n / spawns) + n % spawns * slot_ns + 1;

	return (struct wset_target){ .id = 1,
				     .pid = FIRST_SHORT_PID + n,
				     .comm = "short",
				     .state = WSET_STATE_EXITED,
				     .period_ns = STAND_IN_PERIOD_NS,
				     .step = WSET_STEP_DEFAULT,
				     .start_ns = start_ns,
				     .end_ns = start_ns + slot_ns / 2,
				     .member = n + 2 };
}

static struct wset_target member_of(uint64_t number)
{
	struct wset_target first = module.target;

	first.pid = DRAFT_PID;
	first.member = 1;
	first.is_group = false;
	return number == 1 ? first : short_process(number - 2);
}

static uint64_t noisy(uint64_t bytes)
{
	return bytes - g_random_int() % (bytes / PAGE / 4) * PAGE;
}

static struct wset_figure exactly(uint64_t pages)
{
	return (struct wset_figure){ WSET_KIND_EXACT, pages, pages, pages };
}

static struct wset_sample sample_of(uint64_t start_ns, uint64_t end_ns,
				    uint64_t pages)
{
	return (struct wset_sample){
		.start_ns = start_ns,
		.end_ns = end_ns,
		.pages = exactly(pages),
		.lines = { WSET_KIND_BOUND, pages * 64, pages, pages * 64 },
	};
}

static void take_sample(struct wset_level *level, struct wset_sample sample)
{
	sample.index = level->taken++;
	level->has_last = true;
	level->last = sample;
	if (sample.pages.value < level->peak_pages.pages.value)
		return;
	level->peak_pages = sample;
	level->peak_lines = sample;
}

/* The linker's --wrap sends the recorder's requests to these. */
#define STAND_IN(request, ...)                                      \
	typeof(wset_client_##request) __wrap_wset_client_##request; \
	int __wrap_wset_client_##request(                           \
		struct wset_client *client G_GNUC_UNUSED, __VA_ARGS__)

STAND_IN(track, pid_t pid G_GNUC_UNUSED,
	 const struct wset_track_options *options, uint64_t *id)
{
	module.target.options = options->options;
	*id = module.target.id;
	return 0;
}

STAND_IN(untrack, struct wset_selector which G_GNUC_UNUSED)
{
	return 0;
}

STAND_IN(target, struct wset_selector which, struct wset_target *target)
{
	*target = which.member ? member_of(which.member) : module.target;
	return 0;
}

STAND_IN(levels, struct wset_selector which,
	 struct wset_level levels[WSET_LEVELS])
{
	struct wset_target member;

	memcpy(levels, module.levels, sizeof(module.levels));
	if (!which.member)
		return 0;
	member = member_of(which.member);
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		levels[k] = (struct wset_level){ .number = k };
		take_sample(&levels[k], sample_of(member.start_ns,
						  member.end_ns, SHORT_PAGES));
	}
	return 0;
}

STAND_IN(samples, struct wset_selector which, uint32_t level,
	 uint64_t from G_GNUC_UNUSED, struct wset_sample **samples,
	 size_t *count)
{
	struct wset_level levels[WSET_LEVELS];

	wset_client_levels(NULL, which, levels);
	*samples = g_memdup2(&levels[level].last, sizeof(**samples));
	*count = 1;
	return 0;
}

STAND_IN(members, struct wset_selector which G_GNUC_UNUSED,
	 uint64_t from G_GNUC_UNUSED, struct wset_target **members,
	 size_t *count)
{
	*count = 1 + MIN(module.spawned, MAX_EXITED);
	*members = g_new(struct wset_target, *count);
	(*members)[0] = member_of(1);
	for (size_t i = 1; i < *count; i++)
		(*members)[i] = short_process(module.spawned + i - *count);
	return 0;
}

/* @kind is a level, or CENSUS. */
static struct wset_range label(unsigned int kind, uint64_t tick, pid_t pid,
			       uint64_t time_ns)
{
	struct wset_range range = { .pid = pid,
				    .time_ns = time_ns,
				    .address = DRAFT_BASE };

	if (kind == CENSUS) {
		range.flags = WSET_RANGE_RESIDENT;
	} else {
		range.level = kind;
		range.index = tick / ticks_of(kind);
	}
	return range;
}

static void stream_service(unsigned int kind, wset_range_fn *take,
			   void *context)
{
	struct wset_range range = label(kind, module.target.ticks - 1,
					DRAFT_PID, module.target.end_ns);

	for (size_t i = 0; i < module.service->bytes / HUGE_PAGE; i++) {
		memcpy(range.bitmap,
		       module.bitmaps[kind] + i * WSET_RANGE_WORDS,
		       sizeof(range.bitmap));
		range.address = DRAFT_BASE + i * HUGE_PAGE;
		if (wset_bitmap_count(range.bitmap))
			take(&range, context);
	}
}

STAND_IN(ranges, struct wset_selector which G_GNUC_UNUSED,
	 uint64_t from G_GNUC_UNUSED, wset_range_fn *take, void *context)
{
	for (; module.streamed < module.spawned; module.streamed++) {
		struct wset_target gone = short_process(module.streamed);

		for (unsigned int kind = 0; kind <= CENSUS; kind++) {
			struct wset_range range = label(kind,
							module.target.ticks - 1,
							gone.pid, gone.end_ns);

			range.bitmap[0] = (1ULL << SHORT_PAGES) - 1;
			take(&range, context);
		}
	}
	for (unsigned int kind = 0; kind <= CENSUS; kind++) {
		if (module.unread[kind])
			stream_service(kind, take, context);
		module.unread[kind] = false;
	}
	return 0;
}

static uint64_t *fresh_bitmap(unsigned int kind)
{
	return memset(module.bitmaps[kind], 0,
		      module.service->bytes / PAGE / 8);
}

static void close_window(unsigned int level, uint64_t from)
{
	const struct service *service = module.service;
	uint64_t to = module.target.ticks, *bitmap = fresh_bitmap(level);
	uint64_t pages = (to - from) * service->spawns * SHORT_PAGES;
	struct wset_sample sample;

	service->touch(bitmap, from, to);
	for (size_t i = 0; i < service->bytes / HUGE_PAGE; i++)
		pages += wset_bitmap_count(bitmap + i * WSET_RANGE_WORDS);
	sample = sample_of(time_of(from), time_of(to), pages);
	if (service->has_live) {
		sample.has_live = true;
		sample.live = exactly(noisy(pages * PAGE) / PAGE);
		sample.cold = exactly(noisy(service->bytes / 2) / PAGE);
	}
	if (level < WSET_LEVEL_TOTAL) {
		sample.flags = to % ticks_of(level) ? WSET_SAMPLE_PARTIAL : 0;
		module.unread[level] = true;
	}
	take_sample(&module.levels[level], sample);
}

static void end_tick(void)
{
	const struct service *service = module.service;
	uint64_t ticks = ++module.target.ticks;
	bool ends = ticks == service->ticks && !service->killed;

	module.target.end_ns = time_of(ticks);
	module.spawned += service->spawns;
	module.target.processes += service->spawns;
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (ends || ticks % ticks_of(k) == 0)
			close_window(k,
				     (ticks - 1) / ticks_of(k) * ticks_of(k));
	if (ticks > 1 && !module.unread[WSET_CENSUS_LEVEL])
		return;
	close_window(WSET_LEVEL_TOTAL, 0);
	service->reside(fresh_bitmap(CENSUS), ticks);
	module.unread[CENSUS] = true;
}

static void write_short_process(struct wset_writer *writer, uint64_t n)
{
	struct wset_target one = short_process(n);

	wset_write_process(writer,
			   &(struct wset_process){ one.start_ns, one.pid,
						   .origin = WSET_ORIGIN_EXEC,
						   one.comm });
	for (uint64_t i = 0; i < SHORT_MAPPINGS; i++)
		wset_write_mapping(writer, &(struct wset_mapping){
						   one.start_ns, one.pid,
						   DRAFT_BASE + i * PAGE,
						   DRAFT_BASE + (i + 1) * PAGE,
						   .path = "/bin/short" });
	wset_write_process(writer, &(struct wset_process){
					   one.end_ns, one.pid,
					   .origin = WSET_ORIGIN_EXIT });
}

/* Every figure that the recorder reads has changed each time. */
static void run_round(struct recorder *recorder, uint64_t round)
{
	const struct service *service = module.service;
	struct wset_counters counters = { 0 };

	recorder->now_ns = DRAFT_START_NS + round * ROUND_NS +
			   g_random_int() % MSEC;
	if (round && round % (STAND_IN_PERIOD_NS / ROUND_NS) == 0) {
		end_tick();
		for (uint64_t n = module.streamed; n < module.spawned; n++)
			write_short_process(recorder->writer, n);
	}
	module.target.rss_bytes =
		service->rss_bytes ? service->rss_bytes(module.target.ticks) :
				     noisy(service->bytes);
	levels_source.poll(recorder);
	rss_source.poll(recorder);
	if (round % ROUNDS_PER_READING == 0) {
		counters.time_ns = recorder->now_ns;
		for (int i = 0; i <= WSET_COUNTER_SOCK; i++)
			counters.values[i] = noisy(service->bytes);
		wset_write_counters(recorder->writer, &counters);
	}
	recorder_flush_if_due(recorder);
}

static void begin(struct recorder *recorder, const struct service *service)
{
	struct wset_info info = { DRAFT_START_NS, .command = "/service",
				  .run = 1, .runs = 1 };

	module = (struct module){
		.service = service,
		.target = { .id = 1,
			    .cgroup = "/service",
			    .is_group = true,
			    .processes = 1,
			    .running = 1,
			    .period_ns = STAND_IN_PERIOD_NS,
			    .step = WSET_STEP_DEFAULT,
			    .start_ns = DRAFT_START_NS,
			    .end_ns = DRAFT_START_NS },
	};
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		module.bitmaps[k] = g_malloc(service->bytes / PAGE / 8);
	if ((service->thin &&
	     (!levels_source.options->take(NULL, service->thin) ||
	      !levels_source.prepare(recorder))) ||
	    !levels_source.start(recorder))
		fatal("the recorder does not start");
	info.thinning = recorder->thinning;
	wset_write_info(recorder->writer, &info);
	wset_write_mapping(recorder->writer,
			   &(struct wset_mapping){ DRAFT_START_NS, DRAFT_PID,
						   DRAFT_BASE,
						   DRAFT_BASE + service->bytes,
						   .path = "[heap]" });
}

/* The module says the same of a target that was stopped as of one that exited. */
static void stop_early(struct recorder *recorder)
{
	module.target.state = WSET_STATE_EXITED;
	module.target.running = 0;
	recorder->outlived_ns = module.target.end_ns;
	g_hash_table_add(recorder->family, GINT_TO_POINTER(DRAFT_PID));
}

const char *record_service(const struct service *service)
{
	uint64_t rounds = service->ticks * (STAND_IN_PERIOD_NS / ROUND_NS);
	struct wset_ending ending = { .end_ns = time_of(service->ticks) };
	const char *path = scratch_path("service.wset");
	int fd = open(path, O_WRONLY | O_CREAT, DEFFILEMODE);
	static const struct request request;
	struct recorder recorder = {
		.request = &request,
		.client = (struct wset_client *)&module,
		.writer = wset_writer_new(fd),
		.family = g_hash_table_new(NULL, NULL),
		.losses = g_array_new(false, false, sizeof(struct wset_gap)),
	};

	g_random_set_seed(1);
	begin(&recorder, service);
	for (uint64_t round = 0; round <= rounds; round++) {
		recorder.last = round == rounds && !service->killed;
		if (recorder.last && service->outlives)
			stop_early(&recorder);
		run_round(&recorder, round);
	}
	if (!service->killed)
		levels_source.finish(&recorder);
	levels_source.release();
	rss_source.release();
	g_array_unref(recorder.losses);
	g_hash_table_unref(recorder.family);
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		g_free(module.bitmaps[k]);
	if (wset_writer_close(recorder.writer,
			      service->killed ? NULL : &ending) ||
	    close(fd))
		fatal("cannot write %s", path);
	return path;
}
