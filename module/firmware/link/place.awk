# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Decides where profbuf's sections go in a script that script.awk has read. They go inside the
# script's own output sections, beside input sections of their kind. So the vector table stays
# where it is, and whatever the script derives from the end of a section includes them.

function add_after(rule, text) {
	after[rule_last[rule]] = after[rule_last[rule]] " " text " "
}

# Prefers the rule that takes NAME.* to one that takes only NAME.
function rule_for_kind(name,    rule) {
	return (rule = rule_for(name ".profbuf.x")) ? rule : rule_for(name)
}

# profbuf.ld as one line, with or without its part for the build id.
function statements_of(path, with_build_id,    lines, count, i, text) {
	count = read_lines(path, lines)
	for (i = 1; i <= count; i++) {
		if (lines[i] !~ /^(\/| )\*/ && (with_build_id || lines[i] !~ /build.id/))
			text = text lines[i]
	}
	gsub(/\n/, " ", text)
	return text
}

# Patterns that match what the given one does, apart from this name.
function pattern_without(pattern, name,    size, patterns) {
	size = length(pattern) - 1
	if (pattern != substr(name, 1, size) "*")
		return ".profbuf.nothing"
	for (patterns = size && size < length(name) ? substr(name, 1, size) : ".profbuf.nothing"; size < length(name); size++)
		patterns = patterns " " substr(name, 1, size) "[!" substr(name, size + 1, 1) "]*"
	return patterns
}

function place_constants(profbuf_ld, has_own_build_id,    home, note, rule, at) {
	if (!(home = rule_for_kind(".rodata")) && !(home = rule_for_kind(".text")))
		fail("the linker script has no rule such as *(.rodata*) or *(.text*) for profbuf's sections " \
		     "to follow; add INCLUDE profbuf.ld to a read-only output section")
	if (!rule_for_kind(".bss"))
		fail("the linker script has no rule such as *(.bss*), so nothing would clear profbuf's counters; add one")

	# A firmware that has a build id of its own may look for it where its script puts it.
	note = ".note.gnu.build-id"
	rule = has_own_build_id ? rule_for(note) : 0
	if (rule && token[matching_pattern(rule, note)] ~ /build-id/ &&
	    token[section_first[rule_section[rule]] + 1] != "0" && original[file_of[rule_first[rule]]] != work "/built-in.ld") {
		before[rule_first[rule]] = ". = ALIGN(4); profbuf_build_id_start = .; "
		add_after(rule, "profbuf_build_id_end = .;")
		add_after(home, statements_of(profbuf_ld, 0))
		return
	}

	# The first rule that matches gets a section, so the earlier ones must let the note pass.
	for (rule = 1; rule <= home; rule++) {
		for (at = rule_patterns[rule]; at < rule_last[rule]; at++) {
			if (glob_matches(unquote(token[at]), note))
				token[at] = pattern_without(unquote(token[at]), note)
		}
	}
	add_after(home, statements_of(profbuf_ld, 1))
}

# A script that has only *(.bss) would leave .bss.NAME outside what the start-up code clears.
function place_subsections(kind, relative,    rule) {
	if (rule_for(kind ".profbuf.x"))
		return
	if ((rule = rule_for(kind)) || (rule = rule_for_kind(relative)))
		add_after(rule, "*(" kind ".profbuf.*) *libprofbuf*.a:*(" kind " " kind ".*)")
}

# Whether a new section can come just before this one, with no symbol of the script in between
# that could stand for its start.
function has_room_before(section,    other) {
	if (region[section] == "" || has_address[section])
		return 0
	for (other = 1; other < section && region[other] != region[section]; other++)
		;
	return other == section || section_last[section - 1] + 1 == section_first[section]
}

# The first token of what the start-up code clears along with this section. That includes a .tbss or
# .sbss before it, and a "__bss_start = .;" that stands outside them.
function start_of_cleared(section,    i, at) {
	while (section > 1 && token[section_first[section - 1]] ~ /bss/ && region[section - 1] == region[section])
		section--
	for (i = at = section_first[section]; section > 1 && i > section_last[section - 1]; i--) {
		if (tolower(token[i]) ~ /bss|zero/ && token[i + 1] == "=" && token[i + 2] == ".")
			at = token[i - 1] == "(" ? i - 2 : i
	}
	return at
}

# Heaps start after .bss, and some start-up code clears everything from the end of .data on. So
# the safest place is before .data, unless that is loaded where it runs, as a part of the image.
function place_retained(    rule, data, bss, at) {
	data = rule_section[rule_for_kind(".data")]
	bss = rule_section[rule_for_kind(".bss")]
	rule = rule_for_kind(".noinit")
	if (rule && rule_section[rule] != bss) {
		add_after(rule, "*(.noinit.profbuf*)")
		return
	}
	if (!bss)
		return
	at = is_copied[data] && region[bss] != "" && has_room_before(data) ? section_first[data] : start_of_cleared(bss)
	before[at] = ".noinit.profbuf (NOLOAD) : { *(.noinit.profbuf*) }" \
		     (region[bss] == "" ? "" : " > " region[bss]) segments[bss] " "
}

function place_sections(profbuf_ld, has_own_build_id) {
	parse_sections()
	if (find_token("profbuf_objects", 1, tokens) == tokens || !tokens)
		place_constants(profbuf_ld, has_own_build_id)
	place_subsections(".text", ".text")
	place_subsections(".rodata", ".text")
	place_subsections(".data", ".data")
	place_subsections(".bss", ".bss")
	# RISC-V keeps small variables apart.
	place_subsections(".srodata", rule_for_kind(".rodata") ? ".rodata" : ".text")
	place_subsections(".sdata", ".data")
	place_subsections(".sbss", ".bss")
	place_retained()
	# Clang gives each object a constructor, which need not run. As an orphan it would be loaded in RAM.
	if (!rule_for(".init_array.0") && !rule_for(".init_array"))
		after[section_last[sections]] = after[section_last[sections]] " /DISCARD/ : { *(.init_array.0) } "
}
