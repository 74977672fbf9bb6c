# SPDX-License-Identifier: GPL-2.0
#
# Writes part000a.c to part000l.c, and parts.h, which names those and their copies.
# A file has 9 to 20 functions of 1 to 5 statements, and a third of them never run.

function write_function(file, number,    count) {
	printf "static noinline unsigned long f%d%s\n{\n", number, parameters >file
	for (count = 1 + serial++ % 5; count; count--)
		printf "\t" statements[turn++ % 4] "\n", 2 + turn % 5 >file
	print "\treturn value;\n}\n" >file
}

function write_file(name, functions,    file, number) {
	file = name ".c"
	for (number = 0; number < functions; number++)
		write_function(file, number)
	printf "unsigned long %s%s;\n", name, parameters >file
	printf "unsigned long %s%s\n{\n", name, parameters >file
	for (number = 0; number < functions; number++)
		printf "\t%svalue += f%d(data, value);\n", number % 3 == 2 ? "if (!data[0]) " : "",
			number >file
	print "\treturn value;\n}" >file
}

BEGIN {
	parameters = "(const unsigned long *data, unsigned long value)"
	statements[0] = "if (value & %d) value += data[1]; else value ^= data[2];"
	statements[1] = "if (data[%d] > 100 || !data[0]) return -22;"
	statements[2] = "for (int i = 0; i < %d && data[i] != value; i++) value += data[i];"
	statements[3] = "switch (value %% 8) { case 0: value *= %d; break; case 1: value -= data[3]; }"

	for (file = 0; file < 12; file++) {
		write_file(sprintf("part000%c", 97 + file), 8 + file)
		for (copy = 0; copy < 100; copy++) {
			name = sprintf("part%03d%c", copy, 97 + file)
			printf "unsigned long %s%s;\n", name, parameters >"parts.h"
			names = names "\t" name ",\n"
		}
	}
	print "static unsigned long (*const parts[])" parameters " = {\n" names "};" >"parts.h"
}
