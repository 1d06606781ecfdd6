// The weld's measurements, at a glance.

/** @import { Spread, Summary } from "./types.js" */
import { html } from "./dom.js";
import { number, precise } from "./units.js";

/**
 * @param {string} name
 * @param {string} value
 * @param {string} remark
 */
function figure(name, value, remark) {
  return html("div", {}, html("dt", {}, name), html("dd", {}, html("b", {}, value), html("span", {}, remark)));
}

/**
 * @param {string} name
 * @param {Spread | null} spread
 * @param {string} unit
 */
function spreadFigure(name, spread, unit, factor = 1) {
  if (!spread) return [];
  const [median, low, high] = [spread.median, spread.low, spread.high].map((value) => precise(factor * value));
  return [figure(name, `${median}${unit}`, `${low} to ${high}`)];
}

/** @param {Summary} summary */
function poolFigures({ pool }) {
  if (!pool) return [];
  return [
    ...spreadFigure("Pool length", pool.length, ` ${pool.unit}`),
    ...spreadFigure("Pool width", pool.width, ` ${pool.unit}`),
    ...spreadFigure("Pool area", pool.area, ` ${pool.unit}²`),
    ...spreadFigure("Emission", pool.emission, ""),
    ...spreadFigure("Hollow", pool.hollow, "%", 100),
    ...spreadFigure("Seam evenness", pool.seam_evenness, ""),
    ...spreadFigure("Seam cooling", pool.seam_cooling, `%/${pool.unit}`, 100),
  ];
}

/** @param {Summary} summary */
function spatterFigures({ tracks, spatters, frames }) {
  const sightings = figure("Spatters", number(spatters / frames), "a frame");
  if (!tracks?.count) return [sightings];
  const { count, units, median_diameter, median_speed } = tracks;
  return [
    sightings,
    figure("Drops", number(count), `${precise(median_diameter ?? 0)} ${units.length} across`),
    figure("Drop speed", precise(median_speed ?? 0), `${units.length}/${units.time}`),
  ];
}

/** @param {Summary} summary */
export function measurements(summary) {
  const title = "Medians, each with the span of nine frames in ten";
  return html("dl", { class: "measurements", title }, ...poolFigures(summary), ...spatterFigures(summary));
}
