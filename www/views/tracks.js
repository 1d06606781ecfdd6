// What the timeline's rows show, apart from how they are drawn.

/** @import { BandPoint, View } from "./types.js" */
import { number, roundSteps, titled } from "./units.js";

/**
 * @typedef {object} Line
 * @property {string} [name] Where a track has several.
 * @property {string} colour
 * @property {[number, number | null][]} points Frames and values. A gap is null.
 *
 * @typedef {object} Track
 * @property {string} title
 * @property {string} unit
 * @property {number} weight Its share of the height.
 * @property {number[]} span
 * @property {Line[]} lines
 * @property {number} [threshold]
 * @property {string} [feature] If only the stretches of this one concern it.
 * @property {{ pieces: BandPoint[][], isOwn: boolean }} [band] The values that are allowed.
 * @property {(frame: number) => string} reading
 */

/**
 * @typedef {object} FeatureTrack
 * @property {string} title
 * @property {string} [unit] If it is not that of the recording's values.
 * @property {string[]} columns
 * @property {boolean} fromZero
 * @property {number} [factor] What the columns' values are multiplied by.
 */

/** @type {FeatureTrack[]} */
const PAPER_TRACKS = [
  { title: "Spatters", unit: "per frame", columns: ["spatter_count"], fromZero: true },
  { title: "Spatter size", unit: "pixels", columns: ["spatter_area"], fromZero: true },
  { title: "Spatter heat", columns: ["spatter_peak", "spatter_level"], fromZero: false },
  { title: "Zone heat", columns: ["zone_peak", "zone_level"], fromZero: false },
];

/**
 * @param {View} view
 * @returns {FeatureTrack[]}
 */
function poolTracks({ summary: { pool } }) {
  if (!pool) return [];
  const shapes = pool.seam_evenness ? ["seam_evenness", "pool_hollow"] : ["pool_hollow"];
  return [
    { title: "Pool", unit: pool.unit, columns: ["pool_length", "pool_width"], fromZero: true, factor: pool.per_pixel },
    { title: "Pool emission", columns: ["pool_emission"], fromZero: true },
    {
      title: pool.seam_evenness ? "Seam and pool" : "Pool hollow",
      unit: "%",
      columns: shapes,
      fromZero: true,
      factor: 100,
    },
  ];
}

/**
 * A line through one value a window, and its reading.
 * @param {View["windows"]} windows
 * @param {(index: number) => number | null | undefined} valueAt
 * @param {string} colour
 * @param {(value: number) => string} written
 */
function overWindows(windows, valueAt, colour, written) {
  const middle = (/** @type {number} */ index) => (windows[index].start_frame + windows[index].end_frame) / 2;
  /** @type {Line["points"]} */
  const points = [];
  windows.forEach((window, index) => {
    if (window.weld !== windows[index - 1]?.weld) points.push([0, null]);
    points.push([middle(index), valueAt(index) ?? null]);
  });
  const reading = (/** @type {number} */ frame) => {
    const near = [...windows.keys()].filter((at) => windows[at].start_frame <= frame && frame <= windows[at].end_frame);
    near.sort((a, b) => Math.abs(middle(a) - frame) - Math.abs(middle(b) - frame));
    const value = near.length ? (valueAt(near[0]) ?? null) : undefined;
    return value === undefined ? "" : value === null ? "not judged" : written(value);
  };
  return { lines: [{ colour, points }], reading };
}

/**
 * @param {View} view
 * @returns {Track[]}
 */
function defectTracks({ summary, windows }) {
  const tracks = summary.model.defects.map((rule, defect) => {
    const skilled = rule.skill?.beats_guess;
    const role = rule.decides && !summary.model.indications_only ? "probability" : "probability, an indication";
    const colour = rule.decides ? "--fail" : skilled ? "--series" : "--faint";
    return {
      title: titled(rule.name),
      unit: skilled ? role : "no proven skill",
      weight: rule.decides ? 1.7 : 0.85,
      span: [0, 1],
      threshold: rule.threshold,
      ...overWindows(
        windows,
        (index) => windows[index].probabilities[defect],
        colour,
        (value) => value.toFixed(2),
      ),
    };
  });
  return tracks.sort((a, b) => b.weight - a.weight);
}

/**
 * A measure's unit, and what its values are multiplied by for that.
 * @param {string} measure
 * @param {View["summary"]} summary
 * @returns {[string, number]}
 */
function unitOf(measure, { pool, input }) {
  if (/^pool_(width|length)$/.test(measure) && pool) return [pool.unit, pool.per_pixel];
  if (/_(width|length|area|x|y)$/.test(measure)) return ["pixels", 1];
  if (/_(hollow|evenness|cooling|swing)$/.test(measure)) return ["%", 100];
  if (/_(count|surge)$/.test(measure)) return ["drops", 1];
  return [input.detection?.unit ?? "counts", 1];
}

/**
 * @param {View} view
 * @returns {Track[]}
 */
function taughtTracks({ summary, bands }) {
  return bands.map(({ measure, frames, is_own, pieces: given }) => {
    const [unit, factor] = unitOf(measure, summary);
    const scaled = (/** @type {number | null} */ value) => (value === null ? null : factor * value);
    /** @type {BandPoint[][]} */
    const pieces = given.map((piece) =>
      piece.map(([frame, mean, low, high]) => [frame, factor * mean, scaled(low), scaled(high)]),
    );
    const points = pieces.flat();
    // Where a pool ignites, its band can be so wide that the rest would be flat.
    const edge = (/** @type {2 | 3} */ side, /** @type {number} */ share) => {
      const sorted = Float64Array.from(points.flatMap((point) => point[side] ?? [])).sort();
      return sorted.length ? [sorted[Math.round(share * (sorted.length - 1))]] : [];
    };
    const shown = [...points.map((point) => point[1]), ...edge(2, 0.1), ...edge(3, 0.9)];
    const [low, high] = [Math.min(...shown), Math.max(...shown)];
    const room = (high - low) / 10 || 1;
    const means = frames === null ? "each weld’s mean" : `means of ${frames} frames`;
    return {
      title: titled(measure),
      unit: `${unit}, ${means}, and ${is_own ? "your" : "the taught"} limits`,
      weight: 1.5,
      span: [low >= 0 ? Math.max(0, low - room) : low - room, high + room],
      band: { pieces, isOwn: is_own },
      feature: measure,
      lines: [
        {
          colour: "--text",
          points: pieces.flatMap(
            (piece) => /** @type {Line["points"]} */ ([[0, null], ...piece.map(([frame, mean]) => [frame, mean])]),
          ),
        },
      ],
      reading(/** @type {number} */ frame) {
        const piece = pieces.find((piece) => piece[0][0] - 1 <= frame && frame <= piece[piece.length - 1][0] + 1);
        const nearest = piece?.reduce((a, b) => (Math.abs(a[0] - frame) <= Math.abs(b[0] - frame) ? a : b));
        if (!nearest) return "";
        const [, mean, low, high] = nearest;
        const limits = [low === null ? "" : `from ${number(low)}`, high === null ? "" : `to ${number(high)}`];
        return `${number(mean)} (${limits.join(" ").trim()})`;
      },
    };
  });
}

/**
 * The odd flare would flatten the rest, so the scale leaves out the top and bottom hundredth.
 * @param {number[]} values
 * @param {boolean} fromZero
 */
function spanOf(values, fromZero) {
  const sorted = Float64Array.from(values).sort();
  const [low, high] = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))] ?? 0);
  const from = fromZero ? 0 : low;
  const [a, b] = roundSteps(from, Math.max(high, from + 1), 5);
  const step = high > from ? b - a || 1 : 1;
  return [Math.floor(from / step) * step, (Math.floor(high / step) + 1) * step];
}

/**
 * @param {View} view
 * @returns {Track[]}
 */
export function tracksOf(view) {
  const each = view.frames_per_point;
  const [count, ...others] = PAPER_TRACKS;
  const shown = view.only_measured ? [...poolTracks(view), count, ...others] : [count, ...others, ...poolTracks(view)];
  const features = shown.map(({ title, unit, columns, fromZero, factor = 1 }) => {
    const series = Object.fromEntries(
      columns.map((column) => [column, view.series[column].map((value) => (value === null ? null : factor * value))]),
    );
    const present = columns.filter((column) => series[column].some((value) => value !== null));
    const kind = (/** @type {string} */ column) => (columns.length > 1 ? `${column.split("_")[1]} ` : "");
    return {
      title,
      unit: unit ?? view.summary.input.detection?.unit ?? "counts",
      weight: 1.1,
      span: spanOf(
        present.flatMap((column) => series[column].filter((value) => value !== null)),
        fromZero,
      ),
      lines: present.map((column, index) => ({
        name: kind(column).trim(),
        colour: index === 0 && present.length > 1 ? "--accent" : "--series",
        points: series[column].map(
          (value, at) => /** @type {[number, number | null]} */ ([(at + 0.5) * each - 0.5, value]),
        ),
      })),
      reading(/** @type {number} */ frame) {
        const readings = present.map((column) => {
          const value = series[column][Math.floor(frame / each)];
          return value === null || value === undefined ? "" : `${kind(column)}${each > 1 ? "≈" : ""}${number(value)}`;
        });
        return readings.filter(Boolean).join(", ");
      },
    };
  });
  const hasWindow = (/** @type {string} */ status) => view.windows.some((window) => window.status === status);
  // A window that was not seen whole says nothing of whether the model applies.
  const isJudged = view.only_measured ? hasWindow("ok") : view.windows.length > 0 && !hasWindow("other_rig");
  // Bands show the welds, so only two plain rows are kept, for what lies between them.
  const plain = view.bands.length
    ? features.filter(({ title }) => ["Spatters", "Zone heat"].includes(title))
    : features;
  return [...(isJudged ? defectTracks(view) : []), ...taughtTracks(view), ...plain];
}
