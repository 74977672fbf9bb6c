// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/message.h"
#include "lib/report/drawing.h"

/* More is hard to read, and dot's time grows fast. */
#define MAX_NODES 28
#define MAX_CALLERS 3
#define MAX_NAME 40

struct sketch {
	const struct summary *summary;
	const struct ranked *nodes[MAX_NODES];
	size_t count;
};

static bool is_drawn(const struct sketch *sketch, const struct ranked *function)
{
	for (size_t i = 0; i < sketch->count; i++)
		if (sketch->nodes[i] == function)
			return true;
	return false;
}

/* One node for all the callers outside the images would only tangle the edges. */
static bool add_node(struct sketch *sketch, const struct ranked *function)
{
	if (sketch->count == MAX_NODES || !function->image || is_drawn(sketch, function))
		return false;
	sketch->nodes[sketch->count++] = function;
	return true;
}

static const struct ranked *main_caller(const struct summary *summary,
					const struct ranked *function)
{
	for (size_t i = 0; i < function->callers.count; i++) {
		const struct edge *edge = function->callers.list[i];

		if (edge->caller != edge->callee)
			return &summary->functions[edge->caller];
	}
	return NULL;
}

/* Each hot function comes with the path by which it is mostly reached. */
static void choose_nodes(struct sketch *sketch, const struct extent *extent)
{
	const struct summary *summary = sketch->summary;

	for (size_t i = 0; i < summary->count && sketch->count < MAX_NODES; i++) {
		const struct ranked *function = summary->order[i];

		if (!extent_includes(extent, function->name, function->image))
			continue;
		while (function && add_node(sketch, function))
			function = main_caller(summary, function);
	}
}

/* In a label, dot gives a meaning to backslashes and to HTML's entities. */
static void put_label(FILE *out, const char *name)
{
	char *text = printable_text(name);
	size_t length = 0;

	for (const char *at = text; *at; at++) {
		if ((*at & 0xc0) != 0x80 && ++length > MAX_NAME) {
			fputs("...", out);
			break;
		}
		if (*at == '"' || *at == '\\')
			fputc('\\', out);
		fputc(*at, out);
		if (*at == '&')
			fputs("amp;", out);
	}
	free(text);
}

static void write_node(FILE *out, const struct summary *summary, const struct ranked *function)
{
	const struct figures *figures = function->figures;
	uint64_t weight = rank_weight(summary->rank, figures);
	double heat =
		share_cell(weight, rank_weight(summary->rank, summary->order[0]->figures)).share;

	fprintf(out, "n%zu [id=n%zu class=heat%d label=\"", function->position + 1,
		function->position + 1,
		(heat > 0.03) + (heat > 0.15) + (heat > 0.4) + (heat > 0.75));
	put_label(out, function->name);
	fprintf(out, "\\n%s",
		share_cell(weight, rank_weight(summary->rank, &summary->profile.sum)).text);
	if (figures->timed)
		fprintf(out, ", %s", time_cell((double)figures->self).text);
	fputs("\"]\n", out);
}

static double edge_weight(const struct summary *summary, const struct edge *edge)
{
	return (double)(summary->rank == RANK_SELF ? edge->figures.total : edge->figures.calls);
}

/* Under a twentieth of the callee's calls and of its time. */
static bool is_slight(const struct edge *edge, const struct ranked *callee)
{
	return edge->figures.calls < callee->figures->calls / 20 &&
	       edge->figures.total <= callee->figures->total / 20;
}

static void write_edges(FILE *out, const struct sketch *sketch, const struct ranked *function,
			double heaviest)
{
	for (size_t i = 0, drawn = 0; i < function->callers.count && drawn < MAX_CALLERS; i++) {
		const struct edge *edge = function->callers.list[i];
		const struct ranked *caller = &sketch->summary->functions[edge->caller];

		if (!is_drawn(sketch, caller) || (drawn && is_slight(edge, function)))
			continue;
		fprintf(out, "n%zu -> n%zu [label=\" %s\" penwidth=%.1f]\n", caller->position + 1,
			function->position + 1, count_cell(edge->figures.calls).text,
			0.8 + 3 * edge_weight(sketch->summary, edge) / heaviest);
		drawn++;
	}
}

static void write_graph(FILE *out, const struct sketch *sketch)
{
	const struct summary *summary = sketch->summary;
	double heaviest = 1;

	for (size_t i = 0; i < summary->profile.edge_count; i++)
		if (edge_weight(summary, &summary->profile.edges[i]) > heaviest)
			heaviest = edge_weight(summary, &summary->profile.edges[i]);

	/* Every browser has a font as wide as Courier, so the names fit their boxes. */
	fputs("digraph calls {\n"
	      "graph [bgcolor=transparent nodesep=0.18 ranksep=0.3]\n"
	      "node [shape=box style=rounded fontname=Courier fontsize=11 margin=\"0.09,0.05\"]\n"
	      "edge [fontname=Courier fontsize=9 arrowsize=0.6]\n",
	      out);
	for (size_t i = 0; i < sketch->count; i++)
		write_node(out, summary, sketch->nodes[i]);
	for (size_t i = 0; i < sketch->count; i++)
		write_edges(out, sketch, sketch->nodes[i], heaviest);
	fputs("}\n", out);
}

/* Files, unlike pipes, cannot fill up while each side waits for the other. */
static const char *run_dot(FILE *in, FILE *out)
{
	char *const arguments[] = { "dot", "-q", "-Tsvg", NULL };
	posix_spawn_file_actions_t actions;
	int error, status;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(in), STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fileno(out), STDOUT_FILENO);
	error = posix_spawnp(&child, "dot", &actions, NULL, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		return error == ENOENT ? "it is not in PATH; install Graphviz" : strerror(error);
	if (waitpid(child, &status, 0) < 0)
		return strerror(errno);
	return status ? "it ended with an error" : NULL;
}

static const char *draw(struct drawing *drawing, const struct sketch *sketch, FILE *in, FILE *out)
{
	struct buffer svg = {};
	const char *problem;

	write_graph(in, sketch);
	if (fseek(in, 0, SEEK_SET))
		return strerror(errno);
	problem = run_dot(in, out);
	if (problem)
		return problem;
	if (!lseek(fileno(out), 0, SEEK_SET) && !read_regular(fileno(out), &svg)) {
		const char *start;

		buffer_add(&svg, "", 1);
		start = strstr((char *)svg.data, "<svg");
		drawing->svg = start ? must(strdup(start)) : NULL;
	}
	buffer_free(&svg);
	return drawing->svg ? NULL : "it wrote no SVG";
}

void drawing_init(struct drawing *drawing, const struct summary *summary,
		  const struct extent *extent, struct findings *findings)
{
	struct sketch sketch = { .summary = summary };
	const char *problem;
	FILE *in, *out;

	*drawing = (struct drawing){};
	choose_nodes(&sketch, extent);
	if (!summary->profile.edge_count || !sketch.count)
		return;
	in = tmpfile();
	out = tmpfile();
	problem = in && out ? draw(drawing, &sketch, in, out) : strerror(errno);
	if (in)
		fclose(in);
	if (out)
		fclose(out);
	if (problem) {
		findings_add(findings, FINDING_WARNING, "cannot draw the call graph with dot: %s",
			     problem);
		drawing->note = xasprintf("Cannot be drawn with dot: %s.", problem);
	} else {
		drawing->note = xasprintf(
			"%zu of %zu functions: the hottest, and the paths to them. A box shows the function's own share, and an arrow its calls.",
			sketch.count, summary->count);
	}
}

void drawing_free(struct drawing *drawing)
{
	free(drawing->svg);
	free(drawing->note);
}
