# SPDX-License-Identifier: GPL-2.0
#
# Turns "profbuf COMMAND --help" into a manual page. It takes the variables name and summary.

function put(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	sub(/^ +/, "", text)
	print (text ~ /^\./ ? "\\&" : "") text
}

NR == 1 {
	print ".TH PROFBUF\\-" toupper(name) " 1 \"\" profbuf"
	print ".SH NAME"
	put("profbuf-" name " - " summary)
	print ".SH SYNOPSIS"
	synopsis = 1
}

synopsis && /^$/ { synopsis = 0; print ".SH DESCRIPTION"; next }
synopsis { sub(/^usage:/, ""); put($0); print ".br"; next }

/^$/ { paragraph = 1; next }
/^[A-Z][a-z]*:$/ { print ".SS " substr($0, 1, length($0) - 1); paragraph = 0; next }

# A term ends at two blanks, or else after an option's value.
/^  [^ ]/ && (match(substr($0, 3), /^([^ ]+ )+ /) || match(substr($0, 3), /^-[^ ]+ [^ ]+/)) {
	print ".TP"
	term = substr($0, 3, RLENGTH)
	rest = substr($0, 3 + RLENGTH)
	sub(/ +$/, "", term)
	print ".B"
	put(term)
	if (rest != "")
		put(rest)
	paragraph = 0
	next
}

paragraph { print ".PP"; paragraph = 0 }
/^  [^ ]/ { print ".RS\n.EX"; put($0); print ".EE\n.RE"; next }
{ put($0) }

END { print ".SH SEE ALSO\n.BR profbuf (1)" }
