// Paints thermal frames, their overlays and their scales.

/** @import { Overlay } from "./types.js" */
import { html, pen } from "./dom.js";
import { number } from "./units.js";

/** Black through violet, red and yellow to white, rising steadily in lightness. */
export const THERMAL = ["#000004", "#250d52", "#651a70", "#a52d61", "#dc5238", "#f99314", "#f8d948", "#fffff0"];
export const GREYS = ["#000000", "#ffffff"];
const LEFT_OUT = "#80808090";
const MARKS = {
  spatters: { name: "Spatters", colour: "#4fe3ff" },
  zone: { name: "Zone", colour: "#7dff8a" },
  pool: { name: "Melt pool", colour: "#3d8bff" },
  exclusion: { name: "Exclusion circle", colour: "#e8e8e8" },
};

/** @typedef {keyof typeof MARKS} Mark */
export const ALL_MARKS = /** @type {Mark[]} */ (Object.keys(MARKS));

/**
 * Those that some frames have anything to show for.
 * @param {Overlay[]} overlays
 */
export function marksIn(overlays) {
  const shows = (/** @type {Mark} */ mark, /** @type {Overlay} */ overlay) =>
    mark === "pool" ? overlay.pool.length > 0 : mark !== "exclusion" || overlay.exclusion_radius > 0;
  return ALL_MARKS.filter((mark) => overlays.some((overlay) => shows(mark, overlay)));
}

/** @type {Map<string[], Uint32Array>} */
const lookups = new Map();

/** @param {string[]} palette */
function lookup(palette) {
  const known = lookups.get(palette);
  if (known) return known;
  const context = pen(html("canvas", { width: 256, height: 1 }));
  const gradient = context.createLinearGradient(0.5, 0, 255.5, 0);
  palette.forEach((colour, index) => {
    gradient.addColorStop(index / (palette.length - 1), colour);
  });
  context.fillStyle = gradient;
  context.fillRect(0, 0, 256, 1);
  const colours = new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
  lookups.set(palette, colours);
  return colours;
}

/**
 * @param {string[]} palette
 * @param {number} share From 0 to 1.
 */
export function shadeOf(palette, share) {
  const { buffer } = lookup(palette);
  return `rgb(${new Uint8Array(buffer, 4 * Math.round(255 * Math.min(1, share)), 3).join(" ")})`;
}

/**
 * @param {ArrayLike<number>} shades From 0 to 255, row after row.
 * @param {number} width
 * @param {string[]} palette
 */
export function coloured(shades, width, palette) {
  const image = new ImageData(width, shades.length / width);
  const [pixels, colours] = [new Uint32Array(image.data.buffer), lookup(palette)];
  for (let index = 0; index < pixels.length; index++) pixels[index] = colours[shades[index]];
  const canvas = html("canvas", { width, height: image.height });
  pen(canvas).putImageData(image, 0, 0);
  return canvas;
}

/**
 * Draws a frame with its top left corner at (x, y), each of its pixels `scale` wide.
 * @param {CanvasRenderingContext2D} context
 * @param {HTMLCanvasElement} image
 * @param {Overlay} overlay
 * @param {{ x: number, y: number, scale: number, marks: Mark[], line: number }} placing
 */
export function paintFrame(
  context,
  image,
  { width, height, zone, pool, spatters, exclusion_radius, region, covered },
  { x, y, scale, marks, line },
) {
  context.save();
  context.translate(x, y);
  context.beginPath();
  context.rect(0, 0, width * scale, height * scale);
  context.clip();
  context.imageSmoothingEnabled = width * scale < image.width;
  context.drawImage(image, 0, 0, width * scale, height * scale);
  context.lineWidth = line;
  context.fillStyle = LEFT_OUT;
  for (const box of covered) context.fillRect(box.x * scale, box.y * scale, box.w * scale, box.h * scale);
  if (region) {
    context.beginPath();
    context.rect(0, 0, width * scale, height * scale);
    context.rect(region[0] * scale, region[1] * scale, region[2] * scale, region[3] * scale);
    context.fill("evenodd");
  }
  for (const mark of marks) {
    context.beginPath();
    context.strokeStyle = MARKS[mark].colour;
    context.setLineDash(mark === "exclusion" ? [4 * line, 5 * line] : []);
    if (mark === "exclusion" && zone) {
      const [centreX, centreY] = [zone.x + (zone.w >> 1) + 0.5, zone.y + (zone.h >> 1) + 0.5];
      context.arc(centreX * scale, centreY * scale, exclusion_radius * scale, 0, 2 * Math.PI);
    }
    for (const [fromX, fromY, toX, toY] of mark === "pool" ? pool : []) {
      context.moveTo(fromX * scale, fromY * scale);
      context.lineTo(toX * scale, toY * scale);
    }
    // A box stands off from its spot, so as not to hide it.
    const gap = 2.5 * line;
    for (const box of mark === "spatters" ? spatters : mark === "zone" && zone ? [zone] : []) {
      context.rect(box.x * scale - gap, box.y * scale - gap, box.w * scale + 2 * gap, box.h * scale + 2 * gap);
    }
    context.stroke();
  }
  context.restore();
}

/** @param {Mark} mark */
export function markKey(mark) {
  const swatch = html("i", { class: mark });
  swatch.style.borderColor = MARKS[mark].colour;
  return html("span", { class: "key" }, html("span", { "aria-hidden": "true" }, swatch), MARKS[mark].name);
}

/**
 * @param {string[]} palette
 * @param {number[]} values Those of five evenly spaced shades.
 * @param {string} unit
 */
export function colourScale(palette, values, unit) {
  const bar = html("div", { class: "bar" });
  bar.style.background = `linear-gradient(to right, ${palette.join(",")})`;
  const ticks = values.map((value, step) => html("span", {}, number(value), step === 4 && ` ${unit}`));
  return html("div", { class: "scale" }, bar, html("div", { class: "ticks" }, ...ticks));
}

/**
 * @param {number} value
 * @param {string} unit
 * @param {number | null} celsius
 */
export function heat(value, unit, celsius) {
  return `${number(value)} ${unit}${celsius !== null && Number.isFinite(celsius) ? ` (${number(celsius)} °C apparent)` : ""}`;
}

/** @param {Overlay} overlay */
export function frameFacts({ spatter_count, zone_peak, zone_peak_celsius, unit }) {
  const zone = zone_peak === null ? "no zone" : `zone peak ${heat(zone_peak, unit, zone_peak_celsius)}`;
  return `${number(spatter_count)} spatter${spatter_count === 1 ? "" : "s"}, ${zone}`;
}
