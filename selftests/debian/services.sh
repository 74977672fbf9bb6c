#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# services.sh prepare | work | judge: for run.sh, in a root that has the two packages.
# The root is prepared, does its work as a guest under systemd, and then judges what the
# guest's collector stored.

set -eo pipefail

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/debian/acpi-call.sh
source "$(dirname "$0")/acpi-call.sh"

units=(profbuf-collect profbuf-stream)

# edit_as_in_manual UNIT: saves what "systemctl edit" would, given the manual's lines
edit_as_in_manual() {
	mkdir "/etc/systemd/system/$1.service.d"
	# shellcheck disable=SC2016 # these are Markdown's backquotes
	sed -n "/systemctl edit $1/,"'/^```$/p' /usr/share/doc/profbuf/Documentation/streaming.md |
		sed '1,/^```ini$/d; $d; s/HOST/127.0.0.1/' >"/etc/systemd/system/$1.service.d/override.conf"
	expect_match "/etc/systemd/system/$1.service.d/override.conf" ' --key '
}

prepare() {
	local modules=(/lib/modules/*-cloud-amd64) unit

	fetch_acpi_call
	profbuf build --coverage -- make -s -C "${modules[0]}/build" M="$PWD/driver"
	cp driver/acpi_call.ko "${modules[0]}/updates/"
	depmod "${modules[0]##*/}"

	echo board >/etc/hostname
	profbuf keygen /etc/profbuf.key
	for unit in "${units[@]}"; do
		expect_equal "$unit, as installed," "$(systemctl is-enabled "$unit")" disabled
		edit_as_in_manual "$unit"
		systemd-analyze verify --man=no "$unit.service"
	done
	cat >/etc/systemd/system/work.service <<-EOF
		[Unit]
		After=${units[*]/%/.service}
		SuccessAction=poweroff
		FailureAction=poweroff
		[Service]
		ExecStart=/bin/bash $0 work
		[Install]
		WantedBy=multi-user.target
	EOF
	systemctl enable "${units[@]}" work

	# An emulated boot takes much less time without these, and with no caches to rebuild.
	systemctl mask getty.target systemd-{binfmt,udev-trigger,udevd}.service
	/lib/systemd/systemd-update-done
}

expect_units_never_failed() {
	local unit

	for unit in "${units[@]}"; do
		expect_equal "$unit's state" "$(systemctl show --value -p SubState "$unit")" running
		expect_equal "$unit's restarts" "$(systemctl show --value -p NRestarts "$unit")" 0
	done
}

# The guest shuts down as soon as this ends, which makes profbuf-stream send its last snapshot.
work() {
	until [ -s /var/lib/profbuf/board.pbuf ]; do
		expect_units_never_failed
		sleep 1
	done
	expect_units_never_failed
	modinfo -n profbuf >module
	expect_match module /updates/dkms/

	modprobe acpi_call
	profbuf start --calls acpi_call
	for _ in {1..7}; do
		echo '\_SB.HPET._STA' >/proc/acpi/call
	done
	echo worked >verdict
}

judge() {
	expect_match verdict '^worked$'
	# Only the last snapshot is consistent, so --strict fails unless it arrived.
	profbuf extract --strict -o result profbuf/board.pbuf
	expect_seven_writes result
}

mkdir -p /services
cd /services
"$1"
