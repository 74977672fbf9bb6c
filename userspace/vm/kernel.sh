# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Finds the kernel that run.sh boots, and reads its release and architecture from the image.
# shellcheck disable=SC2034,SC2154 # run.sh sets option and modules, and uses the rest

# word_at OFFSET COUNT: prints those bytes of its input, up to the first zero or space
word_at() {
	dd iflag=skip_bytes,fullblock skip="$1" bs="$2" count=1 status=none | tr '\0 ' '\n' | sed -n 1p
}

# number_at OFFSET: prints 16 bits of the image
number_at() {
	od -An -tu2 --endian=little -j "$1" -N 2 -- "$image"
}

# The offsets are those of the boot protocol's "header", "kernel_version" and "xloadflags".
identify_x86() {
	[ "$(word_at $((0x202)) 4 <"$image")" = HdrS ] || return
	release=$(word_at $(($(number_at $((0x20e))) + 0x200)) 65 <"$image")
	if (($(number_at $((0x236))) & 1)); then
		choose_machine amd64
	else
		choose_machine i386
	fi
}

# The header has no release, but the kernel's banner does. QEMU also boots an Image.gz.
identify_arm64() {
	[ "$(word_at $((0x38)) 4 < <(gzip -dcf <"$image" 2>/dev/null))" = $'ARM\x64' ] || return
	read -r _ _ release < <(gzip -dcf <"$image" 2>/dev/null |
		LC_ALL=C grep -aom 1 'Linux version [0-9][!-~]*') || return
	choose_machine arm64
}

# installed_image RELEASE: prints its path, from either of the places that distributions use
installed_image() {
	local file

	for file in "/boot/vmlinuz-$1" "/lib/modules/$1/vmlinuz"; do
		[ ! -r "$file" ] || { echo "$file" && return; }
	done
	return 1
}

# Debian's cloud kernel boots fastest. Elsewhere, the distribution's kernel is the one that runs.
default_kernel() {
	if grep -sqx ID=debian /etc/os-release; then
		echo default
	else
		installed_image "$(uname -r)" ||
			die "the image of the running kernel, $(uname -r), is missing or cannot be read" \
				"make /boot/vmlinuz-$(uname -r) readable, or give another with --kernel"
	fi
}

# A module runs only on the release that it was built for. With no module file, any will do.
kernel_for_modules() {
	local module folder wanted=

	for module in "${modules[@]}"; do
		[ "$wanted" ] || ! is_module_file "$module" || wanted=$(release_of "$module")
	done
	[ "$wanted" ] || { default_kernel && return; }
	! installed_image "$wanted" || return 0
	for folder in "$cache"/kernels/*; do
		[ ! -d "$folder/root/usr/src/linux-headers-$wanted" ] || { echo "$folder/vmlinuz" && return; }
	done
	echo "$wanted"
}

# Sets image, release, kdir and kernel_modules, and chooses the machine.
find_kernel() {
	local folder

	image=${option[kernel]-$(kernel_for_modules)}
	if [[ $image =~ ^([0-9]+\.[0-9]+|default|newest)[^/]*$ && ! -f $image ]]; then
		image=$("$here/fetch-kernel.sh" "$image")/vmlinuz
	fi
	[ -f "$image" ] && [ -r "$image" ] || die "--kernel $image: not a readable file"
	identify_x86 || identify_arm64 || die "--kernel $image: not an x86 bzImage or an arm64 Image"

	folder=$(realpath -- "$(dirname -- "$image")")
	if [ -d "$folder/modules" ]; then
		kernel_modules=$folder/modules kdir=$folder/build
	else
		kernel_modules=/lib/modules/$release kdir=/lib/modules/$release/build
	fi
}
