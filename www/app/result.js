// Shows a judged input, and keeps its picture and its timeline on the player's frame.

/** @import { Picture, Settings, View } from "../views/types.js" */
/** @import { Axis } from "../views/units.js" */
/** @import { Judged } from "../worker.js" */
import { byId } from "../views/dom.js";
import { modelFacts, recordingFacts } from "../views/facts.js";
import { flightsView } from "../views/flights.js";
import { frameFacts } from "../views/frame.js";
import { drawTimeline } from "../views/timeline.js";
import { axes, number, place } from "../views/units.js";
import { verdictCard } from "../views/verdict.js";
import { offer, timelineSvg, withdrawAll } from "./downloads.js";
import { call } from "./engine.js";
import { attachPlayer, currentFrame, pause, seek } from "./player.js";
import { settingsForm, showSettings, typedSettings } from "./settings.js";
import { stagesPng } from "./stages.js";
import { showPicture } from "./viewport.js";

/** The stages are saved once the player has rested on a frame for this long. */
const REST_MS = 150;
const NARROW_HEIGHT = 600;

const plot = byId("timeline", HTMLElement);
const previewNote = byId("preview-note", HTMLElement);

/** @type {{ view: View, scales: Axis[], applied?: Settings, timeline?: ReturnType<typeof drawTimeline> } | undefined} */
let shown;
let isFetching = false;
let isStale = false;
let restTimer = 0;

function fitTimeline() {
  if (!shown || !plot.clientWidth) return;
  const isBoxed = getComputedStyle(plot).contain === "size";
  shown.timeline = drawTimeline(
    shown.view,
    shown.scales,
    plot.clientWidth,
    isBoxed ? plot.clientHeight : NARROW_HEIGHT,
  );
  shown.timeline.pointAt(currentFrame());
  plot.replaceChildren(shown.timeline.element);
}

/**
 * @param {NonNullable<typeof shown>} result
 * @param {Picture} picture
 * @param {Settings} settings
 */
function present(result, picture, settings) {
  const { frame } = picture.overlay;
  const where = [
    `Frame ${frame}`,
    place(
      result.scales.filter((axis) => axis.unit),
      frame,
    ),
  ]
    .filter(Boolean)
    .join(", ");
  const isPreview = JSON.stringify(settings) !== JSON.stringify(result.applied);
  showPicture(picture);
  byId("position", HTMLElement).textContent =
    `${isPreview ? "Preview · " : ""}${where} · ${frameFacts(picture.overlay)}`;
  previewNote.textContent = [
    isPreview ? "The player shows a preview. The verdict, timeline and downloads change when you apply it." : "",
    picture.threshold > settings.setup.spatter_threshold
      ? `The spatter threshold is raised to ${number(picture.threshold)}, above the noise.`
      : "",
  ].join(" ");
  clearTimeout(restTimer);
  restTimer = setTimeout(async () => {
    const png = await stagesPng(picture, `${result.view.summary.input.name} · ${where}`);
    if (png && shown === result) offer("stages.png", png);
  }, REST_MS);
}

/** One request at a time, and then the latest, so that scrubbing builds no backlog. */
async function refreshPicture() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  while (isStale && shown?.applied) {
    isStale = false;
    const [result, settings] = [shown, typedSettings() ?? shown.applied];
    try {
      const picture = await call("picture", currentFrame(), settings);
      if (shown === result) present(result, picture, settings);
    } catch (error) {
      const message = `No picture: ${error instanceof Error ? error.message : error}.`;
      if (shown === result) previewNote.textContent = byId("position", HTMLElement).textContent = message;
    }
  }
  isFetching = false;
}

export function clearResult() {
  shown = undefined;
  pause();
  withdrawAll();
  byId("verdict-card", HTMLElement).replaceChildren();
  byId("facts", HTMLElement).textContent = "";
}

/**
 * @param {Judged} judged
 * @param {{ applied?: Settings, speed: number | null, fresh: "input" | "features" | "verdict" }} context
 */
export function showResult({ view, explanation, notes, files }, { applied, speed, fresh }) {
  const { summary } = view;
  const { detection } = summary.input;
  shown = { view, scales: axes(summary, speed), applied };
  byId("facts", HTMLElement).textContent = recordingFacts(summary);
  byId("verdict-card", HTMLElement).replaceChildren(
    verdictCard({ ...view, summary: { ...summary, reason: explanation, notes } }, shown.scales, { onSeek: seek }),
  );
  byId("model-facts", HTMLElement).replaceChildren(modelFacts(summary));
  byId("flights", HTMLElement).replaceChildren(flightsView(view));
  for (const id of ["player", "spatter-tab", "settings-tab"]) byId(id, HTMLElement).hidden = !detection;
  for (const [name, content] of files) offer(name, content);
  const result = shown;
  // The verdict is painted first, and the timeline after it.
  if (fresh === "input") plot.replaceChildren();
  requestAnimationFrame(() =>
    setTimeout(() => {
      if (shown !== result) return;
      fitTimeline();
      offer("timeline.svg", timelineSvg(view, result.scales));
    }),
  );
  if (applied && detection && fresh !== "verdict") showSettings(applied, detection.range);

  attachPlayer(summary.frames, (frame) => {
    shown?.timeline?.pointAt(frame);
    refreshPicture();
  });
  if (fresh === "input") {
    showPicture(undefined);
    showTab("timeline");
    const weld = summary.welds[0] ?? { start_frame: 0, end_frame: summary.frames - 1 };
    const start = summary.welds.flatMap(({ flagged }) => flagged).find(({ decides }) => decides) ?? weld;
    seek((start.start_frame + start.end_frame) >> 1);
  }
  refreshPicture();
}

/** @param {string} name */
function showTab(name) {
  for (const radio of byId("tabs", HTMLElement).querySelectorAll("input")) radio.checked = radio.value === name;
  for (const panel of document.querySelectorAll("[data-tab]"))
    panel.toggleAttribute("hidden", panel.getAttribute("data-tab") !== name);
}

/** @param {PointerEvent} event */
function seekUnder(event) {
  if (shown?.timeline && event.buttons === 1) seek(shown.timeline.frameUnder(event));
}

byId("tabs", HTMLElement).addEventListener(
  "change",
  ({ target }) => target instanceof HTMLInputElement && showTab(target.value),
);
plot.addEventListener("pointerdown", seekUnder);
plot.addEventListener("pointermove", seekUnder);
settingsForm.addEventListener("input", refreshPicture);
new ResizeObserver(() => requestAnimationFrame(fitTimeline)).observe(plot);
