# SPDX-License-Identifier: GPL-2.0
#
# Reads "objdump -tsr" and "objdump -dr --no-show-raw-insn" of each of some modules for x86 or
# arm64, and then lines of caller and callee. It prints each after "right", "wrong" or "unknown".

function hex(text, value, i) {
	gsub(/^0x|:$/, "", text)
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value + 0
}

# One name for all of a function's aliases, such as cleanup_module.
function canonical(name) {
	return name in place ? function_at[place[name]] : name
}

# The function that the relocation on this line refers to. i386 keeps its addend in the section.
function target(parts, offset, i) {
	split($3, parts, /[-+]/)
	if (parts[1] !~ /^\./)
		return canonical(parts[1])
	offset = ($3 ~ /-0x/ ? -1 : 1) * hex(parts[2])
	for (i = 3; i >= 0 && $2 ~ /386/; i--)
		offset = offset * 256 + hex(bytes[module, section, hex($1) + i])
	if ($2 ~ /_(PC|PLT)32/)
		offset = (offset + 4) % 2 ^ 32
	return function_at[module, parts[1], offset]
}

# The kernel can reach a module only through a pointer.
NR != FNR {
	caller = canonical($1)
	callee = canonical($2)
	if ($1 == "<unknown>")
		print "unknown", $0
	else if ((caller, callee) in calls || (taken[callee] && (!($1 in place) || uses_pointer[caller])))
		print "right", $0
	else
		print "wrong", $0
	next
}

/file format/ { module = $1; is_i386 = /i386/ }
/^(Contents|Disassembly) of section|^RELOCATION RECORDS/ {
	part = $1
	section = $4
	gsub(/\[|\]|:/, "", section)
}

$3 == "F" {
	function_at[module, $4, hex($1)] = $NF
	place[$NF] = module SUBSEP $4 SUBSEP hex($1)
}

part == "Contents" && is_i386 && /^ / && section ~ /text|data/ {
	for (i = 0; i < 16; i++)
		bytes[module, section, hex($1) + i] = substr($(2 + int(i / 4)), i % 4 * 2 + 1, 2)
}

# These come before the contents, so they are judged once those are known.
part == "RELOCATION" && $2 ~ /^R_/ && section ~ /^\.(ro)?data|this_module/ {
	pointers[section " " $0] = 1
}

part != "Disassembly" { next }

/^Disassembly/ {
	code_section = section
	for (pointer in pointers) {
		section = substr(pointer, 1, index(pointer, " ") - 1)
		$0 = substr(pointer, index(pointer, " ") + 1)
		taken[target()] = 1
		delete pointers[pointer]
	}
	section = code_section
	next
}

$2 ~ /^R_/ {
	if ($3 ~ /^__x86_indirect_thunk/)
		uses_pointer[caller] = 1
	else if (branch)
		calls[caller, target()] = 1
	else
		taken[target()] = 1
	named = ""
	next
}

# The target that objdump shows for a branch holds only if no relocation follows.
{
	calls[caller, named] = 1
	if (/^[0-9a-f]+ <.*>:$/)
		caller = canonical(substr($2, 2, length($2) - 3))
	sub(/\t(cs|notrack) /, "\t")
	branch = $2 ~ /^(call|j[a-z]+|bl?|b\..*|[ct]bn?z)$/
	named = branch && $NF ~ /^<[^+]*>$/ ? canonical(substr($NF, 2, length($NF) - 2)) : ""
	if ($2 ~ /^bl?r$/ || (branch && $3 ~ /^\*/))
		uses_pointer[caller] = 1
}
