// SPDX-License-Identifier: GPL-2.0
#include "cli/check/dkms.h"

#include <glib.h>

#define DEFAULT_CERTIFICATE "/var/lib/dkms/mok.pub"
#define UBUNTU_CERTIFICATE "/var/lib/shim-signed/mok/MOK.der"

enum setting {
	ID,
	ID_LIKE,
	KEY,
	CERTIFICATE,
	PORTAGE_CERTIFICATE,
	SETTINGS
};

/* The files are shell scripts, which DKMS sources too. Later ones win. */
static const char print_settings[] =
	"root=$1 kernelver=$2\n"
	"{ . \"$root\"/etc/os-release || . \"$root\"/usr/lib/os-release\n"
	"for file in \"$root\"/etc/dkms/framework.conf{,.d/*.conf}; do\n"
	"	. \"$file\"\n"
	"done; } >/dev/null\n"
	"printf '%s\\n' \"$ID\" \"$ID_LIKE\" \"$mok_signing_key\" \"$mok_certificate\"\n"
	"sed -n 's/\"//g; s/^MODULES_SIGN_CERT=//p' \"$root\"/etc/portage/make.conf";

/* Empty if DKMS falls back on its own key. */
static const char *choose(char *const *settings)
{
	const char *family = settings[*settings[ID_LIKE] ? ID_LIKE : ID];

	if (*settings[KEY])
		return settings[CERTIFICATE];
	if (g_str_equal(settings[ID], "ubuntu") ||
	    g_str_has_prefix(family, "ubuntu"))
		return UBUNTU_CERTIFICATE;
	if (g_str_has_prefix(family, "gentoo"))
		return settings[PORTAGE_CERTIFICATE];
	return settings[CERTIFICATE];
}

/* A line for each setting, or fewer if there is no bash. */
static char **read_settings(const char *root, const char *release)
{
	static const char *const environment[] = { "PATH=/usr/bin:/bin", NULL };
	const char *const *argv = (const char *[]){ "/bin/bash", "--norc",
						    "-c",	 print_settings,
						    "bash",	 root,
						    release,	 NULL };
	char *output = NULL;
	char **settings;

	g_spawn_sync(NULL, (char **)argv, (char **)environment,
		     G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL,
		     NULL, NULL);
	settings = g_strsplit(output ?: "", "\n", 0);
	g_free(output);
	return settings;
}

char *dkms_certificate(const char *root, const char *release)
{
	g_auto(GStrv) settings = read_settings(root, release);
	const char *chosen = "";

	if (g_strv_length(settings) >= SETTINGS)
		chosen = choose(settings);
	return g_strdup(*chosen ? chosen : DEFAULT_CERTIFICATE);
}
