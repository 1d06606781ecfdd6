// The current frame: play, step and scrub, by pointer and by keyboard.

import { byId } from "../views/dom.js";
import { panStep, zoomBy } from "./viewport.js";

const scrub = byId("scrub", HTMLInputElement);
const playButton = byId("play", HTMLButtonElement);
const pace = byId("pace", HTMLSelectElement);

/** @type {(frame: number) => void} */
let onFrame = () => {};
let animation = 0;

export const currentFrame = () => scrub.valueAsNumber;
const lastFrame = () => Number(scrub.max);

/** @param {number} frame */
function show(frame) {
  scrub.valueAsNumber = frame;
  onFrame(currentFrame());
}

export function pause() {
  cancelAnimationFrame(animation);
  animation = 0;
  playButton.ariaPressed = "false";
}

/** @param {number} frame */
export function seek(frame) {
  pause();
  show(frame);
}

/** Playback follows the clock, and skips the frames that there is no time to draw. */
function togglePlay() {
  if (animation) return pause();
  let [position, before] = [currentFrame() < lastFrame() ? currentFrame() : 0, performance.now()];
  const tick = () => {
    const now = performance.now();
    position += (Math.min(now - before, 200) / 1000) * Number(pace.value);
    before = now;
    if (position >= lastFrame()) return seek(lastFrame());
    animation = requestAnimationFrame(tick);
    if (Math.floor(position) !== currentFrame()) show(Math.floor(position));
  };
  playButton.ariaPressed = "true";
  tick();
}

/**
 * @param {number} frames
 * @param {(frame: number) => void} listener
 */
export function attachPlayer(frames, listener) {
  scrub.max = String(frames - 1);
  onFrame = listener;
}

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": togglePlay,
  ArrowLeft: () => seek(currentFrame() - 1),
  ArrowRight: () => seek(currentFrame() + 1),
  ",": () => seek(currentFrame() - 32),
  ".": () => seek(currentFrame() + 32),
  Home: () => seek(0),
  End: () => seek(lastFrame()),
  "+": () => zoomBy(2),
  "=": () => zoomBy(2),
  "-": () => zoomBy(0.5),
  0: () => zoomBy(0),
};
/** @type {Record<string, number[]>} */
const PANS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

addEventListener("keydown", (event) => {
  const ownsKey = event.key === " " ? "button, input:not(#scrub), select, dialog" : "input, select, dialog";
  const isTaken = event.target instanceof Element && event.target.closest(ownsKey);
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || document.body.dataset.state !== "done") return;
  const action = event.shiftKey && event.key in PANS ? () => panStep(PANS[event.key]) : KEYS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

scrub.addEventListener("input", () => seek(currentFrame()));
playButton.addEventListener("click", togglePlay);
byId("back", HTMLElement).addEventListener("click", KEYS.ArrowLeft);
byId("forward", HTMLElement).addEventListener("click", KEYS.ArrowRight);
