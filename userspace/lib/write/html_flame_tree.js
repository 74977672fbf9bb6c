// SPDX-License-Identifier: GPL-2.0
// Reads the stacks that html_flame.c wrote, and builds the tree that a flame graph draws.
// html_flame_text.js and html_flame.js follow this script, as one module.

// As in enum profbuf_measure.
const [SAMPLED, BLOCKED, RUNNABLE, TIMED] = [0, 1, 2, 3];

// One profile, or the two of a comparison. A list of figures has one for each side.
const sides = readJson("stacks"), comparing = sides.length > 1;
const zeros = () => sides.map(() => 0);
const sum = figures => figures.reduce((a, b) => a + b, 0);

// A subject is what a frame stands for: a function, a task, a kind of waiting, or everything.
// The two sides share the subjects that have the same names.
const subjects = new Map();

function subjectOf(kind, name, image = "") {
	const key = JSON.stringify([kind, name, image]);

	if (!subjects.has(key))
		subjects.set(key, { kind, name, image, own: false, calls: zeros(), callsFrom: new Map() });
	return subjects.get(key);
}

function readSubjects(side, number) {
	side.actors = side.actors.map(([name, isTask]) => subjectOf(isTask ? "task" : "context", name));
	side.functions = side.functions.map(([name, image, own, calls, row]) => {
		const subject = subjectOf("function", name, image);

		subject.own ||= Boolean(own);
		subject.calls[number] += calls;
		subject.row = row;
		return subject;
	});
	for (const [from, to, count] of side.calls) {
		const caller = side.functions[from], { callsFrom } = side.functions[to];

		if (!callsFrom.has(caller))
			callsFrom.set(caller, zeros());
		callsFrom.get(caller)[number] += count;
	}
}

// A path is "outside" until it reaches the user's code.
function readPaths(side) {
	const paths = [];

	for (const [back, index] of side.paths) {
		const parent = back ? paths.at(-back) : null;
		const subject = (parent ? side.functions : side.actors)[index];

		paths.push({ parent, subject, actor: parent?.actor ?? subject,
			     outside: !parent || (parent.outside && !subject.own) });
	}
	side.paths = paths;
}

sides.forEach(readSubjects);
sides.forEach(readPaths);

// The graphs that there is time for. One with two measures has a branch for each.
const views = [
	{ title: "Measured time", measures: [TIMED] },
	{ title: "CPU time", measures: [SAMPLED] },
	{ title: "Waiting", measures: [BLOCKED, RUNNABLE] },
].filter(({ measures }) => sides.some(({ costs }) =>
	measures.some(measure => costs[measure].some(([, , time]) => time))));

const WAITS = { [BLOCKED]: subjectOf("wait", "blocked"), [RUNNABLE]: subjectOf("wait", "runnable") };

// Those who have time in @view, with the most first.
function actorsOf(view) {
	const times = new Map();

	for (const { costs, paths } of sides)
		for (const [index, , time] of view.measures.flatMap(measure => costs[measure]))
			times.set(paths[index].actor, (times.get(paths[index].actor) ?? 0) + time);
	return [...times].filter(([, time]) => time).sort(([, a], [, b]) => b - a).map(([actor]) => actor);
}

// "time" and "count" include the callees. "self" and "selfCount" are of the stacks that end here.
class Frame {
	time = zeros();
	count = zeros();
	self = zeros();
	selfCount = zeros();
	children = [];
	#bySubject;

	constructor(subject, parent, measure) {
		Object.assign(this, { subject, parent, measure, depth: parent ? parent.depth + 1 : 0 });
	}

	child(subject, measure) {
		this.#bySubject ??= new Map();
		if (!this.#bySubject.has(subject)) {
			this.children.push(new Frame(subject, this, measure));
			this.#bySubject.set(subject, this.children.at(-1));
		}
		return this.#bySubject.get(subject);
	}

	// The width is the time of both sides, so that a path shows even if only one side has it.
	addUp() {
		this.time = [...this.self];
		this.count = [...this.selfCount];
		for (const child of this.children) {
			child.addUp();
			child.time.forEach((time, side) => { this.time[side] += time; });
			child.count.forEach((count, side) => { this.count[side] += count; });
		}
		this.width = sum(this.time);
		this.children = this.children.filter(child => child.width)
			.sort((a, b) => b.width - a.width || (a.subject.name < b.subject.name ? -1 : 1));
	}

	// Calls @visit for this frame and those below it, but not below one for which it gives true.
	walk(visit) {
		if (!visit(this))
			for (const child of this.children)
				child.walk(visit);
	}

	holds(frame) {
		while (frame.depth > this.depth)
			frame = frame.parent;
		return frame === this;
	}

	get caller() {
		return this.parent?.subject.kind === "function" ? this.parent.subject : null;
	}

	// Calls are counted for a caller and its callee, and not for a whole path.
	get calls() {
		return this.caller ? this.subject.callsFrom.get(this.caller) : this.subject.calls;
	}
}

// Marks each frame whose count of calls covers another frame too.
function markSharedCalls(root) {
	const seen = new Map();

	root.walk(frame => {
		for (const calls of new Set([frame.calls, frame.subject.calls]))
			seen.set(calls, (seen.get(calls) ?? 0) + 1);
	});
	root.walk(frame => { frame.sharesCalls = seen.get(frame.calls) > 1; });
}

// @only is the one actor to show, if any. Without @callers, each stack begins in the user's code.
function buildTree({ view, byActor, only, callers }) {
	const root = new Frame(only ?? subjectOf("all", "all"), null, view.measures.length > 1 ? null : view.measures[0]);

	for (const measure of view.measures) {
		const base = WAITS[measure] ? root.child(WAITS[measure], measure) : root, frames = new Map();

		function frameOf(path) {
			if (!frames.has(path)) {
				const above = path.parent ? frameOf(path.parent) : base;
				const shown = path.parent ? callers || !path.outside : byActor;

				frames.set(path, shown ? above.child(path.subject, measure) : above);
			}
			return frames.get(path);
		}

		sides.forEach(({ costs, paths }, side) => {
			for (const [index, count, time] of costs[measure]) {
				if (only && paths[index].actor !== only)
					continue;
				frameOf(paths[index]).self[side] += time;
				frameOf(paths[index]).selfCount[side] += count;
			}
		});
	}
	root.addUp();
	markSharedCalls(root);
	return root;
}

// The outermost frames whose names hold @word. No moment of time is in two of them, however deep
// a recursion is. Every frame also learns whether it matches, and whether anything below it does.
function findMatches(root, word) {
	const outermost = [];

	for (const subject of subjects.values())
		subject.matches = word !== "" && subject.kind !== "all" && subject.kind !== "wait" &&
				  subject.name.toLowerCase().includes(word.toLowerCase());
	root.walk(frame => {
		frame.leadsToMatch = false;
		for (let at = frame.subject.matches && frame; at && !at.leadsToMatch; at = at.parent)
			at.leadsToMatch = true;
	});
	root.walk(frame => frame.subject.matches ? outermost.push(frame) : !frame.leadsToMatch);
	return outermost.sort((a, b) => b.width - a.width);
}
