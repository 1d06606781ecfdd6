/** @import { BandPoint, View } from "./types.js" */
/** @import { Track } from "./tracks.js" */
/** @import { Axis } from "./units.js" */
import { svg } from "./dom.js";
import { tracksOf } from "./tracks.js";
import { brief, number, place, roundSteps, titled } from "./units.js";

const GUTTER = 48;
const TITLE_HEIGHT = 21;
const AXIS_HEIGHT = 34;
const LEAST_TRACK = 21;

/**
 * Styles are attributes, so that the drawing can be saved as it stands.
 * @param {number} x
 * @param {number} y
 * @param {string} anchor
 * @param {(Node | string)[]} content
 */
function label(x, y, anchor, ...content) {
  return svg("text", { x, y, "text-anchor": anchor, fill: "var(--muted)" }, ...content);
}

/**
 * @param {[number, number | null][]} points
 * @param {(frame: number) => number} x
 * @param {(value: number) => number} y
 */
function trace(points, x, y) {
  const step = (/** @type {[number, number | null]} */ [frame, value], /** @type {number} */ index) => {
    if (value === null) return "";
    const at = `${x(frame).toFixed(1)} ${y(value).toFixed(1)}`;
    // A lone point still shows, by its round cap.
    return (points[index - 1]?.[1] ?? null) === null ? `M${at}h0` : `L${at}`;
  };
  return points.map(step).join("");
}

/**
 * A taught band is filled, and a limit of the user's own is a dashed line.
 * @param {BandPoint[]} piece
 * @param {boolean} isOwn
 * @param {number[]} span A side that is not watched reaches to its end.
 * @param {(frame: number) => number} x
 * @param {(value: number) => number} y
 */
function drawBand(piece, isOwn, span, x, y) {
  const side = (/** @type {2 | 3} */ index, /** @type {number | null} */ otherwise) =>
    piece.map((point) => /** @type {[number, number | null]} */ ([point[0], point[index] ?? otherwise]));
  const edges = svg("path", {
    d: trace(side(2, null), x, y) + trace(side(3, null), x, y),
    fill: "none",
    stroke: "var(--pass)",
    "stroke-dasharray": isOwn ? "5 4" : "none",
    "stroke-opacity": isOwn ? 1 : 0.5,
  });
  const outline = `${trace([...side(2, span[0]), ...side(3, span[1]).reverse()], x, y)}Z`;
  return isOwn
    ? [edges]
    : [svg("path", { d: outline, fill: "var(--pass)", "fill-opacity": 0.16, class: "band" }), edges];
}

/**
 * @param {Track} track
 * @param {number} top
 * @param {number} height
 * @param {number} right
 * @param {(frame: number) => number} x
 */
function drawTrack({ title, unit, span: [low, high], threshold, band, lines }, top, height, right, x) {
  const y = (/** @type {number} */ value) =>
    top + height * (1 - Math.min(1, Math.max(0, (value - low) / (high - low))));
  const name = svg("tspan", { fill: "var(--text)", "font-weight": 600, "font-size": 12.5 }, title);
  const keys = lines.flatMap((line) =>
    line.name ? svg("tspan", { dx: 7, fill: `var(${line.colour})` }, line.name) : [],
  );
  const group = svg(
    "g",
    {},
    label(GUTTER, top - 5, "start", name, ...keys, svg("tspan", { dx: 7 }, unit)),
    label(GUTTER - 6, top + 9, "end", brief(high)),
    label(GUTTER - 6, top + height, "end", brief(low)),
    svg("rect", { x: GUTTER, y: top, width: right - GUTTER, height, fill: "var(--well)", "fill-opacity": 0.55 }),
  );
  if (band) group.append(...band.pieces.flatMap((piece) => drawBand(piece, band.isOwn, [low, high], x, y)));
  if (threshold !== undefined) {
    group.append(
      svg("path", { d: `M${GUTTER} ${y(threshold)}H${right}`, stroke: "var(--muted)", "stroke-dasharray": "3 4" }),
    );
    if (height > 45 && right > 450)
      group.append(label(right - 4, y(threshold) + (threshold > 0.3 ? 13 : -4), "end", `threshold ${threshold}`));
  }
  for (const { colour, points } of lines) {
    const width = threshold !== undefined ? 2 : band ? 1.5 : 1;
    group.append(
      svg("path", { d: trace(points, x, y), fill: "none", stroke: `var(${colour})`, "stroke-width": width }),
    );
  }
  return group;
}

/**
 * @param {Axis} axis
 * @param {number} top
 * @param {number} frames
 * @param {(frame: number) => number} x
 */
function drawAxis({ label: name, unit, perFrame, zero }, top, frames, x) {
  const [left, right] = [x(0), x(frames - 1)];
  const values = roundSteps(0, (frames - 1 - zero) * perFrame, (right - left) / 70);
  const ticks = values
    .filter((value) => unit || Number.isInteger(value))
    .flatMap((value) => {
      const at = x(value / perFrame + zero);
      return [
        svg("path", { d: `M${at} ${top}v4`, stroke: "var(--muted)" }),
        label(at, top + 15, at > right - 14 ? "end" : "middle", number(value, 6)),
      ];
    });
  const line = svg("path", { d: `M${left} ${top}H${right}`, stroke: "var(--line)" });
  return svg("g", {}, line, ...ticks, label((left + right) / 2, top + 28, "middle", name));
}

/**
 * @param {View} view
 * @param {Axis[]} scales
 * @param {number} width
 * @param {number} wantedHeight It grows if the tracks need more.
 */
export function drawTimeline(view, scales, width, wantedHeight) {
  const { summary, unjudged } = view;
  const [tracks, right] = [tracksOf(view), width - 2];
  const last = Math.max(summary.frames - 1, 1);
  const x = (/** @type {number} */ frame) => GUTTER + ((right - GUTTER) * frame) / last;
  const spare = wantedHeight - tracks.length * TITLE_HEIGHT - scales.length * AXIS_HEIGHT - 4;
  const unit = Math.max(LEAST_TRACK / 0.85, spare / tracks.reduce((sum, track) => sum + track.weight, 0));

  const stretches = [
    ...unjudged.map((stretch) => ({ ...stretch, fill: "url(#hatch)", opacity: 1, what: `Not judged, ${stretch.why}` })),
    ...view.faults.map((stretch) => ({ ...stretch, fill: "var(--fail)", opacity: 0.14, what: titled(stretch.what) })),
  ];
  let bottom = 0;
  const rows = tracks.map((track) => {
    const [top, height] = [bottom + TITLE_HEIGHT, Math.floor(track.weight * unit)];
    bottom = top + height;
    // A measure's departures are marked in its own row alone, and all else in every row.
    const isOfOther = (/** @type {string} */ defect) =>
      view.bands.length > 0 && /^(?!duration).*_(low|high)$/.test(defect) && !defect.startsWith(`${track.feature}_`);
    const own = stretches.filter((stretch) => !("defect" in stretch && isOfOther(stretch.defect)));
    const bands = own.map(({ start_frame: from, end_frame: to, fill, opacity, what }) =>
      svg(
        "rect",
        { x: x(from), y: top, width: Math.max(2, x(to) - x(from)), height, fill, "fill-opacity": opacity },
        svg("title", {}, `${what}: ${place(scales, from, to)}`),
      ),
    );
    const reading = svg("text", { x: right, y: top - 5, "text-anchor": "end", fill: "var(--text)", class: "reading" });
    return { track, reading, top, height, parts: [drawTrack(track, top, height, right, x), ...bands, reading] };
  });

  const height = bottom + 4 + scales.length * AXIS_HEIGHT;
  const cursor = svg("path", { stroke: "var(--text)", "pointer-events": "none", class: "cursor" });
  const hatch = svg(
    "pattern",
    { id: "hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svg("rect", { width: 2, height: 6, fill: "var(--muted)", "fill-opacity": 0.35 }),
  );
  const element = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      width,
      height,
      role: "img",
      "aria-label": "Each defect's probability and each feature, over the recording",
      "font-family": "system-ui, sans-serif",
      "font-size": 11,
      "stroke-linejoin": "round",
      "stroke-linecap": "round",
    },
    svg("defs", {}, hatch),
    ...rows.flatMap((row) => row.parts),
    ...scales.map((axis, index) => drawAxis(axis, bottom + 4 + index * AXIS_HEIGHT, last + 1, x)),
    cursor,
  );

  return {
    element,
    /** @param {number} frame */
    pointAt(frame) {
      cursor.setAttribute("d", rows.map((row) => `M${x(frame)} ${row.top}v${row.height}`).join(""));
      for (const { track, reading } of rows) reading.textContent = track.reading(frame);
    },
    /** @param {MouseEvent} event */
    frameUnder(event) {
      const box = element.getBoundingClientRect();
      const share = (((event.clientX - box.left) * width) / box.width - GUTTER) / (right - GUTTER);
      return Math.min(summary.frames - 1, Math.max(0, Math.round(share * last)));
    },
  };
}
