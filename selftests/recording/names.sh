#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From the module to report --files. Each file has a size of its own.
# shellcheck disable=SC2016
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/../attribution/lib.sh"

# The page cache of tmpfs is not seen, so this needs a disk.
enter_scratch() {
	scratch=$(mktemp -d -p "${WSET_SCRATCH:-/var/tmp}")
	trap 'cd /; umount "$scratch/disk" 2>/dev/null || :; rm -rf "$scratch"' EXIT
	cd "$scratch" || return
}

# fill PAGES FILE
fill() {
	head -c $(($1 * 4096)) /dev/zero >"$2"
}

# files_of COMMAND...: "PATH STATE PAGES" for each file in $scratch, into "files".
files_of() {
	"$wsetctl" record -q --exact --period 100ms -o recording -- "$@" >/dev/null
	"$wsetctl" report --files --json recording >json
	jq -r --arg here "$scratch/" '.files.rows[] | select(.path // "" | startswith($here)) |
		"\(.path | ltrimstr($here)) \(.state) \(.levels[7].touched_bytes / 4096)"' json |
		LC_ALL=C sort >files
}

# Only a kernel before 6.12 may hide reads; the caller then has no more to check.
sees_reads() {
	[[ $(jq .files.cache_seen json) == false ]] || return 0
	true_of json '.files.levels[7].cache_bytes == null' &&
		[[ $(printf '%s\n' 6.11.999 "$(uname -r)" | sort -V | tail -n 1) == 6.11.999 ]] ||
		exit 1
	echo 'this kernel does not show reads, so they are not checked'
	return 1
}

test_files_are_deleted_and_renamed_after_their_last_use() {
	enter_scratch
	mkdir sub
	fill 10 kept
	fill 20 deleted
	fill 30 old
	cp /bin/cat program
	files_of sh -ec './program kept deleted old program; sleep 0.3
		rm deleted; mv old sub/new; mv program sub/tool'
	has files '^sub/tool named'
	sees_reads || return 0
	same "deleted deleted 20
kept named 10
sub/new named 30
sub/tool named $((($(stat -c %s sub/tool) + 4095) / 4096))" "$(<files)"
	true_of json 'any(.files.rows[]; .earlier_path // "" | endswith("/old"))' \
		'.files.levels[7].cache_bytes - .targets[0].levels[7].cache.last * 4096 | fabs <= 8 * 4096'
}

# With a journal, ext4 gives a freed inode to the next file.
test_a_reused_inode_is_two_files_and_an_unmount_succeeds() {
	enter_scratch
	truncate -s 8M image
	mkfs.ext4 -q -b 4096 image
	mkdir disk
	mount -o loop image disk
	fill 10 disk/first
	files_of sh -ec 'cat disk/first; stat -c %i disk/first >inodes; rm disk/first
		dd if=/dev/zero of=disk/second bs=4k count=20 status=none
		cat disk/second; stat -c %i disk/second >>inodes; sleep 0.5; umount disk'
	same 1 "$(uniq inodes | wc -l)"
	sees_reads || return 0
	has files '^disk/first [a-z]+ 10$' '^disk/second named 20$'
}

# The layers of one overlay are given by their paths, and the other's are relative.
test_a_container_has_its_own_paths() {
	enter_scratch
	mkdir -p layers/{lower/etc,upper,work,near/deep,far,volume} root data other
	fill 10 layers/lower/etc/low
	fill 20 layers/upper/high
	fill 30 layers/volume/table
	fill 40 layers/near/deep/relative
	cp /bin/cat layers/lower
	files_of unshare -m sh -ec 'cd layers
		mount -t overlay -o "lowerdir=$PWD/lower,upperdir=$PWD/upper,workdir=$PWD/work" none ../root
		mount -t overlay -o lowerdir=near:far none ../other
		mount --bind volume ../data
		cd ..
		mount -t tmpfs none layers
		sleep 1.5 | root/cat root/etc/low root/high data/table other/deep/relative root/cat -'
	has files '^root/cat named'
	sees_reads || return 0
	same "data/table named 30
other/deep/relative named 40
root/cat named $((($(stat -c %s /bin/cat) + 4095) / 4096))
root/etc/low named 10
root/high named 20" "$(<files)"
}

needs_module
run_tests
