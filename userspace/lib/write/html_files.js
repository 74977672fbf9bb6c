// SPDX-License-Identifier: GPL-2.0
// Reads the files that html_sources.c wrote, each when it is first needed, and has what the tree,
// the listing and the viewer share. Their scripts follow this one, in that order, as one program.
"use strict";

// As in enum point_kind.
const KINDS = ["lines", "functions", "branches", "conditions", "counters"];

const { files, tests, patch } = readJson("index");
const filesByName = new Map(files.map(file => [file.name, file]));

files.forEach((file, number) => { file.number = number; });
for (const [number, ...lines] of patch)
	files[number].patched = new Set(lines);

function addressOf(file, line) {
	return `#file=${encodeURIComponent(file.name).replaceAll("%2F", "/")}${line ? `&line=${line}` : ""}`;
}

function linkTo(file, line, className, ...children) {
	return Object.assign(make("a", className, ...children), { href: addressOf(file, line) });
}

const timesText = count => count === 1 ? "once" : `${countText(count)} times`;

// As in cover_cell(), only all is 100%, and only none is 0%.
function percentText(hit, total) {
	const percent = 100 * hit / total;

	return `${(hit && hit < total ? Math.min(Math.max(percent, 0.1), 99.9) : percent).toFixed(1)}%`;
}

const dataOf = file => file.data ??= readJson(`file${file.number}`);
const textOf = file => file.text ??= dataOf(file).text.split("\n");

// What is known of each line that holds code, by its number.
function factsOf(file) {
	if (file.facts)
		return file.facts;

	const data = dataOf(file), facts = new Map();
	const at = line => facts.get(line) ??
		facts.set(line, { functions: [], branches: [], conditions: [], tests: [] }).get(line);

	for (const [line, count, list] of data.lines)
		Object.assign(at(line), { count, tests: data.testLists[list] ?? [] });
	for (const [line, count, name] of data.functions)
		at(line).functions.push({ count, name });
	for (const [line, count] of data.branches)
		at(line).branches.push({ count });
	for (const [line, count, decision, term, isFalse] of data.conditions)
		at(line).conditions.push({ count, decision, term, isFalse });
	return file.facts = facts;
}

const taken = outcomes => outcomes.filter(outcome => outcome.count).length;
const allTaken = outcomes => outcomes.every(outcome => outcome.count);

// The line's class in the style sheet, or "" if it has no count.
function stateOf(facts) {
	if (facts?.count === undefined)
		return "";
	if (!facts.count)
		return "missed";
	return allTaken(facts.branches) && allTaken(facts.conditions) ? "ran" : "partly";
}
