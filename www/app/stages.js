// The paper's three stages of a frame, as images.

/** @import { Picture } from "../views/types.js" */
import { html, pen } from "../views/dom.js";
import { ALL_MARKS, coloured, colourScale, GREYS, heat, paintFrame, THERMAL } from "../views/frame.js";
import { number } from "../views/units.js";

/** The filtered map's scale ends at this many thresholds, which puts the threshold at a quarter of the bar. */
const THRESHOLDS_IN_SCALE = 16;

const responseTop = (/** @type {Picture} */ picture) => THRESHOLDS_IN_SCALE * Math.max(picture.threshold, 0.5);

/**
 * @typedef {object} Stage
 * @property {string} name
 * @property {(picture: Picture) => HTMLCanvasElement} image
 * @property {(picture: Picture) => Node} scale
 * @property {(picture: Picture, pixel: number) => string} reading
 */

/** @type {Stage[]} */
export const STAGES = [
  {
    name: "Raw frame",
    image: ({ shades, overlay }) => coloured(shades, overlay.width, THERMAL),
    scale: ({ overlay }) => colourScale(THERMAL, overlay.scale, overlay.unit),
    reading: ({ values, celsius, overlay }, pixel) => heat(values[pixel], overlay.unit, celsius[pixel]),
  },
  {
    name: "Filtered map",
    image(picture) {
      const [shades, top] = [new Uint8ClampedArray(picture.response.length), responseTop(picture)];
      for (let pixel = 0; pixel < shades.length; pixel++) {
        if (picture.response[pixel] > 0) shades[pixel] = 255 * Math.sqrt(picture.response[pixel] / top);
      }
      return coloured(shades, picture.overlay.width, GREYS);
    },
    scale: (picture) =>
      colourScale(
        GREYS,
        [0, 1, 2, 3, 4].map((step) => responseTop(picture) * (step / 4) ** 2),
        "grey levels",
      ),
    reading: ({ response }, pixel) => `${number(response[pixel], 2)} grey levels`,
  },
  {
    name: "Binary mask",
    image: ({ mask, overlay }) => coloured(mask, overlay.width, GREYS),
    scale: ({ threshold }) =>
      html("p", { class: "muted" }, `White where the filtered map is above ${number(threshold)} grey levels`),
    reading: ({ mask }, pixel) => (mask[pixel] ? "above the threshold" : "below the threshold"),
  },
];

/**
 * The three side by side, with the overlays on the first.
 * @param {Picture} picture
 * @param {string} caption
 * @returns {Promise<Blob | null>}
 */
export function stagesPng(picture, caption) {
  const { overlay } = picture;
  const scale = Math.max(1, Math.floor(640 / Math.max(overlay.width, overlay.height)));
  const [gap, band, width] = [12, 40, Math.max(200, overlay.width * scale)];
  const canvas = html("canvas", { width: 3 * width + 4 * gap, height: overlay.height * scale + 2 * band });
  const context = pen(canvas);
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = "#191c22";
  context.font = "18px system-ui, sans-serif";
  STAGES.forEach((stage, index) => {
    const x = gap + index * (width + gap);
    context.fillText(stage.name, x, band - gap);
    paintFrame(context, stage.image(picture), overlay, { x, y: band, scale, marks: index ? [] : ALL_MARKS, line: 1 });
  });
  context.fillText(caption, gap, canvas.height - gap);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
