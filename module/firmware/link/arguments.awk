# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Finds the scripts on a linker's command line, has place.awk add to them, and writes the new
# command line to WORK/arguments. Its own arguments are WORK LINKER PROFBUF_LD ARGUMENT...

function fail(message) {
	print "profbuf: " message | "cat >&2"
	close("cat >&2")
	exit 1
}

function is_readable(path,    line, status) {
	status = path == "" ? -1 : (getline line <path)
	close(path)
	return status >= 0
}

# Puts a backslash before each character of the text that matches.
function escape(text, special) {
	gsub(special, "\\\\&", text)
	return text
}

# A response file, @FILE, holds more arguments, which are quoted much as in a shell.
function add_argument(word, depth,    path, lines, count, i, at, c, quote) {
	path = substr(word, 2)
	if (word !~ /^@/ || depth > 8 || !is_readable(path)) {
		argument[++arguments] = word
		return
	}
	count = read_lines(path, lines)
	word = ""
	for (i = 1; i <= count; i++) {
		for (at = 1; (c = substr(lines[i], at, 1)) != ""; at++) {
			if (c == "\\") {
				word = word substr(lines[i], ++at, 1)
			} else if (quote ? c == quote : c ~ /["']/) {
				quote = quote ? "" : c
			} else if (quote || c !~ /[ \t\r\n]/) {
				word = word c
			} else if (word != "") {
				add_argument(word, depth + 1)
				word = ""
			}
		}
	}
}

# If argument i is this option, sets value_at and value, which may be joined to it or follow it.
function is_option(i, separate, joined) {
	if (argument[i] ~ "^(" separate ")$") {
		value = argument[value_at = i + 1]
		return 1
	}
	if (!match(argument[i], "^(" joined ")"))
		return 0
	value = substr(argument[value_at = i], RLENGTH + 1)
	return 1
}

function replace_value(at, old, new) {
	argument[at] = substr(argument[at], 1, length(argument[at]) - length(old)) new
}

function read_options(    i) {
	for (i = 1; i <= arguments; i++) {
		if (argument[i] ~ /^(-r|-i|-Ur|--?relocatable)$/) {
			partial = 1
		} else if (argument[i] ~ /^--build-id=none$|^--defsym=profbuf_ld_must_be_included=/) {
			argument[i] = ""
		} else if (argument[i] ~ /^--build-id/) {
			build_id_requests++
		} else if (argument[i] ~ /^(-n|-N|--nmagic|--omagic|-EB|-EL|-m.*elf.*)$/) {
			layout_options = layout_options " " shell_word(argument[i])
		} else if (argument[i] == "-m") {
			layout_options = layout_options " -m " shell_word(argument[++i])
		} else if (is_option(i, "-L|--library-path", "-L|--library-path=")) {
			search_folder[++search_folders] = value
		} else if (is_option(i, "--dependency-file", "--dependency-file=")) {
			print value >(work "/dependency-file")
		}
	}
}

function shell_word(text) {
	return escape(text, "[^A-Za-z0-9/._-]")
}

function read_scripts(    i, at, name, first, fallback, fallback_at) {
	for (i = 1; i <= arguments; i++) {
		if (argument[i] ~ /^-T(text|data|bss|(text|rodata|ldata)-segment)(=|$)/)
			continue
		if (is_option(i, "-o|--output|--?Map", "--output=|--?Map=")) {
			i = value_at
		} else if (is_option(i, "-dT|--default-script", "--default-script=")) {
			fallback = value
			i = fallback_at = value_at
		} else if (is_option(i, "-T|--?script", "-T|--?script=")) {
			i = value_at
			name = value
			first = tokens + 1
			replace_value(i, name, load_or_fail(name))
			# A script with INSERT only adds to the default one.
			for (at = first; at <= tokens && token[at] != "INSERT"; at++)
				;
			replaces_default += at > tokens
		} else if (argument[i] ~ /^[^-].*\.lds?$/ && is_readable(argument[i])) {
			argument[i] = load_or_fail(argument[i])
		}
	}
	if (!replaces_default && fallback_at)
		replace_value(fallback_at, fallback, load_or_fail(fallback))
	else if (!replaces_default)
		read_built_in_script()
}

function load_or_fail(name,    copy) {
	copy = load_script(name, 0)
	if (copy == "")
		fail("cannot read the linker script " name "; give its path, or its folder with -L")
	return copy
}

# GNU ld prints its own script between two rules. LLD has none.
function read_built_in_script(    command, path, line, rules) {
	command = shell_word(linker) layout_options " --verbose 2>/dev/null"
	path = work "/built-in.ld"
	while ((command | getline line) > 0) {
		if (line ~ /^=====+$/)
			rules++
		else if (rules == 1)
			print line >path
	}
	close(command)
	close(path)
	if (rules < 2)
		fail("the link has no linker script to put profbuf's sections in; name one with -T")
	argument[++arguments] = "-T" load_or_fail(path)
}

BEGIN {
	work = ARGV[1]
	linker = ARGV[2]
	for (n = 4; n < ARGC; n++)
		add_argument(ARGV[n], 0)
	read_options()
	if (!partial) {
		read_scripts()
		# One request for a build id is profbuf's own.
		place_sections(ARGV[3], build_id_requests > 1)
	}
	write_scripts()
	for (n = 1; n <= arguments; n++) {
		if (argument[n] != "" && !(partial && argument[n] == "--build-id"))
			print escape(argument[n], "[ \t\r\n\"'\\\\]") >(work "/arguments")
	}
}
