// SPDX-License-Identifier: GPL-2.0
#include "cli/check/findings.h"

#include <errno.h>
#include <string.h>

#include "cli/check/dkms.h"
#include "cli/launch/producers.h"
#include "uapi/wset_netlink.h"
#include "wset_kernels.h"

static G_GNUC_PRINTF(3, 4) struct finding
	found(enum severity severity, const char *fix, const char *format, ...)
{
	struct finding finding = { .severity = severity, .fix = g_strdup(fix) };
	va_list args;

	va_start(args, format);
	finding.message = g_strdup_vprintf(format, args);
	va_end(args);
	return finding;
}

#define well(...) found(SEVERITY_OK, NULL, __VA_ARGS__)
#define warning(...) found(SEVERITY_WARNING, __VA_ARGS__)
#define failure(...) found(SEVERITY_FAILURE, __VA_ARGS__)

static bool is_untested(const char *release)
{
	return strverscmp(release, WSET_NEWEST_KERNEL) > 0 &&
	       !g_regex_match_simple("^\\Q" WSET_NEWEST_KERNEL "\\E(?!\\d)",
				     release, 0, 0);
}

static struct finding judge_untested_kernel(const struct host *host)
{
	g_autofree char *fix = g_strdup_printf(
		"DKMS skips it. To try it anyway, run 'sudo WSET_UNTESTED=1 dkms autoinstall -k %s'.",
		host->kernel.release);

	return warning(host->loaded || host->installed ?
			       "Look for a newer wset." :
			       fix,
		       "Linux %s is newer than %s, the newest tested",
		       host->kernel.release, WSET_NEWEST_KERNEL);
}

static struct finding judge_kernel(const struct host *host)
{
	const struct utsname *kernel = &host->kernel;

	if (host->xen_pv)
		return failure(
			"Run the guest as PVH or HVM.",
			"Xen PV hides the accessed bits that wset needs");
	if (strstr(kernel->version, "PREEMPT_RT"))
		return failure("Boot a kernel without PREEMPT_RT.",
			       "Linux %s is a real-time kernel",
			       kernel->release);
	if (!host->loaded &&
	    strverscmp(kernel->release, WSET_OLDEST_KERNEL) < 0)
		return failure("Boot Linux " WSET_OLDEST_KERNEL " or later.",
			       "Linux %s is too old", kernel->release);
	if (is_untested(kernel->release))
		return judge_untested_kernel(host);
	return well("Linux %s on %s", kernel->release, kernel->machine);
}

static struct finding judge_absent_module(const struct host *host)
{
	g_autofree char *fix = NULL;
	const char *release = host->kernel.release;

	if (!host->can_load_modules)
		return failure(
			"Boot a kernel with CONFIG_MODULES, and load wset before kernel.modules_disabled is set.",
			"not loaded, and this kernel loads no modules");
	if (host->installed)
		return failure("Run 'sudo modprobe wset'.",
			       "installed, but not loaded");
	if (*host->module_file.text) {
		fix = g_strdup_printf("Run 'sudo insmod %s'.",
				      host->module_file.text);
		return failure(fix, "built, but not loaded");
	}
	if (host->headers)
		fix = g_strdup(
			"Install wset-dkms, or run 'make' and 'sudo make install' in wset's source; then 'sudo modprobe wset'.");
	else
		fix = g_strdup_printf(
			"Install linux-headers-%s and wset-dkms; then run 'sudo modprobe wset'.",
			release);
	return failure(fix, "not loaded, nor built for this kernel");
}

static struct finding judge_module(const struct host *host)
{
	switch (-host->answer) {
	case 0:
	case EPERM:
		return well("loaded, with netlink ABI %d", WSET_GENL_VERSION);
	case EPROTO:
		return failure(
			"Install both from one version; then run 'sudo rmmod wset' and load it again.",
			"loaded, but of another ABI than wsetctl's, which is %d",
			WSET_GENL_VERSION);
	default:
		if (!host->loaded)
			return judge_absent_module(host);
		return failure(
			"Allow wsetctl netlink sockets, which a sandbox or a seccomp filter may forbid.",
			"loaded, but out of reach: %s",
			strerror(-host->answer));
	}
}

static struct finding judge_privilege(const struct host *host)
{
	if (host->user_namespace)
		return failure(
			"Run wsetctl as root on the host.",
			"this is a user namespace, whose root is not enough");
	if (!host->admin || host->answer == -EPERM)
		return failure(
			"Run wsetctl as root, as with sudo. Reading a recording needs no privilege.",
			"no CAP_SYS_ADMIN");
	return well("CAP_SYS_ADMIN");
}

/* Whether a signature will be accepted is known only once it has been. */
static struct finding signatures_needed(const struct host *host,
					const char *cause, const char *way_out)
{
	g_autofree char *certificate = NULL;
	g_autofree char *fix = NULL;

	if (host->loaded)
		return well("%s, and the module was accepted", cause);
	certificate = dkms_certificate(host->root, host->kernel.release);
	fix = g_strdup_printf(
		"Install wset through DKMS, which signs it; enrol its key with 'sudo mokutil --import %s', and reboot. Or %s.",
		certificate, way_out);
	return warning(fix, "%s, so only a signed module will load", cause);
}

static struct finding judge_secure_boot(const struct host *host)
{
	if (!host->secure_boot)
		return well(host->secure_boot_hidden ? "efivarfs does not say" :
						       "off");
	return signatures_needed(host, "on", "turn Secure Boot off");
}

static struct finding judge_lockdown(const struct host *host)
{
	if (*host->lockdown && !g_str_equal(host->lockdown, "none"))
		return signatures_needed(host, host->lockdown,
					 "boot without lockdown");
	if (host->signatures_enforced)
		return signatures_needed(host, "module.sig_enforce is set",
					 "boot without module.sig_enforce");
	return well(*host->lockdown ? "none" : "none that securityfs shows");
}

static struct finding judge_cgroups(const struct host *host)
{
	if (host->cgroup2)
		return well("cgroup v2 is mounted");
	return warning(
		"Boot with systemd.unified_cgroup_hierarchy=1, or mount cgroup2.",
		"cgroup v2 is not mounted, so --cgroup cannot be used");
}

static struct finding judge_valgrind(const struct host *host G_GNUC_UNUSED)
{
	if (valgrind_tool_is_built())
		return well("the tool for --lines is there");
	return warning(
		"Install wset-valgrind; or valgrind, and run make again.",
		"the tool is missing, so --lines cannot be used");
}

static struct finding judge_plugin(const struct host *host G_GNUC_UNUSED)
{
	if (gcc_plugin_is_built())
		return well("the plugin for lines and fields is there");
	return warning(
		"Install wset-dev; or run 'make deps' and 'make' in wset's source.",
		"missing, so programs cannot be rebuilt with hints");
}

static const struct {
	const char *name;
	struct finding (*judge)(const struct host *host);
} checks[] = {
	{ "kernel", judge_kernel },	  { "module", judge_module },
	{ "privilege", judge_privilege }, { "secure_boot", judge_secure_boot },
	{ "lockdown", judge_lockdown },	  { "cgroups", judge_cgroups },
	{ "valgrind", judge_valgrind },	  { "gcc_plugin", judge_plugin },
};

static void clear_finding(void *item)
{
	struct finding *finding = item;

	g_free(finding->message);
	g_free(finding->fix);
}

GArray *findings_about(const struct host *host)
{
	GArray *findings = g_array_new(false, false, sizeof(struct finding));

	g_array_set_clear_func(findings, clear_finding);
	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
		struct finding finding = checks[i].judge(host);

		finding.name = checks[i].name;
		g_array_append_val(findings, finding);
	}
	return findings;
}
