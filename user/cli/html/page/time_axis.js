// SPDX-License-Identifier: GPL-2.0
// What the charts over time share: the axis, and dragging along it.

/** In pixels: less is a click. */
const LEAST_DRAG = 6;
const TICK_PIXELS = 84;
const CLOCK_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400];

/**
 * @param {Span} span
 * @param {number} width in pixels
 * @returns {number[]}
 */
function timeTicks({ from, to }, width) {
	const least = (to - from) * TICK_PIXELS / Math.max(width, 2 * TICK_PIXELS);
	const power = 10 ** Math.floor(Math.log10(least));
	const steps = [...to >= 600 && least > 5 ? CLOCK_STEPS : [], power, 2 * power, 5 * power];
	const step = steps.find(each => each >= least) || 10 * power, ticks = [];

	for (let i = Math.ceil(from / step); i * step <= to; i++)
		ticks.push(i * step);
	return ticks;
}

/** @type {(span: Span) => Axis} */
const timeAxis = span => ({
	type: "linear", min: span.from, max: span.to,
	afterBuildTicks: axis => {
		axis.ticks = timeTicks(span, axis.chart.width - 60).map(value => ({ value }));
	},
	ticks: { maxRotation: 0, callback: value => formatMoment(+value, span) },
});

/** @type {(span: Span, time: number) => number} */
const shareOf = (span, time) => (time - span.from) / (span.to - span.from);

/**
 * The same axis, for what the library does not draw.
 * @param {HTMLElement} ruler
 * @param {Span} span
 */
function drawRuler(ruler, span) {
	ruler.replaceChildren(...timeTicks(span, ruler.clientWidth).map(time => {
		const label = make("span", "", formatMoment(time, span)), share = shareOf(span, time);
		const room = TICK_PIXELS / 3 / ruler.clientWidth;

		label.style.left = `${100 * share}%`;
		label.style.translate = share < room ? "0" : share > 1 - room ? "-100%" : "-50%";
		return label;
	}));
}

/**
 * @param {HTMLElement} area
 * @param {() => Span & { left: number, right: number }} measure what it shows, and between which of its pixels
 */
function chooseByDragging(area, measure) {
	const band = make("div", "band");
	/** @type {number | null} */
	let anchor = null;
	/** @type {(event: PointerEvent) => number} */
	const pixelOf = event =>
		clamp(event.clientX - area.getBoundingClientRect().left, measure().left, measure().right);
	/** @type {(pixels: number[]) => Span} */
	const spanOf = pixels => {
		const { from, to, left, right } = measure();
		const times = pixels.map(pixel => from + (to - from) * (pixel - left) / (right - left));

		return { from: Math.min(...times), to: Math.max(...times) };
	};
	const stop = () => {
		anchor = null;
		band.remove();
	};

	area.classList.add("draggable");
	area.addEventListener("pointerdown", event => { anchor = event.button ? null : pixelOf(event); });
	area.addEventListener("pointermove", event => {
		const pixel = pixelOf(event);

		if (!event.buttons)
			stop();
		if (anchor === null || !band.isConnected && Math.abs(pixel - anchor) < LEAST_DRAG)
			return;
		area.setPointerCapture(event.pointerId);
		area.append(band);
		placeAcross(band, Math.min(anchor, pixel) / area.clientWidth,
			Math.abs(pixel - anchor) / area.clientWidth);
		showTip([formatSpan(spanOf([anchor, pixel]))], event.clientX, event.clientY);
	});
	area.addEventListener("pointerup", event => {
		if (anchor !== null && Math.abs(pixelOf(event) - anchor) >= LEAST_DRAG)
			chooseSpan(spanOf([anchor, pixelOf(event)]));
		stop();
	});
	area.addEventListener("pointercancel", stop);
}
