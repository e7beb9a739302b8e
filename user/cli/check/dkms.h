/* SPDX-License-Identifier: GPL-2.0 */
/* What DKMS is configured to do on a machine. */
#ifndef WSET_CLI_CHECK_DKMS_H
#define WSET_CLI_CHECK_DKMS_H

/*
 * The certificate of the key that signs modules for the kernel @release, by the
 * files below @root. Free it with g_free().
 */
char *dkms_certificate(const char *root, const char *release);

#endif /* WSET_CLI_CHECK_DKMS_H */
