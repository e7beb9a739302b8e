#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What run asks of QEMU. Both QEMU and /dev/kvm are stand-ins, so nothing boots.
# shellcheck source=selftests/attribution/lib.sh
. "$(dirname "$0")/../attribution/lib.sh"

# run_with KVM ACCELERATOR [OPTION...]: leaves QEMU's arguments in a file. KVM
# is "present" or "absent".
run_with() {
	mkdir -p bin dev cache/wset/6.12/drivers
	touch cache/wset/6.12/{release,drivers/1-overlay.ko} dev/null
	rm -f dev/kvm
	[[ $1 == absent ]] || touch dev/kvm
	cat >bin/qemu-system-x86_64 <<END
#!/bin/bash
echo "\$*" >"$PWD/arguments"
[[ \$* =~ mount_tag=job,path=([^ ]*) ]]
touch "\${BASH_REMATCH[1]}/booted"
echo 0 >"\${BASH_REMATCH[1]}/verdict"
END
	chmod +x bin/qemu-system-x86_64
	# shellcheck disable=SC2016
	PATH=$PWD/bin:$PATH XDG_CACHE_HOME=$PWD/cache WSET_ACCEL=$2 \
		unshare --map-root-user --mount sh -ec '
		mount --bind /dev/null dev/null
		mount --rbind dev /dev
		ln -sfn /proc/self/fd /dev/fd
		exec "$@"' sh "$top/selftests/guest/run" "${@:3}" true
}

test_it_emulates_unless_told_otherwise() {
	run_with present ''
	has arguments '-accel tcg,thread=multi -cpu max,la57=off,' mitigations=off
	fails_with '' grep 'accel kvm' arguments
}

test_kvm_gets_the_real_processor_and_its_mitigations() {
	run_with present kvm
	has arguments '-accel kvm -cpu host,la57=off '
	fails_with '' grep -E 'accel tcg|mitigations=' arguments
}

test_five_levels_are_asked_of_either() {
	run_with present tcg -5
	has arguments '-cpu max,la57=on,' '-kernel [^ ]*/vmlinuz-'
	run_with present kvm -5
	has arguments '-cpu host,la57=on '
}

test_kvm_without_its_device_is_refused() {
	fails_with 'there is no /dev/kvm' run_with absent kvm
	[[ ! -e arguments ]]
}

test_another_accelerator_is_refused() {
	fails_with "WSET_ACCEL is kvm or tcg.*not 'hvf'" run_with present hvf
	[[ ! -e arguments ]]
}

# The runner would install what it lacks.
[[ -x $(command -v qemu-system-x86_64) && -x /bin/busybox ]] ||
	skip_all "needs the guest's packages: scripts/need guest"
unshare --map-root-user --mount true || skip_all "needs user namespaces"
run_tests
