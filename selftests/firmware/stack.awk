# SPDX-License-Identifier: GPL-2.0
#
# Reads the files of -fcallgraph-info=su. Prints, for each function, the most stack
# that a call of it can take, and the path that takes it.

function refuse(why) {
	print "stack.awk: " why >"/dev/stderr"
	exit 1
}

function short(title) {
	sub(/.*:/, "", title)
	return title
}

# The compiler cannot follow a pointer. Those of sinks, clocks and callbacks lead to the application.
function pointer_targets(caller,    pattern, title, list) {
	if (caller ~ /sinks\.c:|context$|:this_core$|^profbuf_(clock_read|scope_e)|^__cyg_/)
		return ""
	if (caller == "profbuf_offer")
		pattern = "sinks\\.c:write_"
	else if (caller == "profbuf_pull" || caller ~ /export\.c:/)
		pattern = "_source_step$"
	else if (caller == "profbuf_cost_of")
		pattern = ":(call_hooks|empty_scope)$"
	else
		refuse("where does the pointer that " caller " calls lead?")
	for (title in frame)
		if (title ~ pattern)
			list = list SUBSEP title
	if (!list)
		refuse("no function matches " pattern)
	return list
}

function depth(title,    list, count, i, below, most, rest) {
	# A weak function has its file in its title, and the one that replaces it has not.
	if (short(title) ~ /^profbuf_/ && short(title) in frame)
		title = short(title)
	if (title in total)
		return total[title]
	if (!(title in frame))
		refuse("the stack of " title " is unknown or has no bound")
	if (entered[title]++)
		refuse(title " is recursive")
	count = split(callees[title] (title in indirect ? pointer_targets(title) : ""), list, SUBSEP)
	for (i = 2; i <= count; i++) {
		below = depth(list[i])
		if (below > most) {
			most = below
			rest = " > " path[list[i]]
		}
	}
	path[title] = short(title) rest
	return total[title] = frame[title] + most
}

BEGIN { FS = "\"" }
/^node:/ && match($4, /[0-9]+ bytes \(static\)/) { frame[$2] = substr($4, RSTART) + 0 }
/^edge:/ && $4 == "__indirect_call" { indirect[$2] = 1 }
/^edge:/ && $4 != "__indirect_call" { callees[$2] = callees[$2] SUBSEP $4 }

END {
	# Nor can it read the assembly in ports/cortex-m/hooks.c.
	frame["__gnu_mcount_nc"] = 24
	callees["__gnu_mcount_nc"] = SUBSEP "profbuf_call"
	frame["profbuf_sample_exception"] = 8
	callees["profbuf_sample_exception"] = SUBSEP "profbuf_sample"

	for (name in frame) {
		bytes = depth(name)
		print bytes, path[name]
	}
}
