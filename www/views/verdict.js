/** @import { View } from "./types.js" */
/** @import { Axis } from "./units.js" */
import { html, svg } from "./dom.js";
import { measurements } from "./measurements.js";
import { place, titled } from "./units.js";

const VERDICTS = {
  pass: { word: "Pass", icon: "M7 12.5l3.5 3.5 6.5-7.5" },
  fail: { word: "Fail", icon: "M8 8l8 8M16 8l-8 8" },
  none: { word: "No verdict", icon: "M7.5 12h9" },
  measured: { word: "Measured", icon: "M7.5 16v-3M12 16V8M16.5 16v-5.5" },
  error: { word: "Not read", icon: "M12 7v6M12 16.5v.5" },
};
const MOST_STRETCHES = 8;

/** @param {keyof typeof VERDICTS} verdict */
export function badge(verdict) {
  const { word, icon } = VERDICTS[verdict];
  const mark = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("circle", { cx: 12, cy: 12, r: 12 }));
  mark.append(svg("path", { d: icon }));
  return html("span", { class: `badge ${verdict}` }, mark, word);
}

/**
 * The verdict or the reason for none, then where to look. Without a model, the measurements take their place.
 * @param {View} view
 * @param {Axis[]} scales
 * @param {{ onSeek?: (frame: number) => void }} options
 */
export function verdictCard({ summary, faults, unjudged, only_measured }, scales, { onSeek } = {}) {
  const stretches = [
    ...faults.map((stretch) => ({ ...stretch, kind: "flagged", what: titled(stretch.what) })),
    ...unjudged.map((stretch) => ({ ...stretch, kind: "unjudged", what: `Not judged, ${stretch.why}` })),
  ];
  const chips = stretches.slice(0, MOST_STRETCHES).map(({ kind, what, start_frame, end_frame }) => {
    const chip = html(onSeek ? "button" : "span", { class: `chip ${kind}` }, html("b", {}, what), " ");
    chip.append(place(scales, start_frame, end_frame));
    // A window is flagged for what is in its middle, more than for its first frames.
    chip.addEventListener("click", () =>
      onSeek?.(start_frame + Math.floor(Math.min(summary.model.window, end_frame + 1 - start_frame) / 2)),
    );
    return chip;
  });
  const more = stretches.length - chips.length;
  return html(
    "div",
    { class: `verdict ${summary.verdict}` },
    html("h2", { id: "verdict" }, badge(only_measured ? "measured" : summary.verdict)),
    html(
      "div",
      {},
      only_measured && measurements(summary),
      html("p", { class: "explanation" }, summary.reason ?? summary.finding ?? ""),
      chips.length > 0 && html("p", { class: "chips" }, ...chips, more > 0 && `and ${more} more on the timeline`),
      summary.notes.length > 0 && html("p", { class: "notes" }, summary.notes.join(" ")),
    ),
  );
}
