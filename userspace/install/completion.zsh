#compdef profbuf
# SPDX-License-Identifier: GPL-2.0
#
# Completion for zsh. Commands and options come from --help, so they match the installed tool.

local -a choices
local dashes=${words[(i)--]}

if (( CURRENT == 2 )); then
	choices=(${(f)"$($words[1] --help | sed -n 's/^  \([a-z]*\)  */\1:/p')"})
	_describe command choices
elif (( CURRENT > dashes )); then
	shift $dashes words
	(( CURRENT -= dashes ))
	_normal
elif [[ $PREFIX == -* ]]; then
	choices=(--help ${(uf)"$($words[1] help $words[2] 2>/dev/null |
		sed -n '/^\(usage:\|  -\)/{s/^\(  -[^ ]* [^ ]*\) .*/\1/;p}' | grep -o -- '--[a-z][a-z-]*')"})
	compadd -a choices
elif [[ $words[CURRENT-1] == --format ]]; then
	compadd pprof callgrind json
elif [[ $words[2] == start ]]; then
	compadd vmlinux $(cut -d ' ' -f 1 /proc/modules 2>/dev/null)
else
	_files
fi
