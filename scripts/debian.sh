# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Downloads and unpacks Debian's packages, and installs nothing. Source it
# instead of lib.sh. Packages are of the host's suite, until use_suite.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Package lists of our own can be refreshed without root.
keep_lists_in() {
	apt_dir=$1
	apt_options=(-qq -o "Dir::State::Lists=$apt_dir/lists"
		-o "Dir::Cache=$apt_dir" -o "APT::Sandbox::User=$(id -un)")
}

keep_lists_in "$cache/apt"

# Debian drops old kernels from its mirrors, so stale lists name lost files.
refresh_package_lists() {
	mkdir -p "$apt_dir/lists/partial"
	(
		lock apt "another download"
		# A name such as "stable" moves on to another release.
		apt-get "${apt_options[@]}" --allow-releaseinfo-change update
	)
}

# The first of apt's sources that is Debian's main archive.
debian_mirror() (
	keep_lists_in "$cache/apt"
	refresh_package_lists >&2
	# shellcheck disable=SC2016 # The field is apt's.
	apt-get "${apt_options[@]}" indextargets --format '$(REPO_URI)' \
		'Origin: Debian' 'Label: Debian' | sed -n 1p
)

# use_suite SUITE: from here on, packages come from that suite, with fresh
# lists, and as if the host had none installed. SUITE-backports includes SUITE.
use_suite() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg suite

	: "${mirror:=$(debian_mirror)}"
	[[ $mirror ]] ||
		die "none of apt's sources is Debian's archive: add one to /etc/apt"
	keep_lists_in "$cache/suites/$1"
	mkdir -p "$apt_dir"
	for suite in "${1%-backports}" "$1"; do
		echo "deb [arch=amd64 signed-by=$keyring] $mirror $suite main"
	done | uniq >"$apt_dir/sources.$$"
	mv "$apt_dir/sources.$$" "$apt_dir/sources.list"
	apt_options+=(-o "Dir::Etc::SourceList=$apt_dir/sources.list"
		-o Dir::Etc::SourceParts=/dev/null -o Dir::State::Status=/dev/null
		-o Dir::Etc::Preferences=/dev/null -o APT::Default-Release="$1"
		-o Dir::Etc::PreferencesParts=/dev/null)
	refresh_package_lists ||
		die "cannot read Debian's $1; if a key is missing, upgrade debian-archive-keyring"
}

# query_packages APT-CACHE-ARGUMENT...
query_packages() {
	apt-cache "${apt_options[@]:1}" "$@"
}

# unpack_packages DIR PACKAGE...
unpack_packages() {
	local dir=$1 deb

	shift
	mkdir -p "$dir"
	(cd "$dir" && apt-get "${apt_options[@]}" download "$@")
	for deb in "$dir"/*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}

# with_dependencies PACKAGE...: prints those, and all that they need and the
# host lacks; after use_suite, all that they need.
with_dependencies() {
	apt-get "${apt_options[@]}" --simulate --no-install-recommends install "$@" |
		awk '$1 == "Inst" { print $2 }'
}
