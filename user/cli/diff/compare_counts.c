// SPDX-License-Identifier: GPL-2.0
/* Structs and size ranges, of which a run has one count each. */
#include "cli/diff/comparison.h"
#include "lib/symbols/symbols.h"

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static double number_at(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

/* What @section says of each run, in their order; or NULL after a complaint. */
static json_t *gather(const struct comparison *comparison,
		      const struct section *section)
{
	json_t *documents = json_array();

	for_each_run(run, comparison) {
		struct view view = { .recording = run->recording,
				     .path = run->path };
		json_t *document = json_object();

		json_array_append_new(documents, document);
		if (!section->json(document, &view)) {
			json_decref(documents);
			return NULL;
		}
	}
	return documents;
}

static void add(struct wset_pairing *table, const struct run *run,
		const char *name, const json_t *place, const json_t *counted)
{
	struct wset_pair *pair = wset_pairing_row(table, run->side, name, name);
	uint32_t line = json_integer_value(json_object_get(place, "line"));
	struct wset_source source = { text_at(place, "object"),
				      text_at(place, "function"),
				      text_at(place, "file"), line, line };

	wset_pairing_locate(table, pair, run->side, &source);
	wset_pair_add(pair, run->side, run->number,
		      number_at(counted, "count"));
}

/* The names that more than one struct has in some run. */
static GHashTable *shared_names(const json_t *documents)
{
	GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
	const json_t *document, *type;
	size_t i, j;

	json_array_foreach(documents, i, document) {
		g_autoptr(GHashTable)
			seen = g_hash_table_new(g_str_hash, g_str_equal);

		json_array_foreach(json_object_get(document, "structs"), j,
				   type) {
			char *name = (char *)text_at(type, "name");

			if (!g_hash_table_add(seen, name))
				g_hash_table_add(shared, name);
		}
	}
	return shared;
}

static char *struct_name(const json_t *type, GHashTable *shared)
{
	const char *name = text_at(type, "name");

	if (!g_hash_table_contains(shared, name))
		return g_strdup(name);
	return g_strdup_printf("%s (%s)", name,
			       wset_base_name(text_at(type, "file")));
}

static void note_layout(struct comparison *comparison, const char *name,
			const json_t *a, const json_t *b)
{
	double lines_a =
		number_at(json_object_get(a, "advice"), "lines_before");
	double lines_b =
		number_at(json_object_get(b, "advice"), "lines_before");

	if (number_at(a, "size") != number_at(b, "size") || lines_a != lines_b)
		say_once(
			comparison->notes,
			"%s went from %.0f to %.0f bytes, and its hot fields from about %.3g to %.3g cache lines an object.",
			name, number_at(a, "size"), number_at(b, "size"),
			lines_a, lines_b);
}

/* @layouts holds those of A's first run, by name. */
static void add_struct(struct comparison *comparison, const struct run *run,
		       const char *name, json_t *type, json_t *layouts)
{
	const json_t *field, *baseline = json_object_get(layouts, name);
	size_t i;

	add(comparison->tables[TABLE_STRUCTS], run, name, type, type);
	json_array_foreach(json_object_get(type, "fields"), i, field) {
		g_autofree char *path =
			g_strdup_printf("%s.%s", name, text_at(field, "name"));

		add(comparison->tables[TABLE_FIELDS], run, path, type, field);
	}
	if (run->number == 0 && run->side == WSET_A)
		json_object_set(layouts, name, type);
	else if (run->number == 0 && baseline)
		note_layout(comparison, name, baseline, type);
}

static void compare_structs(struct comparison *comparison,
			    const json_t *documents)
{
	g_autoptr(GHashTable) shared = shared_names(documents);
	json_t *layouts = json_object(), *type;
	size_t next = 0, i;

	comparison->tables[TABLE_STRUCTS] = comparison_pairing(comparison, 0);
	comparison->tables[TABLE_FIELDS] = comparison_pairing(comparison, 0);
	for_each_run(run, comparison) {
		const json_t *types = json_object_get(
			json_array_get(documents, next++), "structs");

		json_array_foreach(types, i, type) {
			g_autofree char *name = struct_name(type, shared);

			add_struct(comparison, run, name, type, layouts);
		}
	}
	json_decref(layouts);
	comparison_finish(comparison, comparison->tables[TABLE_STRUCTS]);
	comparison_finish(comparison, comparison->tables[TABLE_FIELDS]);
}

/* Whether @bucket, of a run that has the ranges @own, means that in every run. */
static bool is_common(const json_t *documents, const json_t *own,
		      const json_t *bucket)
{
	json_int_t key = json_integer_value(json_object_get(bucket, "key"));
	const char *kind = text_at(bucket, "kind");
	const json_t *document;
	size_t i;

	json_array_foreach(documents, i, document) {
		const json_t *ranges = json_object_get(document, "size_ranges");
		bool same = json_equal(ranges, own);

		if (g_str_equal(kind, "precise"))
			same = key >= json_integer_value(json_object_get(
					      ranges, "first")) &&
			       key <= json_integer_value(
					      json_object_get(ranges, "last"));
		else if (g_str_equal(kind, "large"))
			same = json_equal(json_object_get(ranges, "large"),
					  json_object_get(own, "large"));
		if (!same)
			return false;
	}
	return true;
}

static void add_site(struct comparison *comparison, const struct run *run,
		     const json_t *site, const json_t *ranges,
		     const json_t *documents)
{
	const json_t *bucket;
	size_t i;

	json_array_foreach(json_object_get(site, "buckets"), i, bucket) {
		g_autofree char *name =
			g_strdup_printf("%s: %s", text_at(site, "name"),
					text_at(bucket, "label"));

		if (is_common(documents, ranges, bucket))
			add(comparison->tables[TABLE_SIZES], run, name, site,
			    bucket);
		else
			say_once(
				comparison->notes,
				"The runs differ in --precise or --large, so only the size ranges that all of them have are compared.");
	}
}

static void compare_sizes(struct comparison *comparison,
			  const json_t *documents)
{
	const json_t *site;
	size_t next = 0, i;

	comparison->tables[TABLE_SIZES] = comparison_pairing(comparison, 0);
	for_each_run(run, comparison) {
		const json_t *document = json_array_get(documents, next++);

		json_array_foreach(json_object_get(document, "sizes"), i, site)
			add_site(comparison, run, site,
				 json_object_get(document, "size_ranges"),
				 documents);
	}
	comparison_finish(comparison, comparison->tables[TABLE_SIZES]);
}

bool compare_counts(struct comparison *comparison)
{
	static const struct {
		const struct section *section;
		const char *what, *flag;
		void (*compare)(struct comparison *comparison,
				const json_t *documents);
	} parts[] = {
		{ &fields_section, "Structs",
		  "programs built with -fplugin-arg-wset-fields",
		  compare_structs },
		{ &sizes_section, "Size ranges", "--sizes", compare_sizes },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		json_t *documents;

		if (!comparison_all_have(comparison, parts[i].section->has_data,
					 parts[i].what, parts[i].flag))
			continue;
		documents = gather(comparison, parts[i].section);
		if (!documents)
			return false;
		parts[i].compare(comparison, documents);
		json_decref(documents);
	}
	return true;
}
