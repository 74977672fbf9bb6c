// SPDX-License-Identifier: GPL-2.0
/*
 * Has Graphviz draw the hot part of a call graph. For the page's style and script, a node's id is
 * "n" and 1 + the rank of its function, and its class is "heat0" to "heat4".
 */
#include "lib/write/write.h"

/* More is hard to read, and dot's time grows fast. */
#define MAX_NODES 28
#define MAX_CALLERS 3
#define MAX_NAME 40
#define MAX_CXX_NAME \
	(4 * MAX_NAME) /* in lines of MAX_NAME, since overloads differ only at the end */

NAMED_ARRAY(drawn, const struct function *);

static bool is_drawn(struct drawn nodes, const struct function *function)
{
	for_each_value(node, nodes)
		if (node == function)
			return true;
	return false;
}

static const struct function *main_caller(const struct function *function)
{
	for_each_value(call, function->callers)
		if (call->caller != function)
			return call->caller;
	return NULL;
}

/*
 * Each hot function comes with the path by which it is mostly reached. The path stops at the
 * callers outside the images, because one node for all of them would only tangle the edges.
 */
static struct drawn choose_nodes(const struct profile *profile, struct words words)
{
	struct drawn nodes = {};

	for_each_value(hot, profile->ranked) {
		const struct function *function = hot;

		if (is_only_on_stacks(hot) ||
		    !words_mean_function(words, hot->name, function_image(hot)))
			continue;
		while (nodes.count < MAX_NODES && function && function_image(function) &&
		       !is_drawn(nodes, function)) {
			*append(nodes) = function;
			function = main_caller(function);
		}
	}
	return nodes;
}

/* In a label, dot gives a meaning to backslashes and to HTML's entities. */
static void put_label(FILE *out, const char *name)
{
	AUTO_FREE char *text = printable_utf8(demangled(name));
	size_t length = 0, limit = demangled(name) == name ? MAX_NAME : MAX_CXX_NAME;

	for (const char *at = text; *at; at++) {
		bool starts_character = (*at & 0xc0) != 0x80;

		if (starts_character && ++length > limit) {
			fputs("...", out);
			break;
		}
		if (starts_character && length > 1 && length % MAX_NAME == 1)
			fputs("\\n", out);
		if (*at == '"' || *at == '\\')
			fputc('\\', out);
		fputc(*at, out);
		if (*at == '&')
			fputs("amp;", out);
	}
}

static void write_node(FILE *out, const struct profile *profile, const struct function *function)
{
	uint64_t own = figures_heat(&function->figures, profile->heat);
	double heat =
		share_cell(own, figures_heat(&profile->ranked.items[0]->figures, profile->heat))
			.share;

	fprintf(out, "n%zu [id=n%zu class=heat%d label=\"", function->rank + 1, function->rank + 1,
		(heat > 0.03) + (heat > 0.15) + (heat > 0.4) + (heat > 0.75));
	put_label(out, function->name);
	fprintf(out, "\\n%s", share_cell(own, figures_heat(&profile->sum, profile->heat)).text);
	if (function->figures.timed)
		fprintf(out, ", %s", time_cell((double)function->figures.self).text);
	fputs("\"]\n", out);
}

static double weight(const struct profile *profile, const struct call *call)
{
	return (double)(profile->heat == HEAT_SELF ? call->figures.total : call->figures.calls);
}

/* Under a twentieth of the callee's calls and of its time. */
static bool is_slight(const struct call *call)
{
	return call->figures.calls < call->callee->figures.calls / 20 &&
	       call->figures.total <= call->callee->figures.total / 20;
}

static void write_graph(FILE *out, const struct profile *profile, struct drawn nodes)
{
	double heaviest = 1;

	for_each(call, profile->calls)
		heaviest = MAX(heaviest, weight(profile, call));

	/* Every browser has a font as wide as Courier, so the names fit their boxes. */
	fputs("digraph calls {\n"
	      "graph [bgcolor=transparent nodesep=0.18 ranksep=0.3]\n"
	      "node [shape=box style=rounded fontname=Courier fontsize=11 margin=\"0.09,0.05\"]\n"
	      "edge [fontname=Courier fontsize=9 arrowsize=0.6]\n",
	      out);
	for_each_value(function, nodes)
		write_node(out, profile, function);
	for_each_value(function, nodes) {
		size_t drawn = 0;

		for_each_value(call, function->callers) {
			if (drawn == MAX_CALLERS || !is_drawn(nodes, call->caller) ||
			    (drawn && is_slight(call)))
				continue;
			fprintf(out, "n%zu -> n%zu [label=\" %s\" penwidth=%.1f]\n",
				call->caller->rank + 1, function->rank + 1,
				count_cell(call->figures.calls).text,
				0.8 + 3 * weight(profile, call) / heaviest);
			drawn++;
		}
	}
	fputs("}\n", out);
}

void document_add_graph(struct document *document, const struct profile *profile,
			const struct report_limits *limits)
{
	AUTO_FREE struct drawn nodes = choose_nodes(profile, limits->functions);
	AUTO_FREE struct buffer graph = {};
	AUTO_FREE struct buffer svg = {};
	const char *problem, *start;
	size_t count = 0;
	FILE *out;

	if (!profile->calls.count || !nodes.count)
		return;
	out = buffer_open(&graph);
	write_graph(out, profile, nodes);
	buffer_close(out);
	problem = program_run((const char *[]){ "dot", "-q", "-Tsvg", NULL }, buffer_span(&graph),
			      &svg);
	buffer_add(&svg, "", 1);
	start = strstr((char *)svg.data, "<svg");
	if (problem || !start) {
		problem = problem ?: "it wrote no SVG";
		diag_warning("cannot draw the call graph with dot: %s; install Graphviz", problem);
		document->graph_note = xasprintf("Cannot be drawn with dot: %s.", problem);
		return;
	}
	for_each_value(function, profile->ranked)
		count += !is_only_on_stacks(function);
	document->graph_svg = xstrdup(start);
	document->graph_note = xasprintf(
		"%zu of %zu functions: the hottest, and the paths to them. A box shows the function's own share, and an arrow its calls.",
		nodes.count, count);
}
