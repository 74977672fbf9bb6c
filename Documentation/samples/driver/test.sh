#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# The test of the tutorial's driver. It runs on the target, as root.
set -e

sum=/sys/module/hexsum/parameters/sum
profbuf start --calls hexsum

printf 123 >$sum
profbuf mark digits

printf ff >$sum
profbuf mark letters

echo "The sum is $(cat $sum)."
