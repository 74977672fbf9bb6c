// SPDX-License-Identifier: GPL-2.0
// Draws the flame graph, and acts on the mouse, the keys and the controls. Only the frames that are
// wide enough to see become elements, so the size of the tree hardly matters.

const LEAST_PIXELS = 2;
const PIXELS_FOR_NAME = 24;
const PIXELS_FOR_FIGURES = 60;
const MOST_FRAMES = 4000;

const section = document.getElementById("flame");
const [tabs, actorMenu, callersBox, search, found, graph, details, legend] =
	["views", "actors", "callers", "search", "found", "graph", "details", "legend"]
		.map(name => document.getElementById(`flame-${name}`));

// What the controls say, and what is shown. "zoomed" fills the width, and the keys move "chosen".
const choice = { view: views[0], byActor: false, only: null, callers: false };
let actors, root, zoomed, chosen, described, matches, drawnWidth;
const elements = new Map(), framesByElement = new WeakMap();

function place(element, depth, left, width) {
	element.style.cssText = `--depth: ${depth}; left: ${100 * left}%; width: ${100 * width}%`;
	return element;
}

// @left and @width are parts of the graph's width.
function makeFrame(frame, left, width) {
	const element = place(make("div", classesOf(frame)), frame.depth, left, width);
	const { own, image, name } = frame.subject, pixels = width * drawnWidth;

	if (own) {
		element.style.setProperty("--image", hueOf(image));
		element.style.setProperty("--shift", hueShiftOf(name));
	}
	if (pixels >= PIXELS_FOR_NAME)
		element.append(make("bdi", "", name));
	if (pixels >= PIXELS_FOR_FIGURES)
		element.append(...figuresOf(frame, root).map(text => make("span", "", text)));
	Object.assign(element, { role: "treeitem", ariaLabel: name, ariaLevel: frame.depth + 1 });
	elements.set(frame, element);
	framesByElement.set(element, frame);
	return element;
}

// The callees that are too narrow share one block, so that they do not pass for self time.
function makeRest(frames, left, width) {
	const { parent, depth } = frames[0], match = frames.some(frame => frame.leadsToMatch);
	const element = place(make("div", `rest${match ? " match" : ""}`), depth, left, width);

	element.title = `${countsText([frames.length], "frame")} too narrow to draw`;
	framesByElement.set(element, parent);
	return element;
}

// The width that a frame needs to be drawn. It grows if that would be too many frames.
function leastWidth() {
	for (let least = zoomed.width * LEAST_PIXELS / drawnWidth; ; least *= 2) {
		let count = 0;

		zoomed.walk(frame => frame.width < least || ++count > MOST_FRAMES);
		if (count <= MOST_FRAMES)
			return least;
	}
}

function draw() {
	drawnWidth = Math.max(graph.clientWidth, LEAST_PIXELS);

	const parts = [], least = leastWidth();
	let rows = 0;

	function add(frame, left) {
		const narrow = frame.children.filter(child => child.width < least);
		const rest = sum(narrow.map(child => child.width));

		parts.push(makeFrame(frame, left, frame.width / zoomed.width));
		rows = Math.max(rows, frame.depth + (rest >= least ? 2 : 1));
		for (const child of frame.children.filter(child => child.width >= least)) {
			add(child, left);
			left += child.width / zoomed.width;
		}
		if (rest >= least)
			parts.push(makeRest(narrow, left, rest / zoomed.width));
	}

	elements.clear();
	for (let frame = zoomed.parent; frame; frame = frame.parent) {
		parts.unshift(makeFrame(frame, 0, 1));
		parts[0].classList.add("above");
	}
	add(zoomed, 0);
	graph.style.setProperty("--rows", rows);
	graph.classList.toggle("searching", search.value !== "");
	graph.replaceChildren(...parts);
	while (!elements.has(chosen))
		chosen = chosen.parent;
	choose(chosen);
}

function showDetails(frame) {
	if (frame !== described)
		details.replaceChildren(...describeFrame(frame, root));
	described = frame;
}

function choose(frame) {
	document.getElementById("flame-chosen")?.removeAttribute("id");
	chosen = frame;
	elements.get(frame).id = "flame-chosen";
	showDetails(frame);
}

function zoom(frame) {
	zoomed = chosen = frame;
	draw();
}

// Chooses any frame of the tree, and zooms out or in no more than it takes to show it.
function goTo(frame) {
	const candidates = [];

	for (let at = frame; at && !at.holds(zoomed); at = at.parent)
		candidates.unshift(at.parent);
	for (const candidate of [...candidates, frame])
		if (!elements.has(frame) && (candidate === frame || frame.width * drawnWidth >= candidate.width * LEAST_PIXELS))
			zoom(candidate);
	choose(frame);
	elements.get(frame).scrollIntoView({ block: "nearest" });
}

function updateSearch() {
	matches = findMatches(root, search.value);
	found.textContent = search.value ? describeMatches(matches, root) : "";
	draw();
}

function rebuild() {
	root = zoomed = chosen = buildTree(choice);
	updateSearch();
}

function showView(view) {
	actors = actorsOf(view);
	choice.view = view;
	choice.only = actors.includes(choice.only) ? choice.only : null;
	views.forEach((other, index) => { tabs.children[index].ariaPressed = other === view; });
	actorMenu.replaceChildren(new Option("All tasks"), new Option("Split by task"));
	for (const actor of actors)
		actorMenu.add(new Option(actor.name));
	actorMenu.selectedIndex = choice.only ? 2 + actors.indexOf(choice.only) : Number(choice.byActor);
	legend.replaceChildren(...makeLegend(view), make("span", "hint", "Click a frame to zoom in, and one above it to zoom out."));
	rebuild();
}

// The next frame in the chosen one's row, within the zoom. @step is 1 or -1.
function neighbour(step) {
	const row = [];

	zoomed.walk(frame => frame.depth === chosen.depth && row.push(frame));
	return row[row.indexOf(chosen) + step];
}

const MOVES = new Map([
	["ArrowUp", () => chosen.parent],
	["ArrowDown", () => chosen.children.find(child => child.holds(zoomed)) ?? chosen.children[0]],
	["ArrowLeft", () => neighbour(-1)],
	["ArrowRight", () => neighbour(1)],
]);

function zoomOut() {
	zoomed = root;
	draw();
}

graph.addEventListener("keydown", event => {
	if (event.ctrlKey || event.metaKey || event.altKey)
		return;
	if (MOVES.has(event.key))
		goTo(MOVES.get(event.key)() ?? chosen);
	else if (event.key === "Enter")
		zoom(chosen);
	else if (event.key === "Escape")
		zoomOut();
	else
		return;
	event.preventDefault();
});

// The frame at an event, which may be on the name inside it.
const frameAt = ({ target }) => framesByElement.get(target) ?? framesByElement.get(target.parentNode);

graph.addEventListener("click", event => frameAt(event) && zoom(frameAt(event)));
graph.addEventListener("mousemove", event => showDetails(frameAt(event) ?? chosen));
graph.addEventListener("mouseleave", () => showDetails(chosen));

search.addEventListener("input", updateSearch);
search.addEventListener("keydown", event => {
	const at = matches.indexOf(chosen);

	if (event.key === "Enter" && matches.length)
		goTo(matches.at(event.shiftKey ? Math.max(at, 0) - 1 : (at + 1) % matches.length));
});

// Outside this section, the key belongs to the sources, if the page has any.
(document.getElementById("sources") ? section : window).addEventListener("keydown", event => {
	if (event.key !== "/" || event.target.matches("input[type=search]"))
		return;
	event.preventDefault();
	event.stopPropagation();
	search.focus();
	search.select();
});

actorMenu.addEventListener("change", () => {
	choice.byActor = actorMenu.selectedIndex === 1;
	choice.only = actors[actorMenu.selectedIndex - 2] ?? null;
	rebuild();
});

callersBox.parentNode.hidden = !sides.some(({ paths }) => paths.some(path => path.parent && path.outside));
callersBox.addEventListener("change", () => {
	choice.callers = callersBox.checked;
	rebuild();
});

for (const view of views)
	tabs.appendChild(make("button", "", view.title)).addEventListener("click", () => showView(view));
section.querySelector("[hidden].body").hidden = false;
showView(views[0]);
new ResizeObserver(() => graph.clientWidth !== drawnWidth && requestAnimationFrame(draw)).observe(graph);
