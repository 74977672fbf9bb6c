// SPDX-License-Identifier: GPL-2.0
// The tree of folders with their coverage, and the search of names and text that replaces it.
// The report has one such tree, and the viewer has another.

const OPEN_ROWS = 25;
const MOST_RESULTS = 200;
const RESULT_CONTEXT = 24;
const PROBLEM_TAGS = { changed: "changed", missing: "missing", bare: "no .gcno" };

const newFolder = label => ({ label, folders: new Map(), files: [], hits: KINDS.map(() => [0, 0]) });

// A folder that holds only another folder shares its row.
function joinFolders(folder) {
	while (folder.label && folder.folders.size === 1 && !folder.files.length) {
		const [only] = folder.folders.values();

		Object.assign(folder, only, { label: folder.label + only.label });
	}
	folder.folders.forEach(joinFolders);
}

function sortIntoFolders() {
	const top = newFolder("");

	for (const file of files) {
		const parts = file.name.split(/(?<=\/)/);

		file.label = parts.pop();
		file.path = [top];
		for (const part of parts) {
			const { folders } = file.path.at(-1);

			if (!folders.has(part))
				folders.set(part, newFolder(part));
			file.path.push(folders.get(part));
		}
		file.path.at(-1).files.push(file);
		for (const { hits } of file.path)
			file.hits.forEach(([hit, total], kind) => { hits[kind][0] += hit; hits[kind][1] += total; });
	}
	// What lies outside the repository comes after the user's own folders.
	top.folders = new Map([...top.folders].sort(([a], [b]) => (a === "/") - (b === "/")));
	joinFolders(top);
	return top;
}

const topFolder = sortIntoFolders();
const shownKinds = [...KINDS.keys()].filter(kind => topFolder.hits[kind][1]);

function makeFigure([hit, total]) {
	if (!total)
		return make("span", "figure");

	const share = hit / total, fill = make("i");

	fill.style.width = `${100 * share}%`;
	return make("span", "figure", make("small", "", `${hit}/${total}`), make("b", "", percentText(hit, total)),
		    make("span", `bar ${share >= 0.75 ? "high" : share >= 0.4 ? "middle" : "low"}`, fill));
}

function fillRow(row, item, label, depth) {
	const name = make("span", "name", make("code", "", label));

	if (item.problem)
		name.append(make("span", "tag", PROBLEM_TAGS[item.problem]));
	if (item.patched)
		name.append(make("span", "tag patch", "patch"));
	name.title = label;
	row.style.setProperty("--depth", depth);
	row.append(name, ...shownKinds.map(kind => makeFigure(item.hits[kind])));
	return row;
}

function makeResult(file, number, match) {
	const { input: text, index: start } = match, end = start + match[0].length;
	const before = text.slice(0, start).trimStart();

	return linkTo(file, number, `result ${stateOf(factsOf(file).get(number))}`,
		      make("small", "", `${file.name}:${number}`),
		      make("code", "", before.length > RESULT_CONTEXT ? `\u2026${before.slice(-RESULT_CONTEXT)}` : before,
			   make("mark", "", match[0]), text.slice(end, end + 200)));
}

// Yields a row for each file whose name has the word, and then for each line that has it.
function* findWord(word) {
	const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");

	for (const file of files)
		if (pattern.test(file.name))
			yield fillRow(linkTo(file, 0, "row"), file, file.name, 0);
	for (const file of files) {
		if (file.problem || !pattern.test(dataOf(file).text))
			continue;
		for (const [index, text] of textOf(file).entries()) {
			const match = pattern.exec(text);

			if (match)
				yield makeResult(file, index + 1, match);
		}
	}
}

class Explorer {
	search = Object.assign(make("input"), {
		type: "search", placeholder: "Search names and text ( / )", ariaLabel: "Search names and text",
	});
	tree = make("div", "tree");
	results = make("div", "results");
	rows = new Map(); // of the files and folders that have been shown

	constructor(parent) {
		const heading = make("div", "row heading", make("span", "name", "file"),
				     ...shownKinds.map(kind => make("span", "figure", KINDS[kind])));

		parent.append(make("div", "tools", this.search),
			      make("div", "frame explorer", heading, this.tree, this.results));
		this.addRows(this.tree, topFolder, 0);
		this.openFirstFolders();
		this.search.addEventListener("input", () => this.showResults());
		this.search.addEventListener("keydown", event =>
			event.key === "Enter" && this.results.querySelector("a")?.click());
	}

	addRows(parent, folder, depth) {
		for (const inner of folder.folders.values()) {
			const element = make("details", "", fillRow(make("summary", "row"), inner, inner.label, depth));

			this.rows.set(inner, { element, depth });
			element.addEventListener("toggle", () => element.open && this.open(inner));
			parent.append(element);
		}
		for (const file of folder.files) {
			const element = fillRow(linkTo(file, 0, "row"), file, file.label, depth);

			this.rows.set(file, { element });
			parent.append(element);
		}
	}

	// A folder gets its rows when it first opens.
	open(folder) {
		const { element, depth } = this.rows.get(folder);

		if (element.children.length === 1)
			this.addRows(element, folder, depth + 1);
		element.open = true;
	}

	// Opens the outer folders first, as long as the tree stays short. A lone folder always opens.
	openFirstFolders() {
		const queue = [...topFolder.folders.values()];

		for (const folder of queue) {
			if (this.rows.size > 1 && this.rows.size + folder.folders.size + folder.files.length > OPEN_ROWS)
				continue;
			this.open(folder);
			queue.push(...folder.folders.values());
		}
	}

	select(file) {
		for (const folder of file.path)
			if (this.rows.has(folder))
				this.open(folder);

		const { element } = this.rows.get(file);

		this.tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
		element.setAttribute("aria-current", "page");
		element.scrollIntoView({ block: "nearest" });
	}

	showResults() {
		const word = this.search.value;

		this.tree.hidden = Boolean(word);
		this.results.replaceChildren();
		if (!word)
			return;
		for (const row of findWord(word)) {
			if (this.results.childElementCount === MOST_RESULTS)
				return this.results.append(make("p", "", `These are the first ${MOST_RESULTS} matches.`));
			this.results.append(row);
		}
		if (!this.results.firstChild)
			this.results.append(make("p", "", "Nothing matches."));
	}
}
