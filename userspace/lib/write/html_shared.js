// SPDX-License-Identifier: GPL-2.0
// What the scripts for the sources and for the flame graph both use.
"use strict";

const readJson = id => JSON.parse(document.getElementById(id).textContent);

// Strings among the children become text nodes. No script of the page ever parses markup.
function make(tag, className, ...children) {
	const element = document.createElement(tag);

	if (className)
		element.className = className;
	element.append(...children);
	return element;
}

// A count too large for a number comes as a string.
const countText = count => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
