// The form of detection settings.

/** @import { Constant, Settings } from "../views/types.js" */
import { byId, html } from "../views/dom.js";
import { SETUP_FIELDS } from "../views/facts.js";

/**
 * A slider's useful span and step. Its number box takes more, and the library checks the limits.
 * @type {Record<Constant, number[]>}
 */
const SLIDERS = {
  sigma: [1, 8, 0.1],
  spatter_threshold: [0, 20, 0.1],
  spatter_max_side: [1, 32, 1],
  zone_threshold: [0, 255, 1],
  zone_min_area: [0, 200, 1],
  exclusion_radius: [0, 150, 1],
};

export const settingsForm = byId("settings", HTMLFormElement);
const ownRange = byId("own-range", HTMLInputElement);
const peaks = byId("peaks", HTMLInputElement);
const region = byId("region", HTMLInputElement);
const corrected = byId("corrected", HTMLInputElement);

/**
 * @param {string} id
 * @param {string} name
 * @param {string} unit
 * @param {number[]} span
 */
function addField(id, name, unit, [min, max, step]) {
  const box = html("input", {
    id,
    type: "number",
    required: "",
    min: step === 1 ? 0 : undefined,
    step: step === 1 ? 1 : "any",
  });
  // The number box is the keyboard's way in.
  const slider = html("input", { type: "range", min, max, step, tabindex: -1, "aria-label": `${name} slider` });
  slider.addEventListener("input", () => {
    box.value = slider.value;
  });
  box.addEventListener("input", () => {
    slider.value = box.value;
  });
  byId("fields", HTMLElement).append(
    html("label", { for: id }, name),
    slider,
    box,
    html("span", { class: "muted" }, unit),
  );
  return {
    box,
    slider,
    set(/** @type {number} */ value) {
      slider.max = String(Math.max(Number(slider.max), value));
      box.value = slider.value = String(value);
    },
  };
}

const rangeFields = ["Range from", "Range to"].map((name, end) => addField(`range-${end}`, name, "as stored", []));
const setupFields = SETUP_FIELDS.map(({ key, name, unit }) => ({ key, ...addField(key, name, unit, SLIDERS[key]) }));
/** @type {number[]} */
let rangeInForce = [];
/** @type {Settings | undefined} What the form has no field for stays as it is here. */
let shownSettings;

// Moving either end fixes the range, before the form's own listeners hear of it.
for (const control of rangeFields.flatMap(({ box, slider }) => [box, slider])) {
  control.addEventListener("input", () => {
    ownRange.checked = false;
  });
}
ownRange.addEventListener("input", () => ownRange.checked && showRange(rangeInForce));

/** @param {number[]} range */
function showRange(range) {
  rangeFields.forEach(({ slider, set }, end) => {
    slider.step = range[1] - range[0] > 250 ? "1" : "0.01";
    slider.min = String(Math.floor(range[0] - (range[1] - range[0]) / 4));
    slider.max = String(range[1] + (range[1] - range[0]));
    set(range[end]);
  });
}

/**
 * @param {Settings} settings
 * @param {number[]} range The one in force.
 */
export function showSettings(settings, range) {
  for (const { key, set } of setupFields) set(settings.setup[key]);
  shownSettings = settings;
  peaks.checked = settings.setup.confirm_peaks ?? false;
  region.value = settings.setup.region?.join(" ") ?? "";
  ownRange.checked = !settings.range;
  corrected.checked = !settings.literal;
  rangeInForce = range;
  showRange(settings.range ?? range);
}

/** @returns {Settings | null} Null while a field holds no number. */
export function typedSettings() {
  if (!shownSettings || !settingsForm.checkValidity()) return null;
  const setup = Object.fromEntries(setupFields.map(({ key, box }) => [key, box.valueAsNumber]));
  const [low, high] = rangeFields.map(({ box }) => box.valueAsNumber);
  return {
    ...shownSettings,
    setup: {
      ...shownSettings.setup,
      .../** @type {Record<Constant, number>} */ (setup),
      confirm_peaks: peaks.checked || undefined,
      region: region.value.match(/\d+/g)?.map(Number),
    },
    range: ownRange.checked ? null : [low, high],
    literal: !corrected.checked,
  };
}
