# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for bash. Commands and options come from --help, so they match the installed tool.

_profbuf() {
	local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices=

	if ((COMP_CWORD == 1)); then
		choices=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
	elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
		return # the rest is another command's
	elif [[ $word == -* ]]; then
		choices="--help $("$1" help "$command" 2>/dev/null |
			sed -n '/^\(usage:\|  -\)/{s/^\(  -[^ ]* [^ ]*\) .*/\1/;p}' | grep -o -- '--[a-z][a-z-]*')"
	elif [ "$3" = --format ]; then
		choices="pprof callgrind json"
	elif [ "$command" = start ]; then
		choices="vmlinux $(cut -d ' ' -f 1 /proc/modules 2>/dev/null)"
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _profbuf profbuf
