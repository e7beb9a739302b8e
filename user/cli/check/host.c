// SPDX-License-Identifier: GPL-2.0
#include "cli/check/host.h"

#include <glib.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cgroup/cgroup.h"
#include "lib/netlink/client.h"

/* Four bytes of attributes, and then the value. */
#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define SECURE_BOOT_VALUE 4
#define ALL_IDS "4294967295"

/* Empty if the file cannot be read. */
static GString *contents(const char *root, const char *path)
{
	g_autofree char *full = g_strconcat(root, path, NULL);
	g_autofree char *text = NULL;
	size_t size = 0;

	g_file_get_contents(full, &text, &size, NULL);
	return g_string_new_len(text, (gssize)size);
}

static bool holds(const char *root, const char *path, const char *words)
{
	g_autoptr(GString) text = contents(root, path);

	return memmem(text->str, text->len, words, strlen(words));
}

static bool exists(const char *root, const char *path)
{
	g_autofree char *full = g_strconcat(root, path, NULL);

	return g_file_test(full, G_FILE_TEST_EXISTS);
}

static void read_privilege(struct host *host, const char *root)
{
	g_autoptr(GString) status = contents(root, "/proc/self/status");
	const char *line = strstr(status->str, "\nCapEff:");

	host->admin = line && strtoull(strchr(line, ':') + 1, NULL, 16) &
				      1ULL << CAP_SYS_ADMIN;
	host->user_namespace = exists(root, "/proc/self/uid_map") &&
			       !holds(root, "/proc/self/uid_map", ALL_IDS);
}

static void read_signing(struct host *host, const char *root)
{
	g_autoptr(GString) secure = contents(root, SECURE_BOOT);
	g_autoptr(GString)
		modes = contents(root, "/sys/kernel/security/lockdown");

	host->secure_boot = secure->len > SECURE_BOOT_VALUE &&
			    secure->str[SECURE_BOOT_VALUE];
	host->secure_boot_hidden = !secure->len &&
				   exists(root, "/sys/firmware/efi");
	host->signatures_enforced =
		holds(root, "/sys/module/module/parameters/sig_enforce", "Y");
	sscanf(strchrnul(modes->str, '['), "[%31[a-z]", host->lockdown);
}

static void read_modules(struct host *host, const char *root)
{
	g_autofree char *modules =
		g_strconcat(root, "/lib/modules/", host->kernel.release, NULL);

	host->loaded = exists(root, "/sys/module/wset");
	host->can_load_modules =
		holds(root, "/proc/sys/kernel/modules_disabled", "0");
	host->installed = holds(modules, "/modules.dep", "/wset.ko");
	host->headers = exists(modules, "/build/Makefile");
}

void host_read_files(struct host *host, const char *root)
{
	host->root = root;
	host->xen_pv = holds(root, "/sys/hypervisor/guest_type", "PV\n");
	read_privilege(host, root);
	read_signing(host, root);
	read_modules(host, root);
}

/* The top of a checkout, or an installation where modprobe does not look. */
static void find_module_file(struct host *host)
{
	const char *release = host->kernel.release;
	g_autofree char *magic = g_strdup_printf("vermagic=%s ", release);
	g_autofree char *installed =
		g_strdup_printf("../modules/%s/extra/wset.ko", release);
	const char *const places[] = { "../wset.ko", installed };

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_canonicalize_filename(
			path_of_part(places[i]).text, "/");

		if (holds("", path, magic))
			g_strlcpy(host->module_file.text, path,
				  sizeof(host->module_file.text));
	}
}

static int ask_module(void)
{
	struct wset_client *client;
	struct wset_status status;
	int err = wset_client_open(&client);

	if (!err)
		err = wset_client_status(client, &status);
	wset_client_close(client);
	return err;
}

void host_examine(struct host *host)
{
	*host = (struct host){ .answer = ask_module(),
			       .cgroup2 = wset_cgroup_mount() };
	uname(&host->kernel);
	host_read_files(host, "");
	find_module_file(host);
}
