// SPDX-License-Identifier: GPL-2.0
// Reads values off charts, explains terms, and saves pictures. The page is whole without it.
const tip = document.body.appendChild(document.createElement("div"));
const all = (within, selector) => [...within.querySelectorAll(selector)];

tip.id = "tip";
tip.hidden = true;

// data-steps is a list with ";" between its items and "|" between their fields. The first item
// has the time axis: its ends in the picture, then in seconds. Each of the others has the time
// at which a step ends, and a value for each curve; one with no values ends a gap.
function readStep(svg, event) {
	const [axis, ...steps] = svg.closest("figure").dataset.steps.split(";").map(item => item.split("|"));
	const [left, right, start, end] = axis.map(Number);
	const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
	const at = steps.findIndex(step => step[0] > start + (end - start) * (x - left) / (right - left));
	const keys = all(svg, ".key");

	if (at < 1 || y > keys[0].getBBox().y)
		return [];
	const states = all(svg, "rect > desc").filter(desc => {
		const box = desc.parentNode.getBBox();
		return box.x <= x && x < box.x + box.width;
	}).map(desc => desc.textContent);

	if (all(svg, ".episodes").some(path => path.isPointInFill(Object.assign(svg.createSVGPoint(), { x, y: path.getBBox().y + 1 }))))
		states.push("in an episode of contention");
	return [
		[`${steps[at - 1][0]} to ${steps[at][0]} s`, ...states].join(", "),
		...steps[at].slice(1).map((value, i) => `${keys[i].dataset.name}: ${value}`),
	];
}

function linesAt(event) {
	const titled = event.target.closest("[title], [data-title]"), svg = event.target.closest("svg");

	if (titled) {
		// The browser would show its own tip over ours.
		titled.dataset.title ??= titled.title;
		titled.removeAttribute("title");
		return [titled.dataset.title];
	}
	if (svg?.closest("[data-steps]") && !event.target.matches(".mark"))
		return readStep(svg, event);
	if (!svg || event.target == svg)
		return [];
	// A shape's group may say more of it.
	return [...all(event.target.parentNode, "g:scope > desc"), ...all(event.target, "desc")].map(desc => desc.textContent);
}

function point(event) {
	tip.textContent = linesAt(event).join("\n");
	tip.hidden = !tip.textContent;
	const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
	const above = event.clientY - tip.offsetHeight - 12;

	tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, room))}px`;
	tip.style.top = `${above < 0 ? event.clientY + 20 : above}px`;
}

addEventListener("pointermove", point);
addEventListener("pointerdown", point);
addEventListener("scroll", () => tip.hidden = true);

for (const button of all(document, "figure button")) {
	button.hidden = false;
	button.onclick = () => {
		const svg = button.closest("figure").querySelector("svg"), link = document.createElement("a");

		link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
		link.download = `${svg.querySelector("title").textContent.toLowerCase().match(/[a-z0-9]+/g).join("-")}.svg`;
		link.click();
	};
}

// Not every browser lets a style sheet unfold them.
let folded = [];

addEventListener("beforeprint", () => (folded = all(document, "details:not([open])")).forEach(part => part.open = true));
addEventListener("afterprint", () => folded.forEach(part => part.open = false));
