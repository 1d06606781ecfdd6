// The large picture: zoom, pan, overlays, and the value under the pointer.

/** @import { Picture } from "../views/types.js" */
import { byId, html, pen } from "../views/dom.js";
import { ALL_MARKS, markKey, paintFrame } from "../views/frame.js";
import { number } from "../views/units.js";
import { STAGES } from "./stages.js";

const MOST_ZOOM = 32;
const PAN_STEP = 60;

const canvas = byId("picture", HTMLCanvasElement);
const resetButton = byId("zoom-reset", HTMLButtonElement);

/** @type {{ picture: Picture, images: HTMLCanvasElement[] } | undefined} */
let shown;
let stage = 0;
let zoom = 1;
/** The point of the frame in the middle of the canvas, as shares of its sides. */
let centre = [0.5, 0.5];
/** @type {number[] | undefined} */
let pointer;

const markBoxes = ALL_MARKS.map((mark) => {
  const box = html("input", { type: "checkbox", checked: "" });
  byId("marks", HTMLElement).append(html("label", {}, box, markKey(mark)));
  box.addEventListener("change", paint);
  return box;
});

const thumbnails = STAGES.map(({ name }, index) => {
  const radio = html("input", { class: "unseen", type: "radio", name: "stage", checked: index ? undefined : "" });
  const thumbnail = html("canvas", { width: 240, height: 192 });
  byId("stages", HTMLElement).append(html("label", {}, radio, thumbnail, name));
  radio.addEventListener("change", () => {
    stage = index;
    paint();
  });
  return thumbnail;
});

/**
 * Where a frame lies on a canvas.
 * @param {HTMLCanvasElement} target
 * @param {Picture} picture
 */
function placing(target, { overlay: { width, height } }) {
  const scale = zoom * Math.min(target.width / width, target.height / height);
  const [room, sides] = [
    [target.width, target.height],
    [width * scale, height * scale],
  ];
  const middle = centre.map((share, axis) => {
    const half = Math.min(0.5, room[axis] / sides[axis] / 2);
    return Math.min(1 - half, Math.max(half, share));
  });
  const [x, y] = middle.map((share, axis) => room[axis] / 2 - share * sides[axis]);
  return { x, y, scale, sides, middle };
}

function paint() {
  if (!shown || !canvas.clientWidth) return;
  const { picture, images } = shown;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const where = placing(canvas, picture);
  centre = where.middle;
  const marks = ALL_MARKS.filter((_, index) => markBoxes[index].checked);
  paintFrame(pen(canvas), images[stage], picture.overlay, { ...where, marks, line: 1.2 * devicePixelRatio });
  thumbnails.forEach((thumbnail, index) => {
    pen(thumbnail).reset();
    paintFrame(pen(thumbnail), images[index], picture.overlay, { ...placing(thumbnail, picture), marks: [], line: 1 });
  });
  byId("scale", HTMLElement).replaceChildren(STAGES[stage].scale(picture));
  resetButton.textContent = `${number(zoom)}×`;
  canvas.classList.toggle("zoomed", zoom > 1);
  probe();
}

function probe() {
  let text = "";
  if (shown && pointer) {
    const { x, y, scale } = placing(canvas, shown.picture);
    const { width, height } = shown.picture.overlay;
    const [column, row] = [pointer[0] - x, pointer[1] - y].map((offset) => Math.floor(offset / scale));
    if (column >= 0 && column < width && row >= 0 && row < height) {
      text = `x ${column}, y ${row}: ${STAGES[stage].reading(shown.picture, row * width + column)}`;
    }
  }
  byId("probe", HTMLOutputElement).value = text;
}

/** @param {number[]} shift In canvas pixels. */
export function pan(shift) {
  if (!shown) return;
  const { sides } = placing(canvas, shown.picture);
  centre = centre.map((share, axis) => share + shift[axis] / sides[axis]);
  paint();
}

/** @param {number[]} direction */
export function panStep(direction) {
  pan(direction.map((sign) => sign * PAN_STEP * devicePixelRatio));
}

/**
 * Zooms about a point of the canvas. Without one, the first step goes to the welding zone.
 * @param {number} factor 0 shows the whole frame.
 * @param {number[]} [about]
 */
export function zoomBy(factor, about) {
  const [before, overlay] = [zoom, shown?.picture.overlay];
  zoom = Math.min(MOST_ZOOM, Math.max(1, zoom * factor));
  if (!about && before === 1 && overlay?.zone) {
    const { zone, width, height } = overlay;
    centre = [(zone.x + zone.w / 2) / width, (zone.y + zone.h / 2) / height];
  }
  const middle = [canvas.width / 2, canvas.height / 2];
  pan(middle.map((at, axis) => ((about?.[axis] ?? at) - at) * (zoom / before - 1)));
}

/** @param {Picture | undefined} picture */
export function showPicture(picture) {
  shown = picture && { picture, images: STAGES.map(({ image }) => image(picture)) };
  if (!picture) {
    zoom = 1;
    for (const target of [canvas, ...thumbnails]) pen(target).reset();
  }
  paint();
}

/** @param {MouseEvent} event */
const pointOf = (event) => [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointer = pointOf(event);
  probe();
});
canvas.addEventListener("pointermove", (event) => {
  const [from, to] = [pointer, pointOf(event)];
  pointer = to;
  if (from && canvas.hasPointerCapture(event.pointerId)) pan([from[0] - to[0], from[1] - to[1]]);
  else probe();
});
canvas.addEventListener("pointerleave", (event) => {
  if (event.pointerType !== "touch") pointer = undefined;
  probe();
});
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(0.3, Math.abs(event.deltaY) / 100)), pointOf(event));
  },
  { passive: false },
);
byId("zoom-in", HTMLElement).addEventListener("click", () => zoomBy(2));
byId("zoom-out", HTMLElement).addEventListener("click", () => zoomBy(0.5));
resetButton.addEventListener("click", () => zoomBy(0));
new ResizeObserver(paint).observe(canvas);
