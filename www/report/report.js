/** @import { Report } from "../views/types.js" */
import { byId, html, pen } from "../views/dom.js";
import { modelFacts, recordingFacts, settingsFacts } from "../views/facts.js";
import { flightsView } from "../views/flights.js";
import { ALL_MARKS, coloured, colourScale, frameFacts, markKey, marksIn, paintFrame, THERMAL } from "../views/frame.js";
import { measurements } from "../views/measurements.js";
import { drawTimeline } from "../views/timeline.js";
import { axes, place } from "../views/units.js";
import { verdictCard } from "../views/verdict.js";

const KEY_FRAME_WIDTH = 960;
/** A printed page scales the timeline, so it is drawn for this width whatever the window's. */
const PRINT_WIDTH = 860;

/** @type {Report} */
const report = JSON.parse(byId("data", HTMLScriptElement).text);
const reportScales = axes(report.summary, report.speed_mm_s);

/** @param {Report["key_frames"][number]} keyFrame */
async function keyFigure({ caption, png, overlay }) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
  const decoded = pen(html("canvas", { width: bitmap.width, height: bitmap.height }));
  decoded.drawImage(bitmap, 0, 0);
  const shades = decoded.getImageData(0, 0, bitmap.width, bitmap.height).data.filter((_, index) => index % 4 === 0);

  const scale = KEY_FRAME_WIDTH / Math.max(overlay.width, overlay.height);
  const size = { width: Math.ceil(overlay.width * scale), height: Math.ceil(overlay.height * scale) };
  const canvas = html("canvas", { ...size, role: "img", "aria-label": `Frame ${overlay.frame}` });
  paintFrame(pen(canvas), coloured(shades, bitmap.width, THERMAL), overlay, {
    x: 0,
    y: 0,
    scale,
    marks: ALL_MARKS,
    line: 2.5,
  });
  const facts = html("div", { class: "muted" }, frameFacts(overlay));
  return html(
    "figure",
    {},
    canvas,
    html("figcaption", {}, html("b", {}, caption), ` · ${place(reportScales, overlay.frame)}`, facts),
  );
}

/**
 * @param {string} title
 * @param {Node[]} content
 */
function section(title, ...content) {
  return html("section", { class: "card" }, html("h2", {}, title), ...content);
}

const plot = html("div", { class: "timeline" });

/** @param {number} width */
function showTimeline(width) {
  const { element, pointAt, frameUnder } = drawTimeline(report, reportScales, width, report.summary.pool ? 800 : 620);
  element.addEventListener("pointermove", (event) => pointAt(frameUnder(event)));
  plot.replaceChildren(element);
}

const figures = await Promise.all(report.key_frames.map(keyFigure));
const legend = figures.length
  ? html(
      "div",
      { class: "legend" },
      colourScale(THERMAL, report.key_frames[0].overlay.scale, report.key_frames[0].overlay.unit),
      ...marksIn(report.key_frames.map(({ overlay }) => overlay)).map(markKey),
    )
  : null;
document.body.append(
  html(
    "header",
    {},
    html("h1", {}, report.summary.input.name),
    html("p", { class: "muted" }, recordingFacts(report.summary)),
  ),
  verdictCard(report, reportScales),
  report.only_measured ? "" : section("Measurements", measurements(report.summary)),
  section("Timeline", plot),
  legend ? section("Key frames", html("div", { class: "frames" }, ...figures), legend) : "",
  report.tracks ? section("Spatter in flight", flightsView(report)) : "",
  html(
    "div",
    { class: "pair" },
    !report.only_measured && section("The model and its limits", modelFacts(report.summary)),
    section("Settings", settingsFacts(report.summary)),
  ),
  html("footer", { class: "muted" }, `Made by weldscope ${report.version}`),
);
const fitTimeline = () => showTimeline(plot.clientWidth || PRINT_WIDTH);
fitTimeline();
addEventListener("resize", fitTimeline);
addEventListener("afterprint", fitTimeline);
addEventListener("beforeprint", () => showTimeline(PRINT_WIDTH));
