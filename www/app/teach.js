// The dialog that makes a model of good welds.

/** @import { SetupChoice } from "../worker.js" */
import { byId, html, table } from "../views/dom.js";
import { call, onProgress } from "./engine.js";

const MODEL_NAME = "taught.model";

export const teachDialog = byId("teach", HTMLDialogElement);
const picker = byId("good-welds", HTMLInputElement);
const fields = ["sensitivity", "window", "fps", "limits"].map((name) => byId(`teach-${name}`, HTMLInputElement));
const [sensitivity, windowField, fps, limits] = fields;
const result = byId("teach-result", HTMLElement);
const bar = html("progress", { max: 1, "aria-label": "Progress" });
let isRunning = false;

/**
 * @param {object} page
 * @param {() => SetupChoice} page.setup
 * @param {() => void} page.onStart
 * @param {(model: File) => void} page.onTaught
 * @returns {(files: File[]) => Promise<void>}
 */
export function teacher({ setup, onStart, onTaught }) {
  const teach = async (/** @type {File[]} */ files) => {
    if (isRunning || !files.length || !fields.every((field) => field.reportValidity())) return;
    isRunning = true;
    onStart();
    bar.removeAttribute("value");
    result.replaceChildren(html("p", {}, `Reading ${files.length} file${files.length === 1 ? "" : "s"}…`), bar);
    try {
      const taught = await call("teach", files, setup(), {
        sensitivity: sensitivity.valueAsNumber,
        window: windowField.value ? windowField.valueAsNumber : null,
        fps: fps.value ? fps.valueAsNumber : null,
        limits: limits.value.split(/\s+/).filter(Boolean),
      });
      if (!taught) return result.replaceChildren();
      const model = new File([taught.bytes], MODEL_NAME);
      const link = html("a", { download: MODEL_NAME, href: URL.createObjectURL(model) }, MODEL_NAME);
      const rows = taught.lines.map(([label, text], index) => [
        label === taught.lines[index - 1]?.[0] ? "" : label,
        text,
      ]);
      result.replaceChildren(
        table([], rows),
        html("p", {}, "The page now uses this model. Save ", link, " to keep it, or for the command line."),
      );
      onTaught(model);
    } catch (error) {
      const cause = error instanceof Error ? error.message : String(error);
      result.replaceChildren(html("p", { role: "alert" }, `Nothing was taught: ${cause}.`));
    } finally {
      isRunning = false;
    }
  };
  picker.addEventListener("change", () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    teach(files);
  });
  return teach;
}

byId("open-teach", HTMLElement).addEventListener("click", () => teachDialog.showModal());
teachDialog.addEventListener("close", () => isRunning && call("cancel"));
onProgress((share) => {
  bar.value = share;
});
