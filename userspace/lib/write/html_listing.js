// SPDX-License-Identifier: GPL-2.0
// Draws one file's text beside its counts, and the details of one line. A long file is drawn in
// blocks, each when it comes near the screen.

const BLOCK_LINES = 200;
// A file of up to so many lines is drawn whole, so that the browser can search and copy all of it.
const WHOLE_LINES = 3000;
const LONGEST_COLOURED = 2000;

const KEYWORDS = "asm auto bool break case char class const continue default do double else enum extern " +
	"float for goto if inline int long namespace register return short signed sizeof static struct " +
	"switch template typedef typeof union unsigned void volatile while";
const TOKENS = new RegExp([
	/(?<comment>\/\/.*|\/\*.*?(?:\*\/|(?<unclosed>$)))/.source,
	/(?<string>"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?)/.source,
	`(?<keyword>^\\s*#\\s*\\w+|\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b)`,
].join("|"), "g");

// Splits a line into pairs of a class and a text, and says whether it ends inside a comment.
function splitTokens(text, inComment) {
	const tokens = [], close = inComment ? text.indexOf("*/") : 0;
	let at = inComment ? close + 2 : 0;

	if (close < 0)
		return [[["comment", text]], true];
	if (inComment)
		tokens.push(["comment", text.slice(0, at)]);
	inComment = false;
	TOKENS.lastIndex = at;
	for (let match; text.length <= LONGEST_COLOURED && (match = TOKENS.exec(text)); at = TOKENS.lastIndex) {
		const { comment, string, unclosed } = match.groups;

		tokens.push(["", text.slice(at, match.index)],
			    [comment ? "comment" : string ? "string" : "keyword", match[0]]);
		inComment = unclosed !== undefined;
	}
	tokens.push(["", text.slice(at)]);
	return [tokens, inComment];
}

// For each line, whether it starts inside a comment.
function findComments(lines) {
	let inComment = false;

	return lines.map(text => {
		const before = inComment;

		if (inComment || text.includes("/*"))
			inComment = splitTokens(text, inComment)[1];
		return before;
	});
}

function makeFraction(outcomes, kind) {
	if (!outcomes?.length)
		return make("span", kind);
	return make("span", allTaken(outcomes) ? kind : `${kind} short`, `${taken(outcomes)}/${outcomes.length}`);
}

class Listing {
	blocks = [];
	observer;

	constructor(file, parent) {
		this.file = file;
		this.lines = textOf(file);
		this.comments = findComments(this.lines);
		this.kinds = ["branches", "conditions"].filter(kind => dataOf(file)[kind].length);

		const widest = dataOf(file).lines.reduce((most, [, count]) => Math.max(most, count), 0);

		parent.style.setProperty("--number", `${Math.max(String(this.lines.length).length, 3)}ch`);
		parent.style.setProperty("--count", `${Math.max(countText(BigInt(widest)).length, 5)}ch`);
		parent.replaceChildren(make("div", "line heading", make("span", "number", "line"),
					    make("span", "count", "count"),
					    ...this.kinds.map(kind => make("span", kind, kind === "branches" ? "branch" : "cond"))));
		this.observer = new IntersectionObserver(entries => {
			for (const { target, isIntersecting } of entries)
				if (isIntersecting)
					this.draw(this.blocks.indexOf(target));
		}, { root: parent, rootMargin: "100% 0px" });
		for (let first = 0; first < this.lines.length; first += BLOCK_LINES) {
			const block = parent.appendChild(make("div", "block"));

			block.style.setProperty("--lines", Math.min(BLOCK_LINES, this.lines.length - first));
			this.blocks.push(block);
			if (this.lines.length <= WHOLE_LINES)
				this.draw(this.blocks.length - 1);
			else
				this.observer.observe(block);
		}
	}

	makeLine(number) {
		const facts = factsOf(this.file).get(number), state = stateOf(facts);
		const [tokens] = splitTokens(this.lines[number - 1], this.comments[number - 1]);
		const row = make("div", `line ${state}${this.file.patched?.has(number) ? " patched" : ""}`,
				 linkTo(this.file, number, "number", number),
				 make("span", "count", state && countText(facts.count)),
				 ...this.kinds.map(kind => makeFraction(facts?.[kind], kind)),
				 make("code", "", ...tokens.map(([kind, text]) => kind ? make("span", kind, text) : text)));

		row.dataset.line = number;
		row.firstChild.tabIndex = -1;
		return row;
	}

	draw(index) {
		const block = this.blocks[index], last = Math.min((index + 1) * BLOCK_LINES, this.lines.length);

		if (!block || block.firstChild)
			return;
		for (let number = index * BLOCK_LINES + 1; number <= last; number++)
			block.append(this.makeLine(number));
	}

	// The blocks around it are drawn too, or their wrapped lines would move it later.
	row(number) {
		const index = Math.floor((number - 1) / BLOCK_LINES);

		for (const near of [index - 1, index, index + 1])
			this.draw(near);
		return this.blocks[index]?.children[(number - 1) % BLOCK_LINES];
	}
}

function makeDetail(title, items, describe) {
	const list = make("span", "chips");

	for (const [index, item] of items.entries())
		list.append(make("span", item.count === 0 ? "chip short" : "chip", describe(item, index)));
	return items.length ? make("div", title.toLowerCase(), make("b", "", title), list) : "";
}

// Branches, decisions and terms count from 0, as they do in gcov's output.
function describeLine(file, number) {
	const facts = factsOf(file).get(number), ran = count => count ? `ran ${timesText(count)}` : "never ran";
	const several = facts?.conditions.some(outcome => outcome.decision);
	const summary = make("div", "summary", make("b", "", `Line ${number}`),
			     (stateOf(facts) ? ran(facts.count) : "has no count") +
			     (file.patched?.has(number) ? ", and the patch changes it" : ""));

	return !facts ? [summary] : [
		summary,
		makeDetail("Function", facts.functions, ({ name, count }) => `${name} ${ran(count)}`),
		makeDetail("Branches", facts.branches, ({ count }, index) =>
			`${index}: ${count ? `taken ${timesText(count)}` : "never taken"}`),
		makeDetail("Conditions", facts.conditions, ({ count, decision, term, isFalse }) =>
			`${several ? `decision ${decision}, ` : ""}term ${term} ${isFalse ? "false" : "true"}: ` +
			(count ? "covered" : "not covered")),
		makeDetail("Tests", facts.tests, test => tests[test]),
	];
}
