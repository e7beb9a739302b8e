// SPDX-License-Identifier: GPL-2.0
/* A scan of /proc adds only the mappings that no event has told of. */
#include <sys/mman.h>
#include <unistd.h>

#include "cli/record/source_mappings.h"
#include "kselftest_harness.h"
#include "support.h"

/* The linker sends the scan's calls here, so that no other source hears of them. */
void __wrap_mappings_add(struct recorder *recorder,
			 const struct wset_mapping *mapping);

void __wrap_mappings_add(struct recorder *recorder,
			 const struct wset_mapping *mapping)
{
	wset_spaces_map(recorder->spaces, mapping);
}

FIXTURE(scanned)
{
	struct recorder recorder;
	const struct wset_space *space;
	struct mapping_scan *scan;
	uint64_t address; /* of a page that can be written, between two guards */
	uint64_t before_ns; /* just before the scan read this process */
};

FIXTURE_SETUP(scanned)
{
	char *pages = mmap(NULL, 3 * PAGE, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct wset_process process = { 1, .pid = getpid() };
	struct recorder *recorder = &self->recorder;

	ASSERT_NE(MAP_FAILED, pages);
	ASSERT_EQ(0, mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE));
	self->address = (uintptr_t)pages + PAGE;
	*recorder = (struct recorder){ .spaces = wset_spaces_new(),
				       .family = g_hash_table_new(NULL, NULL) };
	g_hash_table_add(recorder->family, GINT_TO_POINTER(getpid()));
	self->space = wset_spaces_begin(recorder->spaces, &process);
	self->scan = mapping_scan_new(recorder);
	self->before_ns = recorder_clock();
	mapping_scan_read(self->scan);
	recorder->now_ns = recorder_clock();
}

FIXTURE_TEARDOWN(scanned)
{
	mapping_scan_free(self->scan);
	wset_spaces_free(self->recorder.spaces);
	g_hash_table_unref(self->recorder.family);
}

static void add_event(FIXTURE_DATA(scanned) * self, uint64_t time_ns, int prot)
{
	wset_spaces_map(self->recorder.spaces,
			&(struct wset_mapping){ time_ns, .pid = getpid(),
						.start = self->address,
						.end = self->address + PAGE,
						.prot = prot, .path = "" });
}

/* How many mappings the page has had, once the scan is applied. */
static int apply(FIXTURE_DATA(scanned) * self)
{
	const struct wset_mapping *const *mappings;
	size_t count;
	int found = 0;

	mapping_scan_apply(self->scan);
	mappings = wset_space_mappings(self->space, &count);
	for (size_t i = 0; i < count; i++)
		found += mappings[i]->start == self->address;
	return found;
}

TEST_F(scanned, what_no_event_told_of_is_added)
{
	EXPECT_EQ(1, apply(self));
}

TEST_F(scanned, so_is_what_differs_from_an_earlier_event)
{
	add_event(self, self->before_ns - 1, PROT_READ);
	EXPECT_EQ(2, apply(self));
}

/* As the loader maps a library: all of it, and then each segment. */
TEST_F(scanned, what_was_mapped_as_it_read_is_not_dated_back)
{
	add_event(self, self->recorder.now_ns - 1, PROT_READ);
	add_event(self, self->recorder.now_ns, PROT_READ | PROT_WRITE);
	EXPECT_EQ(2, apply(self));
}

TEST_HARNESS_MAIN
