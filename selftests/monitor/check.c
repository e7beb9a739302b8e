// SPDX-License-Identifier: GPL-2.0
/* What "wsetctl check" makes of machines, each a directory of files. */
#include <errno.h>
#include <ftw.h>

#include "cli/check/findings.h"
#include "common/harness.h"
#include "wset_kernels.h"

#define RELEASE "6.1.0-9-amd64"
#define SECURE_BOOT \
	"sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static char *root;
static struct host host;

static void put_bytes(const char *name, const char *bytes, size_t size)
{
	g_autofree char *path = g_build_filename(root, name, NULL);
	g_autofree char *directory = g_path_get_dirname(path);

	if (g_mkdir_with_parents(directory, 0700) ||
	    !g_file_set_contents_full(path, bytes, size, 0, 0600, NULL))
		abort();
}

#define put(name, literal) put_bytes(name, literal, sizeof(literal) - 1)

/* "SEVERITY: message / fix" */
static char *verdict(const char *name)
{
	static const char *const words[] = { "ok", "warning", "failure" };
	const struct finding *finding;
	GArray *findings;
	char *text;

	host_read_files(&host, root);
	findings = findings_about(&host);
	finding = &g_array_index(findings, struct finding, 0);
	while (strcmp(finding->name, name))
		finding++;
	text = g_strdup_printf("%s: %s / %s", words[finding->severity],
			       finding->message, finding->fix ?: "");
	g_array_unref(findings);
	return text;
}

#define EXPECT_VERDICT(name, pattern)                              \
	do {                                                       \
		g_autofree char *seen = verdict(name);             \
                                                                   \
		EXPECT_TRUE(g_pattern_match_simple(pattern, seen)) \
		TH_LOG("%s", seen);                                \
	} while (0)

FIXTURE(machine){};

/* Root on a stock kernel, with nothing of wset. */
FIXTURE_SETUP(machine)
{
	root = g_dir_make_tmp(NULL, NULL);
	host = (struct host){ .kernel.release = RELEASE, .answer = -ENODEV };
	put("proc/self/status", "Name:\tx\nCapEff:\t000001ffffffffff\n");
	put("proc/self/uid_map", "         0          0 4294967295\n");
	put("proc/sys/kernel/modules_disabled", "0\n");
}

static int remove_entry(const char *path,
			const struct stat *status G_GNUC_UNUSED,
			int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
	return remove(path);
}

FIXTURE_TEARDOWN(machine)
{
	nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TEST_F(machine, the_advice_follows_how_far_the_module_has_come)
{
	EXPECT_VERDICT("module",
		       "failure: *Install linux-headers-" RELEASE "*");
	put("lib/modules/" RELEASE "/build/Makefile", "");
	EXPECT_VERDICT("module", "failure: */ Install wset-dkms*");
	strcpy(host.module_file.text, "/src/wset.ko");
	EXPECT_VERDICT("module", "failure: *sudo insmod /src/wset.ko*");
	put("lib/modules/" RELEASE "/modules.dep",
	    "updates/dkms/wset.ko.xz:\n");
	EXPECT_VERDICT("module", "failure: installed*sudo modprobe wset*");
	put("proc/sys/kernel/modules_disabled", "1\n");
	EXPECT_VERDICT("module", "failure: *loads no modules*");
	put("sys/module/wset/refcnt", "0\n");
	EXPECT_VERDICT("module", "failure: *out of reach*netlink sockets*");
	host.answer = -EPROTO;
	EXPECT_VERDICT("module", "failure: *another ABI*rmmod*");
	host.answer = 0;
	EXPECT_VERDICT("module", "ok: loaded*");
}

TEST_F(machine, secure_boot_matters_until_the_module_is_loaded)
{
	EXPECT_VERDICT("secure_boot", "ok: off / ");
	put("sys/firmware/efi/systab", "");
	EXPECT_VERDICT("secure_boot", "ok: efivarfs does not say / ");
	put(SECURE_BOOT, "\6\0\0\0\0");
	EXPECT_VERDICT("secure_boot", "ok: off / ");
	put(SECURE_BOOT, "\6\0\0\0\1");
	EXPECT_VERDICT("secure_boot", "warning: on*signed*mokutil --import*");
	put("sys/module/wset/refcnt", "0\n");
	EXPECT_VERDICT("secure_boot", "ok: on*accepted / ");
}

TEST_F(machine, lockdown_and_enforced_signatures)
{
	put("sys/kernel/security/lockdown",
	    "[none] integrity confidentiality\n");
	EXPECT_VERDICT("lockdown", "ok: none / ");
	put("sys/module/module/parameters/sig_enforce", "Y\n");
	EXPECT_VERDICT("lockdown", "warning: module.sig_enforce*mokutil*");
	put("sys/kernel/security/lockdown",
	    "none [integrity] confidentiality\n");
	EXPECT_VERDICT("lockdown", "warning: integrity*signed*mokutil*");
}

TEST_F(machine, privilege)
{
	EXPECT_VERDICT("privilege", "ok: *");
	put("proc/self/status", "Name:\tx\nCapEff:\t000001ffffdfffff\n");
	EXPECT_VERDICT("privilege", "failure: no CAP_SYS_ADMIN*sudo*");
	put("proc/self/status", "Name:\tx\nCapEff:\t0000000000200000\n");
	EXPECT_VERDICT("privilege", "ok: *");
	put("proc/self/uid_map", "         0       1000          1\n");
	EXPECT_VERDICT("privilege", "failure: *user namespace*");
}

TEST_F(machine, kernels_that_will_not_do)
{
	put("sys/hypervisor/guest_type", "PVH\n");
	EXPECT_VERDICT("kernel", "ok: *");
	strcpy(host.kernel.release, "5.15.0-91-generic");
	EXPECT_VERDICT("kernel", "failure: *too old*");
	strcpy(host.kernel.version, "#1 SMP PREEMPT_RT Debian");
	EXPECT_VERDICT("kernel", "failure: *real-time*");
	put("sys/hypervisor/guest_type", "PV\n");
	EXPECT_VERDICT("kernel", "failure: Xen PV*");
}

TEST_F(machine, kernels_newer_than_any_tested)
{
	static const char *const tested[] = { WSET_NEWEST_KERNEL,
					      WSET_NEWEST_KERNEL "-amd64",
					      WSET_NEWEST_KERNEL ".999+deb13",
					      "6.19.1" };

	for (size_t i = 0; i < G_N_ELEMENTS(tested); i++) {
		strcpy(host.kernel.release, tested[i]);
		EXPECT_VERDICT("kernel", "ok: *");
	}
	strcpy(host.kernel.release, WSET_NEWEST_KERNEL "0.1");
	EXPECT_VERDICT("kernel", "warning: *newer than*");
	strcpy(host.kernel.release, "100.0.1");
	EXPECT_VERDICT(
		"kernel",
		"warning: *'sudo WSET_UNTESTED=1 dkms autoinstall -k 100.0.1'.");
	put("sys/module/wset/refcnt", "0\n");
	EXPECT_VERDICT("kernel", "warning: *newer than*/ Look for a newer*");
}

/* install/dkms holds the same answers against DKMS itself. */
TEST_F(machine, the_key_to_enrol_is_the_one_that_dkms_signs_with)
{
	put(SECURE_BOOT, "\6\0\0\0\1");
	put("usr/lib/os-release", "ID=debian\n");
	EXPECT_VERDICT("secure_boot", "*import /var/lib/dkms/mok.pub'*");
	put("etc/os-release", "ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n");
	EXPECT_VERDICT("secure_boot",
		       "*import /var/lib/shim-signed/mok/MOK.der'*");
	put("etc/dkms/framework.conf", "mok_signing_key=/a.key\n");
	EXPECT_VERDICT("secure_boot", "*import /var/lib/dkms/mok.pub'*");
	put("etc/dkms/framework.conf.d/b.conf",
	    "echo noise\nmok_certificate=\"/keys/$kernelver.der\" # ours\n");
	EXPECT_VERDICT("secure_boot", "*import /keys/" RELEASE ".der'*");
}

TEST_HARNESS_MAIN
