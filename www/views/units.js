/** @import { Summary } from "./types.js" */

/** Making a format takes far longer than using it. */
const NUMBER_FORMATS = [0, 1, 2, 3, 4, 5, 6].map(
  (digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }),
);

/** @param {number} value */
export function number(value, digits = Math.abs(value) < 100 ? 1 : 0) {
  return NUMBER_FORMATS[digits].format(value);
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * In at most six characters or so, for an axis.
 * @param {number} value
 */
export function brief(value) {
  return Math.abs(value) < 1e5 ? precise(value) : COMPACT.format(value);
}

/**
 * To three digits, or as a whole number.
 * @param {number} value
 */
export function precise(value) {
  return number(value, Math.min(6, Math.max(0, 2 - Math.floor(Math.log10(Math.abs(value))))));
}

/** @param {string} name A column's name. */
export function titled(name) {
  const words = name.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * Round values within a span, about `count` of them.
 * @param {number} from
 * @param {number} to
 * @param {number} count
 */
export function roundSteps(from, to, count) {
  const rough = (to - from) / Math.max(count, 1);
  if (!(rough > 0 && Number.isFinite(rough))) return [from];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough * 0.8) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step + 0);
}

/** @typedef {{ label: string, unit: string, perFrame: number, zero: number }} Axis */

/**
 * Seconds if the rate is known and frames if not, then millimetres if there is a speed.
 * @param {Summary} summary
 * @param {number | null} speed In mm/s.
 * @returns {Axis[]}
 */
export function axes({ input, model, welds }, speed) {
  const time = input.fps
    ? { label: "Time (s)", unit: "s", perFrame: 1 / input.fps, zero: 0 }
    : { label: "Frame", unit: "", perFrame: 1, zero: 0 };
  const fps = input.fps ?? model.rig.fps;
  if (!speed || !fps) return [time];
  return [time, { label: "Along seam (mm)", unit: "mm", perFrame: speed / fps, zero: welds[0]?.start_frame ?? 0 }];
}

/**
 * Such as "4.78 to 7.33 s, 157 to 246 mm".
 * @param {Axis[]} scales
 * @param {number[]} frames One frame, or the ends of a stretch.
 */
export function place(scales, ...frames) {
  const along = (/** @type {Axis} */ { unit, perFrame, zero }) => {
    const digits = unit === "s" ? Math.min(6, Math.max(2, Math.round(-Math.log10(perFrame)))) : 0;
    const ends = frames.map((frame) => ((frame - zero) * perFrame).toFixed(digits)).join(" to ");
    return unit ? `${ends} ${unit}` : `frame${frames.length > 1 ? "s" : ""} ${ends}`;
  };
  return scales.map(along).join(", ");
}
