# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# Reads linker scripts into one list of tokens, finds the output sections and the rules in them
# that collect input sections, and writes copies of the scripts. Every line keeps its number.
#
# token[i] comes from the file file_of[i], after the blanks and comments in gap[i]. The copy has
# before[i] and after[i] round it.

function read_lines(path, lines,    count, line) {
	while ((getline line <path) > 0)
		lines[++count] = line "\n"
	close(path)
	return count
}

function find_script(name,    i) {
	if (is_readable(name))
		return name
	for (i = 1; i <= search_folders; i++) {
		if (is_readable(search_folder[i] "/" name))
			return search_folder[i] "/" name
	}
	return ""
}

function copy_of(file) {
	return work "/" file ".ld"
}

function unquote(text) {
	gsub(/"/, "", text)
	return text
}

# The length of the token, blank or comment that starts the text, or 0 if that goes on further.
function next_length(text,    end) {
	if (text ~ /^\/\*/)
		return (end = index(substr(text, 3), "*/")) ? end + 3 : 0
	if (text ~ /^"/)
		return (end = index(substr(text, 2), "\"")) ? end + 1 : 0
	if (!match(text, /^[ \t\r\n]+/) && !match(text, /^#[^\n]*/) && !match(text, /^[^ \t\r\n(){};,"=:>]+/))
		return text != ""
	# A comment may touch a word, but "/*" is also a part of a pattern such as "lib/*.o".
	end = RLENGTH
	return match(text, /^[A-Za-z0-9_]+\/\*[ \t*]/) ? RLENGTH - 3 : end
}

# Returns the path of the copy, or "" if there is no such script.
function load_script(name, depth,    path, file, lines, count, line, text, size, word, blank, including, copy) {
	path = depth > 10 ? "" : find_script(name)
	if (path == "")
		return ""
	original[file = ++files] = path
	count = read_lines(path, lines)
	while ((size = next_length(text)) || line < count) {
		if (!size) {
			text = text lines[++line]
			continue
		}
		word = substr(text, 1, size)
		text = substr(text, size + 1)
		if (word ~ /^([ \t\r\n#]|\/\*)/) {
			blank = blank word
		} else if (word == "INCLUDE") {
			blank = blank word
			including = 1
		} else if (including) {
			copy = load_script(unquote(word), depth + 1)
			blank = blank (copy == "" ? word : "\"" copy "\"")
			including = 0
		} else {
			if (token[tokens - 1] == "SEARCH_DIR")
				search_folder[++search_folders] = unquote(word)
			token[++tokens] = word
			file_of[tokens] = file
			gap[tokens] = blank
			blank = ""
		}
	}
	ending[file] = blank text
	return copy_of(file)
}

function write_scripts(    file, i, names) {
	names = work "/names.sed"
	printf "" >names
	for (file = 1; file <= files; file++) {
		for (i = 1; i <= tokens; i++) {
			if (file_of[i] == file)
				printf "%s", gap[i] before[i] token[i] after[i] >copy_of(file)
		}
		printf "%s", ending[file] >copy_of(file)
		close(copy_of(file))
		print "s|" escape(copy_of(file), "[][\\\\.*^$|]") "|" escape(original[file], "[\\\\&|\n]") "|g" >names
	}
}

# The index of the bracket that closes the one at i.
function closing(i,    depth) {
	for (; i < tokens; i++) {
		depth += (token[i] ~ /^[({]$/) - (token[i] ~ /^[)}]$/)
		if (depth <= 0)
			break
	}
	return i
}

function find_token(text, i, end) {
	while (i < end && token[i] != text)
		i++
	return i
}

# Lists each rule of the form *(PATTERN...), with or without KEEP(), as its first and last token.
function parse_rules(section, i, end,    last, files_at) {
	for (; i < end; i++) {
		if (token[i] != "(" && token[i] != "{")
			continue
		last = closing(i)
		files_at = token[i - 1] == "KEEP" ? i + 1 : i - 1
		if (token[files_at] == "*" && token[files_at + 1] == "(") {
			rule_section[++rules] = section
			rule_patterns[rules] = files_at + 2
			rule_first[rules] = i - 1
			rule_last[rules] = last
		}
		i = last
	}
}

# Parses NAME [ADDRESS] [(TYPE)] : [AT(ADDRESS)] { ... } [>REGION] [AT>REGION] [:SEGMENT] [=FILL],
# and returns the index of the token after it.
function parse_output_section(i, end,    n, body, colon) {
	section_first[n = ++sections] = i
	body = find_token("{", i, end)
	colon = find_token(":", i, body)
	has_address[n] = colon > i + 1 && token[i + 2] !~ /^(NOLOAD|READONLY|\))$/
	is_copied[n] = find_token("AT", colon, body) < body
	i = closing(body)
	parse_rules(n, body + 1, i)
	for (i++; i < end; i += 2) {
		if (token[i] == "AT" && token[i + 1] == ">")
			is_copied[n] = token[++i + 1] != region[n]
		else if (token[i] == ">")
			region[n] = token[i + 1]
		else if (token[i] == ":")
			segments[n] = segments[n] " :" token[i + 1]
		else if (token[i] != "=")
			break
	}
	section_last[n] = i - 1
	return i
}

function parse_sections(    i, end) {
	for (i = 1; (i = find_token("SECTIONS", i, tokens)) < tokens;) {
		end = closing(++i)
		for (i++; i < end;) {
			if (token[i] ~ /^[;,]$/)
				i++
			else if (token[i] ~ /^(PROVIDE|PROVIDE_HIDDEN|HIDDEN|ASSERT|ENTRY)$/)
				i = closing(i + 1) + 1
			else if (token[i + 1] == "=" || (token[i + 1] ~ /^[-+*\/&|]$/ && token[i + 2] == "="))
				i = find_token(";", i, end)
			else
				i = parse_output_section(i, end)
		}
	}
}

# Takes "[...]" for any one character, which errs only for names that no compiler makes.
function glob_matches(glob, name) {
	if (glob !~ /^[.*]/)
		return 0
	gsub(/\[[^]]*\]/, "?", glob)
	gsub(/[^A-Za-z0-9_*?.-]/, "@", glob)
	gsub(/\./, "[.]", glob)
	gsub(/\?/, ".", glob)
	gsub(/\*+/, ".*", glob)
	return name ~ "^" glob "$"
}

# The index of the rule's pattern that matches an input section of this name, or 0.
function matching_pattern(rule, name,    i) {
	for (i = rule_patterns[rule]; i < rule_last[rule]; i++) {
		if (glob_matches(unquote(token[i]), name))
			return i
	}
	return 0
}

function discards(rule) {
	return token[section_first[rule_section[rule]]] == "/DISCARD/"
}

# The rule that puts an input section of this name in the firmware, or 0.
function rule_for(name,    rule) {
	for (rule = 1; rule <= rules; rule++) {
		if (!discards(rule) && matching_pattern(rule, name))
			return rule
	}
	return 0
}
