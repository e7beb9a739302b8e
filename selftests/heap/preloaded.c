// SPDX-License-Identifier: GPL-2.0
/* record --stacks -- CMD, on programs built without frame pointers. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "capture.h"
#include "common/check.h"
#include "kselftest_harness.h"
#include "subject.h"

#define JEMALLOC "libjemalloc.so.2"
/* Puts it after the runtime, as a program that is linked with it has it. */
#define ON_JEMALLOC \
	"sh", "-c", "LD_PRELOAD=$LD_PRELOAD:" JEMALLOC " exec \"$@\"", "sh"
#define NOBODY 65534

#define ALLOCATION(n) capture_find(&self->capture, WSET_HEAP_ALLOC, MARK(n))
#define EXPECT_STACK(event, pattern) \
	EXPECT_TRUE(capture_stack_is(&self->capture, event, pattern))
#define TEST_RUN(name) TEST_F_TIMEOUT(run, name, TEST_SECONDS)

FIXTURE(run)
{
	struct capture capture;
};

FIXTURE_SETUP(run)
{
	ASSERT_EQ(0, setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
}

FIXTURE_TEARDOWN(run)
{
	capture_release(&self->capture);
}

/* The first outlives two calls of realloc that fail. */
static void expect_family(struct __test_metadata *_metadata,
			  FIXTURE_DATA(run) * self, const char *const *command)
{
	capture_run(&self->capture, command);
	for (int i = 0; i < FAMILY_CALLS; i++) {
		EXPECT_STACK(ALLOCATION(i), "family;main;*;_start;");
		EXPECT_EQ(i > 0, capture_frees(&self->capture, ALLOCATION(i)));
	}
}

TEST_RUN(the_malloc_family_has_stacks_and_times)
{
	uint64_t before_ns = monotonic_ns();

	expect_family(_metadata, self, WORDS(SUBJECT, "family"));
	EXPECT_EQ(WSET_HEAP_ALLOCATIONS, self->capture.heap.origin);
	EXPECT_EQ(self->capture.recording->info.pid, ALLOCATION(0)->pid);
	EXPECT_LT(before_ns, ALLOCATION(0)->time_ns);
	EXPECT_LE(ALLOCATION(0)->time_ns, ALLOCATION(7)->time_ns);
	EXPECT_LT(ALLOCATION(7)->time_ns,
		  self->capture.recording->ending.end_ns);
}

TEST_RUN(jemalloc_keeps_its_own_mappings)
{
	expect_family(_metadata, self, WORDS(ON_JEMALLOC, SUBJECT, "family"));
	EXPECT_EQ(NULL, strstr(self->capture.errors, JEMALLOC));
	EXPECT_EQ(0U,
		  wset_heap_log_count(self->capture.heap.log, WSET_HEAP_MAP));
	/* glibc's would be 16 bytes into a chunk. */
	EXPECT_EQ(0U, ALLOCATION(0)->address % 64 +
			      ALLOCATION(1)->address % 64 +
			      ALLOCATION(3)->address % 64);
}

TEST_RUN(a_program_with_hints_runs)
{
	expect_family(_metadata, self,
		      WORDS(BUILT("subject-hinted"), "family"));
	EXPECT_EQ(NULL, strstr(self->capture.errors, "library's memory"));
}

TEST_RUN(a_library_with_hints_opens)
{
	capture_run(&self->capture,
		    WORDS(SUBJECT, "opens", BUILT("hinted.so")));
	EXPECT_STACK(ALLOCATION(0), "hinted;enter;opens;*;");
}

static void expect_operators(struct __test_metadata *_metadata,
			     FIXTURE_DATA(run) * self,
			     const char *const *command)
{
	capture_run(&self->capture, command);
	for (int i = 0; i < NEW_CALLS; i++) {
		EXPECT_STACK(ALLOCATION(i), "enter;*main;*;");
		EXPECT_EQ(1U, capture_frees(&self->capture, ALLOCATION(i)));
	}
}

TEST_RUN(each_operator_counts_once)
{
	expect_operators(_metadata, self, WORDS(BUILT("operators")));
}

TEST_RUN(jemallocs_operators_count)
{
	expect_operators(_metadata, self,
			 WORDS(ON_JEMALLOC, BUILT("operators")));
}

/* Its operators are not wrapped, and libstdc++ rounds aligned sizes up. */
TEST_RUN(a_c_program_opens_a_library_that_throws)
{
	capture_run(&self->capture,
		    WORDS(SUBJECT, "opens", BUILT("operators.so")));
	for (int i = 0; i < NEW_CALLS / 2; i++) {
		EXPECT_STACK(ALLOCATION(i), "operator new*;enter;*main;*;");
		EXPECT_EQ(1U, capture_frees(&self->capture, ALLOCATION(i)));
	}
	EXPECT_EQ(NEW_CALLS / 2,
		  capture_count(&self->capture, WSET_HEAP_ALLOC,
				(MARK(NEW_CALLS) + 63) / 64 * 64));
}

TEST_RUN(mappings_are_whole_pages)
{
	const struct capture *capture = &self->capture;
	const struct wset_heap_event *first;

	capture_run(&self->capture, WORDS(SUBJECT, "maps"));
	first = capture_find(capture, WSET_HEAP_MAP, PAGES(11));
	EXPECT_STACK(first, "map;maps;main;*;");
	EXPECT_EQ(first->address + PAGES(8),
		  capture_find(capture, WSET_HEAP_UNMAP, PAGES(3))->address);
	EXPECT_EQ(first->address,
		  capture_find(capture, WSET_HEAP_UNMAP, PAGES(8))->address);
	EXPECT_STACK(capture_find(capture, WSET_HEAP_MAP, PAGES(13)),
		     "maps;main;*;");
	/* Neither the call that failed, nor anything of the runtime's. */
	EXPECT_EQ(2U, wset_heap_log_count(capture->heap.log, WSET_HEAP_MAP));
	EXPECT_EQ(2U, wset_heap_log_count(capture->heap.log, WSET_HEAP_UNMAP));
}

TEST_RUN(a_cut_stack_is_marked)
{
	capture_run(&self->capture, WORDS(SUBJECT, "depths"));
	EXPECT_STACK(ALLOCATION(0), "take;descend;*;depths;main;*;");
	EXPECT_GT(capture_stack(&self->capture, ALLOCATION(0)).depth,
		  SHALLOW_CALLS);
	EXPECT_STACK(ALLOCATION(1), "take;descend;*;descend;cut");
	EXPECT_EQ(128U, capture_stack(&self->capture, ALLOCATION(1)).depth);
	EXPECT_STACK(ALLOCATION(2), "take;undescribed;cut");
}

TEST_RUN(odd_frames_are_passed)
{
	capture_run(&self->capture, WORDS(SUBJECT, "oddities"));
	EXPECT_STACK(ALLOCATION(0), "take;framed;oddities;main;*;_start;");
	EXPECT_STACK(ALLOCATION(1), "take;realigned;oddities;main;*;_start;");
	EXPECT_STACK(ALLOCATION(2),
		     "take;takes_in_handler;*;oddities;main;*;_start;");
	EXPECT_STACK(ALLOCATION(3), "take;framed;cut");
}

TEST_RUN(sized_frees_count_once)
{
	capture_run(&self->capture, WORDS(SUBJECT, "sized"));
	EXPECT_EQ(1U, capture_frees(&self->capture, ALLOCATION(0)));
	EXPECT_EQ(1U, capture_frees(&self->capture, ALLOCATION(1)));
}

TEST_RUN(names_survive_a_chroot)
{
	if (geteuid())
		SKIP(return, "only root can change its root");
	capture_run(&self->capture, WORDS(SUBJECT, "chroots", BUILT("")));
	EXPECT_STACK(ALLOCATION(0), "take;chroots;main;*;");
}

/* Events of one process that give out an address twice, or free it twice. */
static size_t count_disorder(const struct capture *capture)
{
	g_autoptr(GHashTable) last_kinds = g_hash_table_new(NULL, NULL);
	size_t wrong = 0;

	for (size_t i = 0; i < capture->count; i++) {
		gpointer address = GSIZE_TO_POINTER(capture->events[i].address);
		gpointer kind = GINT_TO_POINTER(capture->events[i].kind);

		if (!address)
			continue;
		wrong += g_hash_table_lookup(last_kinds, address) == kind;
		g_hash_table_insert(last_kinds, address, kind);
	}
	return wrong;
}

TEST_RUN(threads_lose_nothing_and_keep_their_order)
{
	const struct capture *capture = &self->capture;

	capture_run(&self->capture, WORDS(SUBJECT, "threads"));
	EXPECT_EQ(THREADS * THREAD_ROUNDS,
		  capture_count(capture, WSET_HEAP_ALLOC, 1201));
	EXPECT_EQ(0U, count_disorder(capture));
	for (size_t i = 0; i < capture->count; i++)
		if (capture->events[i].size == 1201)
			ASSERT_TRUE(capture_stack_is(
				capture, &capture->events[i], "trade;*;"));
}

/* One child comes from _Fork(), which runs no handlers. */
TEST_RUN(children_of_a_busy_parent_are_followed)
{
	const struct capture *capture = &self->capture;
	const struct wset_heap_event *inherited;
	pid_t child = 0;

	capture_run(&self->capture, WORDS(SUBJECT, "forks"));
	inherited = ALLOCATION(0);
	EXPECT_EQ(FORKS + 1, capture_count(capture, WSET_HEAP_FORK, 0));
	EXPECT_EQ(FORKS + 1, capture_count(capture, WSET_HEAP_ALLOC, MARK(1)));
	for (size_t i = 0; i < capture->count; i++) {
		const struct wset_heap_event *event = &capture->events[i];

		if (event->kind == WSET_HEAP_FORK) {
			EXPECT_EQ(inherited->pid, event->parent);
			EXPECT_LT(inherited->time_ns, event->time_ns);
			child = event->pid;
		} else if (event->size == MARK(1)) {
			EXPECT_EQ(child, event->pid);
			EXPECT_STACK(event, "take;*");
		}
	}
}

TEST_RUN(children_can_be_left_out)
{
	capture_start(&self->capture, WORDS("--stacks", "--no-children", "--",
					    "sh", "-c", SUBJECT " threads; :"));
	capture_wait(&self->capture);
	capture_load(&self->capture);
	EXPECT_EQ(1U, capture_count(&self->capture, WSET_HEAP_EXEC, 0));
	EXPECT_EQ(0U, capture_count(&self->capture, WSET_HEAP_ALLOC, 1201));
	EXPECT_EQ(0U, self->capture.heap.lost_events);
}

TEST_RUN(an_exec_begins_anew)
{
	expect_family(_metadata, self, WORDS(SUBJECT, "execs"));
	EXPECT_STACK(ALLOCATION(9), "take;execs;main;*;");
	EXPECT_EQ(WSET_HEAP_EXEC, ALLOCATION(9)[1].kind);
	EXPECT_EQ(ALLOCATION(9)->pid, ALLOCATION(0)->pid);
}

TEST_RUN(closed_libraries_are_told_apart)
{
	capture_run(&self->capture, WORDS(SUBJECT, "reloads", BUILT("small.so"),
					  BUILT("large.so")));
	for (int i = 0; i < RELOADS; i++)
		EXPECT_STACK(ALLOCATION(i),
			     i % 2 ? "large;enter;reloads;main;*;" :
				     "small;enter;reloads;main;*;");
	EXPECT_EQ(ALLOCATION(0)->stack, ALLOCATION(2)->stack);
}

TEST_RUN(signal_handlers_may_interrupt_the_runtime)
{
	const struct capture *capture = &self->capture;

	capture_run(&self->capture, WORDS(SUBJECT, "signals"));
	EXPECT_EQ(SIGNALS, capture_count(capture, WSET_HEAP_MAP, PAGES(7)));
	EXPECT_EQ(SIGNALS, capture_count(capture, WSET_HEAP_UNMAP, PAGES(7)));
	EXPECT_EQ(0U, count_disorder(capture));
}

TEST_RUN(a_sudden_end_loses_nothing)
{
	static const int signals[] = { 0, SIGSEGV, SIGKILL };

	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
		g_autofree char *number = g_strdup_printf("%d", signals[i]);

		capture_start(&self->capture,
			      WORDS("--stacks", "--", SUBJECT, "dies", number));
		capture_wait(&self->capture);
		capture_load(&self->capture);
		EXPECT_EQ(i ? 128U + signals[i] : 0,
			  self->capture.recording->ending.status);
		EXPECT_STACK(ALLOCATION(0), "take;dies;main;*;");
		EXPECT_EQ(0U, self->capture.heap.lost_events);
		capture_release(&self->capture);
	}
}

TEST_RUN(the_programs_descriptors_are_left_alone)
{
	capture_run(&self->capture, WORDS(SUBJECT, "descriptors"));
	EXPECT_STACK(ALLOCATION(1), "take;*;descriptors;main;*;");
}

TEST_RUN(the_program_outlives_the_recorder)
{
	const struct talker *recorder = &self->capture.recorder;
	char word;

	capture_start(&self->capture,
		      WORDS("--stacks", "--", SUBJECT, "outlives"));
	talker_hear(recorder, &word, 1);
	ASSERT_EQ(0, kill(recorder->pid, SIGKILL));
	capture_wait(&self->capture);
	talker_nudge(recorder);
	talker_hear(recorder, &word, 1);
	EXPECT_EQ('d', word);
}

static uint64_t count_absent(const struct capture *capture)
{
	return capture_lost(capture, "programs' stacks");
}

TEST_RUN(a_process_with_no_buffer_is_counted)
{
	capture_run(&self->capture,
		    WORDS("sh", "-c", "ulimit -f 1; exec " SUBJECT " family"));
	EXPECT_EQ(0U, capture_count(&self->capture, WSET_HEAP_ALLOC, MARK(0)));
	EXPECT_NE(NULL, strstr(self->capture.errors, "ulimit"));
	EXPECT_EQ(0U, count_absent(&self->capture));
}

/* Only events tell of a program too short for a scan of /proc. */
static bool has_mapping_events(const struct capture *capture)
{
	return !strstr(capture->errors, "missing mapping events");
}

TEST_RUN(children_without_the_runtime_are_named)
{
	const struct capture *capture = &self->capture;

	capture_run(&self->capture,
		    WORDS("sh", "-c",
			  BUILT("subject-static") " family; " SUBJECT
						  " family; env -i " SUBJECT
						  " family; :"));
	if (!has_mapping_events(capture))
		SKIP(return, "perf_event_open is refused");
	EXPECT_EQ(1U, capture_count(capture, WSET_HEAP_ALLOC, MARK(0)));
	EXPECT_EQ(2U, count_absent(capture));
	EXPECT_NE(
		NULL,
		strstr(capture->errors,
		       "lost 2 programs' stacks: subject-static, subject did not load the preloaded library"));
}

/* The recorder has forgotten the first two processes when the run ends. */
TEST_RUN(a_child_without_the_runtime_is_named_long_after)
{
	capture_run(&self->capture,
		    WORDS("sh", "-c",
			  BUILT("subject-static") " family; " SUBJECT
						  " family; sleep 2; :"));
	if (!has_mapping_events(&self->capture))
		SKIP(return, "perf_event_open is refused");
	EXPECT_NE(NULL,
		  strstr(self->capture.errors,
			 "lost 1 programs' stacks: subject-static did not"));
}

TEST_RUN(children_with_the_runtime_are_not)
{
	capture_run(&self->capture,
		    WORDS("sh", "-c",
			  SUBJECT " forks; env " SUBJECT " execs; (:); :"));
	EXPECT_EQ(0U, count_absent(&self->capture));
}

static bool is_refused(struct capture *capture, const char *program,
		       const char *cause)
{
	capture_start(capture, WORDS("--stacks", "--", program, "family"));
	capture_wait(capture);
	return capture->status && strstr(capture->errors, cause) &&
	       strstr(capture->errors, "-p PID") && access(capture->path, F_OK);
}

TEST_RUN(a_static_program_is_refused_what_needs_the_library)
{
	capture_start(&self->capture, WORDS("--sizes", "--",
					    BUILT("subject-static"), "family"));
	capture_wait(&self->capture);
	EXPECT_EQ(125, self->capture.status);
	EXPECT_NE(NULL, strstr(self->capture.errors, "statically linked"));
}

/* It is empty, and so would do nothing if it were run. */
TEST_RUN(a_setuid_program_is_refused)
{
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp(NULL, &path, NULL);
	bool made = !fchown(fd, NOBODY, -1) && !fchmod(fd, S_ISUID | 0711);

	close(fd);
	if (made)
		EXPECT_TRUE(is_refused(&self->capture, path, "is setuid"));
	unlink(path);
	if (!made)
		SKIP(return, "only root can make another user's file");
}

TEST_HARNESS_MAIN
