# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for wsetctl. It reads the program's help, and so cannot fall behind.

_wsetctl_offer() {
	mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen "$@" -- "$word")
}

_wsetctl_paths() {
	compopt -o filenames 2>/dev/null
	_wsetctl_offer "$1"
}

# _wsetctl_value TEXT: what the help calls a value, or the operands of a command.
_wsetctl_value() {
	case $1 in
	*PID*) _wsetctl_offer -W "$(cd /proc && echo [0-9]*)" ;;
	*PATH* | *GLOB*)
		word=${word:-/sys/fs/cgroup/}
		_wsetctl_paths -d
		;;
	DIR) _wsetctl_paths -d ;;
	*FILE*) _wsetctl_paths -f ;;
	*manual*) _wsetctl_offer -W manual ;;
	ENGINE) _wsetctl_offer -W 'module hints proc' ;;
	K) _wsetctl_offer -W '0 1 2 3 4 5 6 total' ;;
	esac
}

# The options in a command's help, a line each: "-o --output FILE".
_wsetctl_options() {
	sed -nE '/^Options:/,$s/^ {2,6}((-\w), )?(--[a-z0-9-]+)( (\S+))?( .*)?$/\2 \3 \5/p'
}

_wsetctl() {
	local word=$2 previous=$3 help options value

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ $previous == help ]]; then
		_wsetctl_offer -W "--help --version $("$1" --help |
			sed -nE '/^Commands:/,/^$/s/^  (\S+).*/\1/p')"
		return
	fi
	if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
		[[ $previous == -- ]] && _wsetctl_offer -c
		_wsetctl_paths -f
		return
	fi
	# Bash splits --name=value into three words.
	[[ $word != = ]] || word=
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0
	options=$(_wsetctl_options <<<"$help")
	value=$(awk -v name="$previous" \
		'name ~ /^-/ && ($1 == name || $2 == name) && $NF !~ /^-/ { print $NF }' \
		<<<"$options")
	if [[ $value ]]; then
		_wsetctl_value "$value"
	elif [[ $word == -* ]]; then
		_wsetctl_offer -W "$(grep -oE -- '--\S+' <<<"$options")"
	elif [[ ${help%%$'\n'*} == *CMD* ]]; then
		_wsetctl_offer -W --
	else
		_wsetctl_value "${help%%$'\n'*} FILE"
	fi
}

complete -F _wsetctl wsetctl
