// SPDX-License-Identifier: GPL-2.0
#include "fuzz_target.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/html/page_data.h"
#include "cli/render/json.h"
#include "cli/render/text.h"
#include "cli/report/parts.h"
#include "lib/recording/blocks.h"

static struct wset_recording *load(const uint8_t *data, size_t size)
{
	g_autoptr(GByteArray) file = g_byte_array_new();
	static ZSTD_CCtx *zstd;
	struct wset_cursor in = { data, data + size, false };
	struct wset_failure failure;

	if (data[0] == (uint8_t)WSET_FORMAT_MAGIC[0])
		return wset_recording_parse(data, size, &failure);
	if (!zstd)
		zstd = ZSTD_createCCtx();
	wset_get_bytes(&in, FUZZ_CHOICE_BYTES);
	wset_pack_header(file);
	while (wset_cursor_more(&in)) {
		uint32_t type = wset_get_number(&in);
		size_t bytes = wset_get_count(&in);

		wset_pack_block(file, zstd, type, wset_get_bytes(&in, bytes),
				bytes);
	}
	return wset_recording_parse(file->data, file->len, &failure);
}

/* The first option of a section asks for it; the others take a bit each. */
static void choose_options(unsigned int bits)
{
	for (size_t i = 0; sections[i]; i++) {
		const struct option_spec *first = sections[i]->options;

		for (const struct option_spec *row = first; row && row->name;
		     row++) {
			if (!row->flag)
				continue;
			*row->flag = row == first || bits & 1;
			bits >>= row != first;
		}
	}
}

static bool print_sections(FILE *out, const struct view *view,
			   enum section_mode mode)
{
	bool printed = true;

	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->mode() == mode &&
		    !sections[i]->text(out, view) &&
		    (!sections[i]->has_data ||
		     sections[i]->has_data(view->recording)))
			printed = false;
	return printed;
}

static bool print_text(const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	bool printed;

	report_print_head(out, view);
	report_print_levels(out, view);
	text_series(out, &recording->report, view->level);
	text_members(out, &recording->report.target, recording->members,
		     recording->member_count);
	printed = print_sections(out, view, SECTION_ADDED);
	fflush(out);
	for (size_t i = 0; i < size; i++)
		if (iscntrl((unsigned char)text[i]) && text[i] != '\n')
			abort();
	/* These may be binary. */
	printed &= print_sections(out, view, SECTION_ALONE);
	fclose(out);
	free(text);
	return printed;
}

static bool print_json(const struct view *view)
{
	json_t *document = report_document(view, true);
	bool printed = true;

	json_put(document, "members", report_members(view->recording));
	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->json &&
		    (!sections[i]->has_data ||
		     sections[i]->has_data(view->recording)))
			printed &= sections[i]->json(document, view);
	if (!json_dumpb(document, NULL, 0, JSON_ENSURE_ASCII))
		abort();
	json_decref(document);
	return printed;
}

static bool make_page(const struct view *view)
{
	json_auto_t *run = page_run(view);

	if (run && !json_dumpb(run, NULL, 0, JSON_ENSURE_ASCII))
		abort();
	return run;
}

enum fuzz_outcome fuzz_report(const uint8_t *data, size_t size)
{
	struct wset_recording *recording =
		size < FUZZ_CHOICE_BYTES ? NULL : load(data, size);
	struct view view;
	bool printed;

	if (!recording)
		return FUZZ_NOT_LOADED;
	view = report_view(recording, "input");
	view.has_level = data[0] & WSET_LEVELS;
	if (view.has_level)
		view.level = data[0] % WSET_LEVELS;
	choose_options(data[1]);
	printed = print_text(&view);
	printed &= print_json(&view);
	printed &= make_page(&view);
	wset_recording_free(recording);
	return printed ? FUZZ_REPORTED : FUZZ_SECTION_REFUSED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_report(data, size);
	return 0;
}
