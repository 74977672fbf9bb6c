#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
READS=250 exec bash "$(dirname "$0")/../guest/load.sh" "$@"
