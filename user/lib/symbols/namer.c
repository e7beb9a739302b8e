// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/namer.h"

#include <signal.h>

#include "lib/symbols/globals.h"
#include "lib/symbols/sources.h"
#include "lib/symbols/symtab.h"

/* It goes to the thread, and comes back with its @records. */
struct job {
	struct wset_object *object; /* NULL if there is nothing to look up */
	enum wset_block_type type; /* 0 ends the thread */
	uint64_t address;
	uint32_t place;
	bool incomplete;
	GPtrArray *records; /* of GByteArray */
};

struct wset_namer {
	GThread *thread;
	struct wset_debuginfod *debuginfod;
	GAsyncQueue *waiting, *done;
	size_t unwritten;
	uint32_t places;
};

static GByteArray *new_record(struct job *job)
{
	GByteArray *record = g_byte_array_new();

	g_ptr_array_add(job->records, record);
	return record;
}

static void name_place(const struct wset_namer *namer, struct job *job)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	struct wset_frame frames[WSET_PLACE_MAX_FRAMES], *host;
	struct wset_object *object = job->object;
	struct wset_place place = { .frames = frames };
	const char *symbol;

	if (!object->sources) {
		if (namer->debuginfod)
			wset_object_fetch(object, namer->debuginfod);
		object->sources = wset_sources_new(object);
		object->functions = wset_symtab_read(object, STT_FUNC);
	}
	place.count = wset_sources_find(object->sources, job->address, frames);
	job->incomplete = frames[0].incomplete;
	host = &frames[place.count - 1];
	symbol = wset_spans_find(object->functions, job->address);
	/* GCC's DWARF has only the bare name of a static function in C++. */
	if (symbol && (!*host->function || wset_name_is_mangled(symbol)))
		host->function = symbol;
	for (size_t i = 0; i < place.count; i++) {
		g_ptr_array_add(names,
				wset_name_for_people(frames[i].function));
		frames[i].function = names->pdata[i];
		frames[i].object = object->path;
		frames[i].address = job->address;
	}
	wset_place_encode(new_record(job), place);
}

static void name_variables(struct job *job)
{
	g_autoptr(GArray) spans = wset_symtab_read(job->object, STT_OBJECT);
	const struct wset_span *span = (void *)spans->data;
	uint64_t start, end;

	wset_object_extent(job->object, &start, &end);
	for (unsigned int i = 0; i < spans->len; i++, span++) {
		g_autofree char *name = wset_name_for_people(span->data);
		struct wset_variable variable = {
			.name = name,
			.offset = span->start - start,
			.size = span->end - span->start,
		};

		if (span->start >= start && span->end <= end)
			wset_variable_encode(new_record(job),
					     job->object->number, &variable);
	}
}

static void *work(void *context)
{
	struct wset_namer *namer = context;
	struct job *job;

	while ((job = g_async_queue_pop(namer->waiting))->type) {
		if (job->object && job->type == WSET_BLOCK_SYMBOLS)
			name_place(namer, job);
		else if (job->object)
			name_variables(job);
		g_async_queue_push(namer->done, job);
	}
	return NULL;
}

static void job_free(void *data)
{
	struct job *job = data;

	g_ptr_array_unref(job->records);
	g_free(job);
}

struct wset_namer *wset_namer_new(struct wset_debuginfod *debuginfod)
{
	struct wset_namer *namer = g_new0(struct wset_namer, 1);
	sigset_t all, before;

	namer->debuginfod = debuginfod;
	namer->waiting = g_async_queue_new_full(job_free);
	namer->done = g_async_queue_new_full(job_free);
	/* Signals are for the caller's thread, which may be waiting for them. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	namer->thread = g_thread_new("wset-symbols", work, namer);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return namer;
}

void wset_namer_free(struct wset_namer *namer)
{
	struct job last = { 0 };

	g_async_queue_push_front(namer->waiting, &last);
	g_thread_join(namer->thread);
	g_async_queue_unref(namer->waiting);
	g_async_queue_unref(namer->done);
	g_free(namer);
}

static struct job *new_job(struct wset_object *object,
			   enum wset_block_type type)
{
	struct job *job = g_new0(struct job, 1);

	job->object = object;
	job->type = type;
	job->records = g_ptr_array_new_with_free_func(
		(GDestroyNotify)g_byte_array_unref);
	return job;
}

static void submit(struct wset_namer *namer, struct job *job)
{
	namer->unwritten++;
	g_async_queue_push(namer->waiting, job);
}

uint32_t wset_namer_place(struct wset_namer *namer, struct wset_object *object,
			  uint64_t address)
{
	struct job *job = new_job(object, WSET_BLOCK_SYMBOLS);

	job->address = address;
	job->place = namer->places;
	submit(namer, job);
	return namer->places++;
}

uint32_t wset_namer_frame(struct wset_namer *namer,
			  const struct wset_frame *frame)
{
	struct job *job = new_job(NULL, WSET_BLOCK_SYMBOLS);

	wset_place_encode(new_record(job), (struct wset_place){ frame, 1 });
	submit(namer, job);
	return namer->places++;
}

void wset_namer_rename(struct wset_namer *namer, uint32_t place,
		       const struct wset_frame *frame)
{
	struct job *job = new_job(NULL, WSET_BLOCK_RENAMES);
	GByteArray *record = new_record(job);

	wset_put_number(record, place);
	wset_place_encode(record, (struct wset_place){ frame, 1 });
	submit(namer, job);
}

void wset_namer_variables(struct wset_namer *namer, struct wset_object *object)
{
	submit(namer, new_job(object, WSET_BLOCK_GLOBALS));
}

void wset_namer_write(struct wset_namer *namer, struct wset_writer *writer,
		      bool wait)
{
	for (; namer->unwritten; namer->unwritten--) {
		struct job *job = wait ? g_async_queue_pop(namer->done) :
					 g_async_queue_try_pop(namer->done);

		if (!job)
			return;
		for (unsigned int i = 0; i < job->records->len; i++) {
			const GByteArray *record = job->records->pdata[i];

			g_byte_array_append(wset_writer_record(writer,
							       job->type),
					    record->data, record->len);
		}
		if (job->incomplete)
			wset_put_number(wset_writer_record(
						writer, WSET_BLOCK_INCOMPLETE),
					job->place);
		job_free(job);
	}
}
