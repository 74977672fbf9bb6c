# SPDX-License-Identifier: GPL-2.0
#
# Reads probes.c, the kernel's Module.symvers if there is one, and then from standard input
# the compiler's messages about probes.c. It prints profbuf_features.h.

NR == FNR {
	split($0, words, /[(, )]+/)
	if (words[1] == "PROBE" || words[1] == "EXPORTED")
		probes[++count] = words[2]
	if (words[1] == "EXPORTED")
		failed[probe_of[words[3]] = words[2]] = 1
	probe_at[FNR] = probes[count]
	next
}

FILENAME ~ /symvers$/ {
	if ($2 in probe_of)
		delete failed[probe_of[$2]]
	next
}

{ messages = messages $0 "\n" }

match($0, /probes\.c:[0-9]+:[0-9]+:/) {
	split(substr($0, RSTART), place, ":")
	failed[probe_at[place[2]]] = 1
}

END {
	if (!("NOTHING" in failed)) {
		printf "%sprofbuf: the compiler cannot read this kernel's headers\n", messages >"/dev/stderr"
		exit 1
	}
	print "/* What this kernel has. It is generated from module/linux/compat/probes.c. */"
	for (i = 1; i <= count; i++)
		if (!(probes[i] in failed))
			print "#define HAVE_" probes[i]
}
