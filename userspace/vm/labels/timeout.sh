#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Stands in for /usr/bin/timeout in a guest, to give each kselftest program a label.
# kselftest's runner has no hook, but it starts every program with that command:
#
#   /usr/bin/timeout --foreground SECONDS [WRAPPER...] ./PROGRAM [ARG...]

real=/run/profbuf/timeout

# The runner exports kselftest_timeout. A test may use "timeout" too, and inherits both variables.
[ "${kselftest_timeout-}" ] && [ "$1" = --foreground ] && [ ! "${PROFBUF_LABEL-}" ] || exec $real "$@"

for word; do
	case $word in ./*) break ;; esac
done

# A collection is named by its path below the folder that holds the runner.
top=$PWD
while [ "$top" ] && [ ! -e "$top/kselftest/runner.sh" ]; do
	top=${top%/*}
done
[ "$top" ] || top=${PWD%/*}

export PROFBUF_LABEL="${PWD#"$top/"}:${word#./}"
exec /run/profbuf/bin/profbuf run --label "$PROFBUF_LABEL" -- $real "$@"
