// The spatters' paths, and how their measures are distributed.

/** @import { Flights, View } from "./types.js" */
import { html, svg } from "./dom.js";
import { colourScale, shadeOf } from "./frame.js";
import { number, precise, roundSteps } from "./units.js";

/** Slow to fast. Every shade shows on black. */
const SPEEDS = ["#3d7bff", "#2fd0c8", "#b6f04a", "#ffe14d", "#ff7a45"];
const BINS = 24;
const [PLOT_WIDTH, PLOT_HEIGHT] = [200, 52];

/**
 * The span of all but the outer hundredths, widened to round values.
 * @param {number[]} values
 */
function roundSpan(values) {
  const sorted = Float64Array.from(values).sort();
  const [low, high] = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  const from = Math.min(0, low);
  const [a, b] = roundSteps(from, high, 8);
  const step = b - a || 1;
  return [Math.floor(from / step) * step, (Math.floor(high / step) + 1) * step];
}

/**
 * @param {string} title
 * @param {string} unit
 * @param {number[]} values
 * @param {string} remark
 * @param {number[]} [span]
 */
function histogram(title, unit, values, remark, span = roundSpan(values)) {
  const [counts, [low, high]] = [new Array(BINS).fill(0), span];
  for (const value of values)
    counts[Math.min(BINS - 1, Math.max(0, Math.floor((BINS * (value - low)) / (high - low))))]++;
  const [most, width] = [Math.max(...counts), PLOT_WIDTH / BINS];
  const bars = counts.map((count, bin) => {
    const height = (PLOT_HEIGHT * count) / most;
    return svg("rect", { x: bin * width + 0.5, y: PLOT_HEIGHT - height, width: width - 1, height });
  });
  const box = { viewBox: `0 0 ${PLOT_WIDTH} ${PLOT_HEIGHT}`, preserveAspectRatio: "none" };
  return html(
    "figure",
    {},
    html("figcaption", {}, html("b", {}, title), ` ${unit}`, html("span", { class: "muted" }, ` · ${remark}`)),
    svg("svg", { ...box, role: "img", "aria-label": `Histogram of ${title.toLowerCase()}` }, ...bars),
    html("div", { class: "ends muted" }, ...[low, (low + high) / 2, high].map((end) => html("span", {}, precise(end)))),
  );
}

/**
 * @param {Flights} flights
 * @param {string} unit Of speed.
 */
function pathMap({ width, height, paths }, unit) {
  const [, fastest] = roundSpan(paths.map(([speed]) => speed));
  const lines = paths.map(([speed, points]) =>
    svg("polyline", { points: points.join(" "), stroke: shadeOf(SPEEDS, speed / fastest) }),
  );
  const label = "The spatters' paths across the frame, coloured by speed";
  return html(
    "figure",
    { class: "paths" },
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, ...lines),
    colourScale(
      SPEEDS,
      [0, 1, 2, 3, 4].map((step) => (fastest * step) / 4),
      unit,
    ),
  );
}

/** @param {View} view */
export function flightsView({ summary, tracks }) {
  if (summary.tracks?.too_slow) return html("p", {}, "This camera is too slow for paths.");
  if (!tracks || !summary.tracks?.count) return html("p", {}, "No drop could be followed from frame to frame.");
  const { count, units, ejection_rate, median_diameter, median_speed, median_lifetime, median_peak, median_cooling } =
    summary.tracks;
  const [speed, level] = [`${units.length}/${units.time}`, summary.input.detection?.unit ?? "counts"];
  const column = (/** @type {number} */ index) => tracks.measures.map((measures) => measures[index]);
  const median = (/** @type {number | null} */ value) => `median ${precise(value ?? 0)}`;
  const facts = [
    `${number(count)} drop${count === 1 ? "" : "s"} followed`,
    ejection_rate !== null && `${precise(ejection_rate)} ejected a ${units.time === "s" ? "second" : "frame"}`,
    tracks.paths.length < count && `${number(tracks.paths.length)} paths drawn`,
    "speeds are in the picture’s plane",
  ];
  return html(
    "div",
    { class: "flights" },
    html("p", {}, facts.filter(Boolean).join(" · ")),
    pathMap(tracks, speed),
    html(
      "div",
      { class: "histograms" },
      histogram("Diameter", units.length, column(5), median(median_diameter)),
      histogram("Speed", speed, column(1), median(median_speed)),
      histogram("Lifetime", units.time === "s" ? "s" : "frames", column(0), median(median_lifetime)),
      histogram("Direction", "degrees", column(2), "0 is right, 90 up", [0, 360]),
      histogram("Peak", level, column(3), median(median_peak)),
      histogram("Cooling", `${level}/${units.time}`, column(4), median(median_cooling)),
    ),
  );
}
