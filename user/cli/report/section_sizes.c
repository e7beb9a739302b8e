// SPDX-License-Identifier: GPL-2.0
/* report --sizes: a histogram for each call site and named value. */
#include <inttypes.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/report/section.h"
#include "lib/counts/sizes.h"
#include "lib/symbols/symbols.h"

#define BAR_COLUMNS 24

static bool wanted;

struct profile {
	struct wset_sizes sizes;
	struct wset_symbols *symbols;
};

static const struct option_spec options[] = {
	{ "sizes", NULL, "the sizes at each call site, and wset_value()'s",
	  .flag = &wanted },
	{},
};

static enum section_mode mode(void)
{
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return recording->block_stats[WSET_BLOCK_SIZES].blocks;
}

static bool profile_load(struct profile *profile, const struct view *view)
{
	if (!has_data(view->recording)) {
		complain(
			"%s has no sizes; record them with wsetctl record --sizes -o FILE -- CMD",
			view->path);
		return false;
	}
	profile->symbols = wset_symbols_load(view->recording);
	if (profile->symbols &&
	    wset_sizes_load(&profile->sizes, view->recording))
		return true;
	if (profile->symbols)
		wset_symbols_free(profile->symbols);
	complain(
		"%s is corrupt: its sizes or symbols are malformed; record it again",
		view->path);
	return false;
}

static void profile_clear(struct profile *profile)
{
	g_ptr_array_unref(profile->sizes.sites);
	wset_symbols_free(profile->symbols);
}

/* The program's own line, not that of a fortified memcpy or a std::allocator. */
static const struct wset_frame *frame_of(const struct profile *profile,
					 const struct wset_site *site)
{
	struct wset_place place;
	size_t i = 0;

	if (site->call == SIZE_VALUE)
		return NULL;
	place = wset_symbols_place(profile->symbols, site->place);
	while (i + 1 < place.count &&
	       g_str_has_prefix(place.frames[i].file, "/usr/include/"))
		i++;
	return &place.frames[i];
}

/* "memcpy in parse_header", or a value's own. For g_free(). */
static char *name_of(const struct wset_site *site,
		     const struct wset_frame *frame)
{
	GString *name;

	if (!frame)
		return g_strdup(site->name);
	name = g_string_new(wset_size_call_name(site->call));
	g_string_append(name, " in ");
	wset_frame_append_name(name, frame);
	return g_string_free(name, FALSE);
}

static const char *kind_of(const struct size_ranges *ranges, int64_t key)
{
	if (key <= ranges->last)
		return "precise";
	return key == ranges->large ? "large" : "other";
}

static struct label label_of(const struct size_ranges *ranges, int64_t key)
{
	if (key <= ranges->last)
		return format_label("%" PRId64, key);
	return format_label("%" PRId64 " (%s)", key, kind_of(ranges, key));
}

static void print_title(FILE *out, const struct wset_site *site,
			const struct wset_frame *frame)
{
	char *name = name_of(site, frame);

	fputs(frame ? "" : "wset_value ", out);
	print_escaped(out, name);
	if (frame) {
		fputs(", at ", out);
		print_escaped(out, frame->line ? frame->file :
						 wset_base_name(frame->object));
		if (frame->line)
			fprintf(out, ":%" PRIu32, frame->line);
		else
			fprintf(out, "+%#" PRIx64, frame->address);
	}
	fprintf(out, ": %s\n", format_count(site->count, "call").text);
	g_free(name);
}

/* Rounded down, so that only all of them is 100%. */
static double percent_of(const struct wset_bucket *bucket,
			 const struct wset_site *site)
{
	return (double)(uint64_t)((long double)bucket->count * 1000 /
				  site->count) /
	       10;
}

static void print_bucket(FILE *out, const struct size_ranges *ranges,
			 const struct wset_bucket *bucket,
			 const struct wset_site *site)
{
	double percent = percent_of(bucket, site);
	int bar = MAX(1, (int)(percent * BAR_COLUMNS / 100));

	fprintf(out, "  %13s %12" PRIu64 " %5.1f%% ",
		label_of(ranges, bucket->key).text, bucket->count, percent);
	for (int i = 0; i < bar; i++)
		fputc('#', out);
	if (bucket->key > ranges->last) {
		fprintf(out, "%*s %" PRId64, BAR_COLUMNS - bar, "",
			bucket->min);
		if (bucket->max == bucket->min)
			fputs(" only", out);
		else
			fprintf(out, " to %" PRId64, bucket->max);
	}
	fputc('\n', out);
}

static void print_site(FILE *out, const struct profile *profile,
		       const struct wset_site *site)
{
	const struct wset_bucket *dominant = wset_site_dominant(site);

	fputc('\n', out);
	print_title(out, site, frame_of(profile, site));
	for (size_t i = 0; i < site->bucket_count; i++)
		print_bucket(out, &profile->sizes.ranges, &site->buckets[i],
			     site);
	if (dominant)
		fprintf(out,
			"  One %s dominates: %" PRId64
			", in %.1f%% of the calls.\n",
			site->call == SIZE_VALUE ? "value" : "size",
			dominant->min, percent_of(dominant, site));
}

static void print_ranges(FILE *out, const struct size_ranges *ranges)
{
	struct label large = {};
	char *legend;

	if (ranges->large != SIZE_NO_LARGE)
		large = format_label(" those from %" PRId64 " up share one;",
				     ranges->large);
	legend = g_strdup_printf(
		"Sizes, by call site. Each from %" PRId64 " to %" PRId64
		" has its own count;%s all others share one, under %" PRId64
		". After a shared count come the least and the greatest seen.",
		ranges->first, ranges->last, large.text, ranges->last + 1);
	print_wrapped(out, legend);
	g_free(legend);
}

static bool text(FILE *out, const struct view *view)
{
	struct profile profile;

	if (!profile_load(&profile, view))
		return false;
	print_ranges(out, &profile.sizes.ranges);
	for (size_t i = 0; i < profile.sizes.sites->len; i++)
		print_site(out, &profile, profile.sizes.sites->pdata[i]);
	if (!profile.sizes.sites->len)
		fputs("\nThe program made no such call.\n", out);
	profile_clear(&profile);
	return true;
}

static json_t *json_of_buckets(const struct size_ranges *ranges,
			       const struct wset_site *site)
{
	json_t *buckets = json_array();

	for (size_t i = 0; i < site->bucket_count; i++) {
		const struct wset_bucket *bucket = &site->buckets[i];

		json_push(buckets,
			  json_pack("{sI,ss,ss,sI,sI,sI}", "key",
				    (json_int_t)bucket->key, "kind",
				    kind_of(ranges, bucket->key), "label",
				    label_of(ranges, bucket->key).text, "count",
				    (json_int_t)bucket->count, "min",
				    (json_int_t)bucket->min, "max",
				    (json_int_t)bucket->max));
	}
	return buckets;
}

static json_t *json_text_if_any(const char *text)
{
	return json_text(text && *text ? text : NULL);
}

static json_t *json_of_site(const struct profile *profile,
			    const struct wset_site *site)
{
	const struct wset_bucket *dominant = wset_site_dominant(site);
	const struct wset_frame *frame = frame_of(profile, site);
	struct wset_frame known = frame ? *frame : (struct wset_frame){};
	char *name = name_of(site, frame);
	json_t *object = json_object();

	json_put(object, "name", json_text(name));
	json_put(object, "call", json_string(wset_size_call_name(site->call)));
	json_put(object, "function", json_text_if_any(known.function));
	json_put(object, "object", json_text_if_any(known.object));
	json_put(object, "address",
		 frame ? json_address(frame->address) : json_null());
	json_put(object, "file", json_text_if_any(known.file));
	json_put(object, "line", json_integer_if(known.line, known.line));
	json_put_integer(object, "count", site->count);
	json_put(object, "dominant",
		 dominant ? json_pack("{sI sI}", "value",
				      (json_int_t)dominant->min, "count",
				      (json_int_t)dominant->count) :
			    json_null());
	json_put(object, "buckets",
		 json_of_buckets(&profile->sizes.ranges, site));
	g_free(name);
	return object;
}

static bool json(json_t *document, const struct view *view)
{
	const struct size_ranges *ranges;
	struct profile profile;
	json_t *sites;

	if (!profile_load(&profile, view))
		return false;
	ranges = &profile.sizes.ranges;
	json_put(document, "size_ranges",
		 json_pack("{sI sI so}", "first", (json_int_t)ranges->first,
			   "last", (json_int_t)ranges->last, "large",
			   ranges->large == SIZE_NO_LARGE ?
				   json_null() :
				   json_integer(ranges->large)));
	sites = json_array();
	for (size_t i = 0; i < profile.sizes.sites->len; i++)
		json_push(sites, json_of_site(&profile,
					      profile.sizes.sites->pdata[i]));
	json_put(document, "sizes", sites);
	profile_clear(&profile);
	return true;
}

const struct section sizes_section = {
	.options = options,
	.mode = mode,
	.has_data = has_data,
	.text = text,
	.json = json,
	.mention = "Sizes were counted: see report --sizes.",
};
