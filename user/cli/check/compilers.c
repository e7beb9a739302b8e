// SPDX-License-Identifier: GPL-2.0
/* LLVM promises nothing of the options that make hints, so only a trial can tell. */
#include "cli/check/compilers.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/paths.h"
#include "uapi/wset_hints.h"

#define OLDEST_CLANG 19
#define NEWEST_CLANG 40

/* Each writes to the second of three lines, and fails unless just that has a hint. */
static const char c_probe[] =
	"_Alignas(64) volatile char lines[192];\n"
	"int main(void) {\n"
	"  volatile char *hints = (char *)%#lx + (unsigned long)lines / 64;\n"
	"  lines[100] = 1;\n"
	"  return hints[0] || !hints[1] || hints[2];\n"
	"}\n";

static const char rust_probe[] =
	"#[repr(align(64))] struct Lines([u8; 192]);\n"
	"static mut LINES: Lines = Lines([0; 192]);\n"
	"fn main() { unsafe {\n"
	"  let lines: *mut u8 = std::ptr::addr_of_mut!(LINES.0).cast();\n"
	"  let hints: *const [u8; 3] = (%#lx + lines as usize / 64) as _;\n"
	"  lines.add(100).write_volatile(1);\n"
	"  std::process::exit(!matches!(hints.read_volatile(), [0, 1..=255, 0]) as i32);\n"
	"} }\n";

/* $1 is the compiler, $2 the source, $3 the query for flags, and $4 the rest. */
static const char script[] =
	"flags=$(pkg-config $3 wset-llvm) && work=$(mktemp -d) || exit\n"
	"trap 'rm -r \"$work\"' EXIT\n"
	"printf %s \"$2\" | \"$1\" $flags $4 - -o \"$work/probe\" && \"$work/probe\"\n";

struct language {
	const char *name, *probe, *query, *arguments, *fix;
};

static const struct language c = {
	"clang", c_probe, "--cflags --libs", "-x c",
	"For exact lines at compiled speed, install clang-19 or a later one. 'wsetctl run --lines' measures what any compiler builds."
};

static const struct language rust = {
	"rustc", rust_probe, "--variable=rustflags", "",
	"For exact lines at compiled speed, install Rust 1.82 or later; on Debian 12, rustc-web. 'wsetctl run --lines' measures what any compiler builds."
};

/* The files of this wset come first, in a checkout or under a prefix. */
static char **environment(void)
{
	g_autofree char *path = g_strjoin(":", path_of_part(".").text,
					  path_of_part("../pkgconfig").text,
					  g_getenv("PKG_CONFIG_PATH"), NULL);

	return g_environ_setenv(g_get_environ(), "PKG_CONFIG_PATH", path, true);
}

/* NULL if it works; or else why not, in one printable line, for g_free(). */
static char *fault_of(const struct language *language, const char *compiler)
{
	g_autofree char *source =
		g_strdup_printf(language->probe, WSET_HINTS_SHADOW);
	const char *const argv[] = {
		"/bin/sh", "-c",   script,	    "sh",
		compiler,  source, language->query, language->arguments,
		NULL
	};
	g_auto(GStrv) variables = environment();
	g_autofree char *said = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, variables,
			  G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &said,
			  &status, NULL))
		return g_strdup("no shell can be started");
	if (!status)
		return NULL;
	said[strcspn(said, "\n")] = '\0';
	return *said ? g_strescape(said, "\"") :
		       g_strdup("its program has the wrong hints");
}

static bool is_installed(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);

	return path;
}

static struct finding try_language(const struct language *language,
				   const GPtrArray *compilers)
{
	struct finding finding = { language->name, SEVERITY_OK, NULL, NULL };

	if (access(path_of_part("runtime/libwset-llvm.a").text, R_OK) ||
	    !is_installed("pkg-config")) {
		finding.message = g_strdup(
			"not tried, for want of pkg-config or wset-dev");
		return finding;
	}
	for (size_t i = 0; i < compilers->len; i++) {
		const char *compiler = compilers->pdata[i];
		g_autofree char *fault = NULL;

		if (!is_installed(compiler))
			continue;
		fault = fault_of(language, compiler);
		g_free(finding.message);
		finding.message =
			fault ? g_strdup_printf("%s makes no hints: %s",
						compiler, fault) :
				g_strdup_printf(
					"%s makes hints, with the flags of wset-llvm",
					compiler);
		finding.severity = fault ? SEVERITY_WARNING : SEVERITY_OK;
		if (!fault)
			break;
	}
	if (finding.severity == SEVERITY_WARNING)
		finding.fix = g_strdup(language->fix);
	if (!finding.message)
		finding.message = g_strdup("not tried, since there is none");
	return finding;
}

void try_compilers(GArray *findings)
{
	g_autoptr(GPtrArray) compilers = g_ptr_array_new_with_free_func(g_free);
	struct finding finding;

	g_ptr_array_add(compilers, g_strdup("clang"));
	for (int version = NEWEST_CLANG; version >= OLDEST_CLANG; version--)
		g_ptr_array_add(compilers,
				g_strdup_printf("clang-%d", version));
	finding = try_language(&c, compilers);
	g_array_append_val(findings, finding);

	g_ptr_array_set_size(compilers, 0);
	g_ptr_array_add(compilers, g_strdup("rustc"));
	finding = try_language(&rust, compilers);
	g_array_append_val(findings, finding);
}
