// SPDX-License-Identifier: GPL-2.0
// Shows the file and the line that the address names, in front of the report. It moves from one
// miss to the next, and turns the places that the report's tables name into links.

const PROBLEMS = {
	changed: "has changed since the build, so the counts do not fit its lines. Build and test again, " +
		 "or write the report with the sources that were built.",
	missing: "was not found when this page was written. Give the sources' folder with --root.",
	bare: "has no .gcno that fits, so its lines are not known. Give the matching tree with --build-dir.",
};

const viewer = document.getElementById("viewer"), report = document.querySelector("main");
const pane = document.getElementById("listing"), stops = document.getElementById("stops");
const footer = viewer.querySelector("footer"), side = viewer.querySelector("aside");
const reportExplorer = new Explorer(document.getElementById("sources"));
const now = { file: null, line: 0, listing: null };
let sideExplorer;

function makeLegend(file) {
	const keys = [["ran", "ran"], ["partly", "ran, with a missed branch or condition"], ["missed", "never ran"]];

	if (file.patched)
		keys.push(["patched", "in the patch"]);
	return make("div", "chips", ...keys.map(([state, text]) => make("span", `chip ${state}`, text)),
		    make("small", "", "Click a line for its details."));
}

function showFile(file, name) {
	const figures = shownKinds.filter(kind => file?.hits[kind][1])
		.map(kind => `${percentText(...file.hits[kind])} of ${KINDS[kind]}`);

	now.listing?.observer.disconnect();
	now.listing = file && !file.problem ? new Listing(file, pane) : null;
	if (!now.listing)
		pane.replaceChildren(make("p", "findings", make("code", "", name), " ",
					  file ? PROBLEMS[file.problem] : "is not in this report."));
	viewer.querySelector("h2").replaceChildren(make("code", "", name), make("small", "", figures.join(", ")));
	pane.scrollTop = 0;
	sideExplorer ??= new Explorer(side);
	if (file)
		sideExplorer.select(file);
}

function showLine(line) {
	const row = now.listing?.row(line);

	pane.querySelector(".chosen")?.classList.remove("chosen");
	now.line = row ? line : 0;
	footer.hidden = !now.listing;
	if (!row)
		return now.listing && footer.replaceChildren(makeLegend(now.file));
	footer.replaceChildren(...describeLine(now.file, line));
	row.classList.add("chosen");

	const { top, bottom } = row.getBoundingClientRect(), frame = pane.getBoundingClientRect();

	if (top < frame.top + pane.firstChild.offsetHeight || bottom > frame.bottom)
		row.scrollIntoView({ block: "center" });
}

function followAddress() {
	const address = new URLSearchParams(location.hash.slice(1)), name = address.get("file");
	const file = filesByName.get(name), open = name !== null;

	viewer.hidden = !open;
	viewer.classList.remove("browsing");
	report.inert = open;
	if (open && (!file || file !== now.file))
		showFile(file, name);
	now.file = file;
	if (!open)
		return;
	showLine(Number(address.get("line")));
	pane.focus({ preventScroll: true });
}

// Moves within a file leave no trail, so that Back leads to where the reader came from.
function go(file, line) {
	history[file === now.file ? "replaceState" : "pushState"](null, "", addressOf(file, line));
	followAddress();
}

// The lines to stop at. Of missed lines with no other code between them, that is only the first.
function missesOf(file) {
	const misses = [];
	let inRun = false;

	if (file.problem || (stops.value === "patch" && !file.patched))
		return misses;
	for (const [line] of dataOf(file).lines) {
		const state = stops.value !== "patch" || file.patched.has(line) ? stateOf(factsOf(file).get(line)) : "";

		if (line >= 1 && line <= textOf(file).length &&
		    (state === "missed" ? !inRun : state === "partly" && stops.value !== "lines"))
			misses.push(line);
		inRun = state === "missed";
	}
	return misses;
}

// @step is 1 or -1. After the last file comes the first.
function goToMiss(step) {
	const start = now.file?.number ?? 0;

	for (let turn = 0; turn <= files.length; turn++) {
		const file = files.at((start + step * turn) % files.length);
		const misses = missesOf(file).filter(line => turn || step * (line - now.line) > 0);

		if (misses.length)
			return go(file, misses.at(step > 0 ? 0 : -1));
	}
	footer.hidden = false;
	footer.replaceChildren("The files that can be shown have no such miss.");
}

function startSearch() {
	viewer.classList.toggle("browsing", !viewer.hidden);
	(viewer.hidden ? reportExplorer : sideExplorer).search.select();
}

const KEYS = new Map([
	["n", () => goToMiss(1)],
	["p", () => goToMiss(-1)],
	["/", startSearch],
	["Escape", () => { if (!viewer.hidden) location.hash = "report"; }],
]);

// Links a text such as "dir.c:12" to that line.
function linkPlace(element) {
	const [, name, line] = /^(.*):(\d+)$/.exec(element.textContent) ?? [];

	if (filesByName.has(name))
		element.replaceChildren(linkTo(filesByName.get(name), line, "", element.textContent));
}

// Links a file's row, and the ranges in its details, such as "lines 3-7, 12".
function linkFile(body) {
	const [name, ...details] = body.querySelectorAll("code");
	const file = filesByName.get((body.querySelector(".folder")?.textContent ?? "") + name.textContent);

	if (!file)
		return;
	name.replaceChildren(linkTo(file, 0, "", name.textContent));
	for (const detail of details.filter(({ textContent }) => textContent.startsWith("lines ")))
		detail.replaceChildren(...detail.textContent.split(/(\d[\d-]*)/).map((part, index) =>
			index % 2 ? linkTo(file, parseInt(part), "", part) : part));
}

for (const table of report.querySelectorAll("table")) {
	if (table.tHead.rows[0].cells[0].textContent === "file")
		[...table.tBodies].forEach(linkFile);
	else
		table.querySelectorAll("tbody th > code, tbody th > small").forEach(linkPlace);
}

if (!patch.length)
	stops.querySelector("[value=patch]").remove();
stops.addEventListener("change", () => pane.focus());
document.getElementById("next").addEventListener("click", KEYS.get("n"));
document.getElementById("previous").addEventListener("click", KEYS.get("p"));
document.getElementById("show-files").addEventListener("click", () => viewer.classList.toggle("browsing"));
// A link to the place that is shown already changes no address.
side.addEventListener("click", event => event.target.closest("a")?.hash === location.hash && followAddress());
pane.addEventListener("click", event => {
	const line = event.target.closest("[data-line]")?.dataset.line;

	if (!line || event.ctrlKey || event.metaKey || (!event.target.closest("a") && !getSelection().isCollapsed))
		return;
	event.preventDefault();
	go(now.file, line);
});
addEventListener("keydown", event => {
	if (!KEYS.has(event.key) || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input"))
		return;
	event.preventDefault();
	KEYS.get(event.key)();
});
addEventListener("hashchange", followAddress);
followAddress();
