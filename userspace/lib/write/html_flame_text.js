// SPDX-License-Identifier: GPL-2.0
// The words and colours of the flame graph: what a frame says, its details, and the legend.

const HUES = [22, 50, 345, 150, 190, 265];
const COUNTED = { [SAMPLED]: "sample", [BLOCKED]: "sleep", [RUNNABLE]: "delay" };
const MEANINGS = { blocked: "asleep, until something woke it", runnable: "ready to run, but with no CPU" };

// The least change for each shade, as a part of the greater side.
const SHADES = [0.05, 0.25, 0.6];

const functions = [...subjects.values()].filter(({ kind }) => kind === "function");
const ownImages = [...new Set(functions.filter(({ own }) => own).map(({ image }) => image))];
const hueOf = image => HUES[ownImages.indexOf(image) % HUES.length];

// A function has the same shade wherever it is, and seldom that of its neighbours.
const hueShiftOf = name => [...name].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 251, 0) % 19 - 9;

// As in time_cell().
function timeText(time) {
	let unit = 0;

	for (; time >= 999.5 && unit < 3; unit++)
		time /= 1000;
	return `${time.toFixed(unit ? (time < 99.95) + (time < 9.995) : 0)} ${["ns", "us", "ms", "s"][unit]}`;
}

const shareText = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
const timesText = times => times.map(timeText).join(" \u2192 ");
const countsText = (counts, noun) =>
	`${counts.map(countText).join(" \u2192 ")} ${noun}${counts.at(-1) === 1 ? "" : "s"}`;

// The change in time, and then in proportion.
function changeTexts([before, after]) {
	const sign = after < before ? "-" : "+", size = Math.abs(after - before);

	if (!size)
		return ["no change"];
	return [sign + timeText(size), !before ? "new" : !after ? "gone" : sign + shareText(size, before)];
}

function shadeOf([before, after]) {
	const shade = SHADES.filter(least => Math.abs(after - before) >= least * Math.max(before, after)).length;

	return shade ? `${after > before ? "more" : "less"}${shade}` : "same";
}

function classesOf(frame) {
	const { kind, own, matches } = frame.subject;
	const colour = comparing ? shadeOf(frame.time) : WAITS[frame.measure]?.name ?? "running";

	return `${colour} ${kind !== "function" ? "group" : own ? "own" : "other"}${matches ? " match" : ""}`;
}

// What follows the name in a frame, as far as there is room. A count must be of this frame alone.
function figuresOf(frame, root) {
	if (comparing)
		return changeTexts(frame.time);

	const figures = [shareText(frame.width, root.width), timeText(frame.width)];

	if (WAITS[frame.measure])
		figures.push(countsText(frame.count, COUNTED[frame.measure]));
	else if (frame.measure === TIMED && frame.selfCount[0])
		figures.push(countsText(frame.selfCount, "call"));
	else if (frame.calls?.[0] && !frame.sharesCalls && root.subject.kind === "all")
		figures.push(countsText(frame.calls, "call"));
	return figures;
}

function describeCalls(frame) {
	const { caller, calls, subject } = frame, facts = [];

	if (frame.measure === TIMED && sum(frame.selfCount))
		facts.push([countsText(frame.selfCount, "call"), " on this path"]);
	else if (caller && calls)
		facts.push([countsText(calls, "call"), " from ", make("code", "", caller.name)]);
	if (sum(subject.calls))
		facts.push([countsText(subject.calls, "call"), " in all"]);
	return facts;
}

// Each fact is a figure, and then the words after it.
function describeTime(frame, root) {
	const facts = [comparing ? [timesText(frame.time), ` (${changeTexts(frame.time).join(", ")})`] :
				   [timeText(frame.width), ` (${shareText(frame.width, root.width)})`]];

	if (frame.subject.kind === "function")
		facts.push([timesText(frame.self), " self"]);
	if (COUNTED[frame.measure])
		facts.push([countsText(frame.count, COUNTED[frame.measure])]);
	if (WAITS[frame.measure] && !comparing && frame.count[0])
		facts.push([timeText(frame.width / frame.count[0]), " each"]);
	return facts;
}

function describeFrame(frame, root) {
	const { kind, name, image, row } = frame.subject, title = make("code", "", name);
	const hasRow = !comparing && document.getElementById(`f${row}`);
	const facts = [...describeTime(frame, root), ...describeCalls(frame)];

	return [
		make("div", "", hasRow ? Object.assign(make("a", "", title), { href: `#f${row}` }) : title,
		     make("small", "", kind === "wait" ? MEANINGS[name] : kind === "task" ? kind : image)),
		make("div", "", ...facts.map(([figure, ...words]) => make("span", "", make("b", "", figure), ...words))),
	];
}

function describeMatches(matches, root) {
	const times = sides.map((_, side) => sum(matches.map(frame => frame.time[side])));

	if (!matches.length)
		return "No match";
	return `Matched: ${comparing ? `${timesText(times)} (${changeTexts(times).join(", ")})` :
				       `${timeText(times[0])} (${shareText(times[0], root.width)})`}`;
}

function makeKey(classes, text, image) {
	const swatch = make("i", classes);

	if (image)
		swatch.style.setProperty("--image", hueOf(image));
	return make("span", "", swatch, make("bdi", "", text));
}

function makeLegend(view) {
	const hasOthers = functions.some(({ own }) => !own);

	if (comparing)
		return [makeKey("less3", "less time"), makeKey("same", "the same"), makeKey("more3", "more time"),
			make("span", "", `A width is the sum of both runs.${hasOthers ? " Your code is bold." : ""}`)];

	const keys = WAITS[view.measures[0]] ?
		Object.values(WAITS).map(({ name }) => makeKey(`${name} own`, name)) :
		ownImages.slice(0, HUES.length).map(image => makeKey("running own", image, image));
	const pale = `${WAITS[view.measures[0]]?.name ?? "running"} other`;

	return hasOthers ? [...keys, makeKey(pale, "the rest of the kernel")] : keys;
}
