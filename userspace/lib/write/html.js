// SPDX-License-Identifier: GPL-2.0
// Without this script the page still shows everything, unfolded and in its first order.
"use strict";

const FIRST_ROWS = 15;
const names = new Intl.Collator(undefined, { numeric: true });

// Each row and its details make one tbody, so they move and hide together.
const nameOf = body => body.querySelector("code").textContent;
const valueOf = (body, column) => Number(body.rows[0].cells[column].dataset.value ?? NaN);

function sortBy(table, heading) {
	const column = heading.cellIndex, now = heading.getAttribute("aria-sort");
	const sign = (now ? now === "descending" : column === 0) ? 1 : -1;
	const keyed = [...table.tBodies].map(body =>
		[column ? valueOf(body, column) : nameOf(body), body]);

	// Empty cells stay last in both directions.
	keyed.sort(([a], [b]) => column ? isNaN(a) - isNaN(b) || sign * (a - b) || 0 :
					  sign * names.compare(a, b));
	for (const [, body] of keyed)
		table.append(body);
	for (const other of heading.parentNode.cells)
		other.removeAttribute("aria-sort");
	heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

// Gives a long table a search box and a button, and returns what brings it up to date.
function shorten(table) {
	const tools = document.createElement("div");
	const search = tools.appendChild(document.createElement("input"));
	const more = tools.appendChild(document.createElement("button"));
	let whole = false;

	function update() {
		const word = search.value.toLowerCase();
		let found = 0;

		for (const body of table.tBodies)
			body.hidden = !body.rows[0].cells[0].textContent.toLowerCase().includes(word) ||
				      (++found > FIRST_ROWS && !whole);
		more.textContent = whole ? `Show ${FIRST_ROWS}` : `Show all ${found}`;
		more.hidden = found <= FIRST_ROWS;
	}

	tools.className = "tools";
	Object.assign(search, { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
	search.addEventListener("input", update);
	more.addEventListener("click", () => { whole = !whole; update(); });
	table.addEventListener("reveal", () => { whole = true; search.value = ""; update(); });
	table.parentNode.before(tools);
	update();
	return update;
}

function fold(body) {
	const row = body.rows[0];

	body.classList.add("folds");
	body.classList.toggle("open", body === body.parentNode.tBodies[0]);
	row.tabIndex = 0;
	row.addEventListener("click", event => event.target.closest("a") || body.classList.toggle("open"));
	row.addEventListener("keydown", event => event.key === "Enter" && event.target === row && row.click());
}

function reveal() {
	const body = document.getElementById(location.hash.slice(1));

	if (body?.tagName !== "TBODY")
		return;
	if (body.hidden)
		body.parentNode.dispatchEvent(new Event("reveal"));
	body.classList.add("open");
	body.scrollIntoView({ block: "center" });
}

for (const table of document.querySelectorAll("table")) {
	const bodies = [...table.tBodies];
	const update = bodies.length > FIRST_ROWS ? shorten(table) : null;

	bodies.filter(body => body.rows.length > 1).forEach(fold);
	for (const heading of table.tHead.rows[0].cells)
		heading.addEventListener("click", () => { sortBy(table, heading); update?.(); });
}

document.documentElement.classList.remove("loading");

// Graphviz titles each part with its id, which would show as a tooltip.
for (const title of document.querySelectorAll("svg title"))
	title.remove();
for (const node of document.querySelectorAll("svg .node"))
	node.addEventListener("click", () => { location.hash = `f${node.id.slice(1)}`; reveal(); });

// Where the graph is wider than the screen, start at the hottest function.
const hottest = document.querySelector("svg .node");

hottest?.closest(".frame").scrollBy(hottest.getBoundingClientRect().left - innerWidth / 3, 0);

addEventListener("hashchange", reveal);
reveal();
