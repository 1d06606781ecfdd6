/** @import { Timing } from "../worker.js" */
import { byId, html, table } from "../views/dom.js";
import { number } from "../views/units.js";
import { call } from "./engine.js";

const result = byId("benchmark-result", HTMLElement);

/**
 * @param {string} name
 * @param {Timing} timing
 */
const row = (name, { adapter, framesPerSecond }) => [name, adapter, number(framesPerSecond, 0)];

/** @param {{ cpu: Timing, gpu: Timing | string }} timings */
function describe({ cpu, gpu }) {
  const header = ["Path", "Runs on", "Frames/s"];
  if (typeof gpu === "string")
    return [table(header, [row("CPU", cpu)]), html("p", {}, `WebGPU was not timed: ${gpu}.`)];
  const agreement =
    cpu.agrees && gpu.agrees
      ? "Both paths agree on every box."
      : "The paths disagree. Use the CPU, and please report this.";
  const comparison = gpu.software
    ? "This WebGPU adapter is a software one. It runs on the CPU, and its rate says nothing about a real GPU."
    : `WebGPU runs at ${number(gpu.framesPerSecond / cpu.framesPerSecond, 2)} times the CPU’s rate here.`;
  return [
    table(header, [row("CPU", cpu), row("WebGPU", gpu)]),
    html("p", {}, html("b", {}, agreement)),
    html("p", {}, comparison),
  ];
}

export async function runBenchmark() {
  byId("benchmark", HTMLDialogElement).showModal();
  result.replaceChildren(
    html("p", { class: "row" }, "Timing both paths", html("progress", { "aria-label": "Timing" })),
  );
  result.replaceChildren(...(await call("benchmark").then(describe, (error) => [html("p", {}, error.message)])));
}
