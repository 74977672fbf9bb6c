#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
COUNTERS=per-cpu exec bash "$(dirname "$0")/../guest/coverage.sh" "$@"
