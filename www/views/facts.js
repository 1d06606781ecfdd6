// What was run, and what the model can and cannot tell.

/** @import { Constant, Summary } from "./types.js" */
import { html, table } from "./dom.js";
import { number, titled } from "./units.js";

/** @type {{ key: Constant, name: string, unit: string }[]} */
export const SETUP_FIELDS = [
  { key: "sigma", name: "Filter scale (sigma)", unit: "pixels" },
  { key: "spatter_threshold", name: "Spatter threshold", unit: "grey levels" },
  { key: "spatter_max_side", name: "Largest spatter side", unit: "pixels" },
  { key: "zone_threshold", name: "Zone threshold", unit: "grey levels" },
  { key: "zone_min_area", name: "Smallest zone", unit: "pixels" },
  { key: "exclusion_radius", name: "Exclusion radius", unit: "pixels" },
];

/** @param {Summary} summary */
export function recordingFacts({ input, frames, spatters }) {
  return [
    `${number(frames)} frame${frames === 1 ? "" : "s"}`,
    input.origin && `${input.origin.size.replace("x", " × ")} pixels`,
    input.fps ? `${number(input.fps)} frames/s` : "frame rate unknown",
    `${number(spatters / frames)} spatters a frame`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Summary} summary */
export function settingsFacts({ input: { origin, detection } }) {
  if (!origin) return html("p", {}, "The table of features does not say how it was made.");
  const rows = SETUP_FIELDS.map(({ key, name, unit }) => [name, `${origin.setup[key]} ${unit}`]);
  if (origin.setup.pool_threshold) rows.push(["Pool threshold", `${origin.setup.pool_threshold} grey levels`]);
  if (origin.setup.drop_thresholds) rows.push(["Spatter", "drops and streaks of every size, if they fly"]);
  if (origin.setup.confirm_peaks) rows.push(["Peaks", "confirmed against a ring"]);
  if (origin.setup.region) rows.push(["Region", origin.setup.region.join(", ")]);
  if (origin.pattern !== undefined) rows.push(["Fixed pattern", "taken off"]);
  if (detection) {
    rows.unshift(["Range", `${detection.range.map((end) => number(end)).join(" to ")} ${detection.unit}`]);
    rows.push(["Stuck pixels repaired", number(detection.stuck_pixels)]);
    rows.push(["Back end", `${detection.backend.toUpperCase()} (${detection.adapter})`]);
  }
  return table(["Setting", "Value"], rows);
}

/** @param {Summary} summary */
export function modelFacts({ model }) {
  const { envelope } = model;
  const rate = model.rig.fps ? ` at ${number(model.rig.fps)} frames/s` : "";
  const rows = model.defects.map(({ name, skill, decides }) => [
    titled(name),
    skill?.beats_guess ? (decides ? "Can fail a weld" : "Indication only") : "No proven skill",
    skill ? `${skill.average_precision.toFixed(2)} (a guess: ${skill.constant_guess.toFixed(2)})` : "too few welds",
    skill?.caught_from_mm ? `${skill.caught_from_mm} mm` : "–",
  ]);
  const limits = [
    `The ${model.name && model.name !== "builtin" ? `model ${model.name}` : "built-in model"} learnt from ${model.training_welds} welds on one rig: ${model.rig.size.replace("x", " × ")} pixels${rate}, with one lens, material and joint.`,
    ...(envelope
      ? [
          `It knows only good welds, so it tells that a weld is unlike them, and not what is wrong. ${envelope.left_out_failures} of the good ${(model.welds_in_part ?? 1) > 1 ? "parts" : "welds"} failed when left out in turn.`,
          model.welds_in_part
            ? "A weld fails where a measure leaves the band round its usual course, for a few frames or for long. The table has the limits for a whole weld."
            : `It judges ${model.window} frames at a time. A weld fails where four nearby windows lie outside its limits, or one far outside.`,
          ...(envelope.provenance?.date ? [`It was taught on ${envelope.provenance.date}.`] : []),
          ...(envelope.provenance?.own_limits ?? []).map((limit) => `It has a limit of your own: ${limit}.`),
        ]
      : [
          `It judges ${model.window} frames at a time, and a defect counts only where four nearby windows are flagged, or three clearly. Weaker signs make a weld borderline, and a fault that gives none can pass.`,
        ]),
    "Features do not identify a rig. Through another lens or filter, a faulty weld can look sound and in range.",
    "It is a screening aid, and does not replace the inspection that a weld's procedure requires.",
  ];
  return html(
    "div",
    {},
    html("ul", {}, ...limits.map((limit) => html("li", {}, limit))),
    envelope
      ? table(
          ["Feature", "Typical", "Limits"],
          envelope.limits.map(({ feature, typical, range }) => [
            titled(feature),
            number(typical),
            range.map((end) => number(end)).join(" to "),
          ]),
        )
      : table(["Defect", "Role", "Held-out average precision", "Always caught from"], rows),
  );
}
