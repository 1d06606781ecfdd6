// The page's flow: open an input, extract its features, judge them, show the result.

/** @import { Settings } from "../views/types.js" */
/** @import { Backend, Opening, Preference, SetupChoice } from "../worker.js" */
import { byId } from "../views/dom.js";
import { runBenchmark } from "./benchmark.js";
import { call, onProgress } from "./engine.js";
import { onFiles } from "./files.js";
import { clearResult, showResult } from "./result.js";
import { settingsForm, typedSettings } from "./settings.js";
import { teachDialog, teacher } from "./teach.js";

const rawForm = byId("raw", HTMLFormElement);
const [rig, fps, speed, welds, scale] = ["rig", "fps", "speed", "welds", "pixel-size"].map((id) =>
  byId(id, HTMLInputElement),
);
const backendButton = byId("switch-backend", HTMLButtonElement);
const progress = byId("progress", HTMLProgressElement);

/** @type {{ name: string, isSample: boolean, hasFrames: boolean, setup: SetupChoice, applied?: Settings } | undefined} */
let input;
/** @type {SetupChoice} What every recording starts with: the automatic setup, or that of a file. */
let setup = { kind: "auto" };
/** @type {string | null} The model's file, unless it is the built-in one. */
let modelName = null;
/** @type {Backend["backend"]} */
let backend = "cpu";
/** @type {Opening | undefined} A file that may be raw frames. */
let unknown;
/** Each task has a number. One that is no longer the latest shows nothing. */
let latestTask = 0;

/** @param {"empty" | "working" | "done"} state */
function setState(state) {
  document.body.dataset.state = state;
}

/**
 * @param {"error" | "notice"} kind
 * @param {string} text Nothing, to hide it.
 */
function say(kind, text) {
  Object.assign(byId(kind, HTMLElement), { textContent: text, hidden: !text });
}

/** @param {Backend} status */
function showBackend(status) {
  backend = status.backend;
  byId("backend", HTMLElement).textContent = backend === "gpu" ? "WebGPU" : "CPU";
  backendButton.title = `${status.adapter}. Click to switch to ${backend === "gpu" ? "the CPU" : "WebGPU"}.`;
  backendButton.disabled = false;
  if (status.fellBack) say("notice", `Running on the CPU, since ${status.fellBack}.`);
}

/** @param {SetupChoice} chosen For this recording and every later one. */
function chooseSetup(chosen) {
  setup = chosen;
  if (input) input.setup = chosen;
}

function closeInput() {
  input = undefined;
  clearResult();
  setState("empty");
  document.title = "weldscope";
}

/**
 * Runs work on a file, and shows its error under that file's name.
 * @param {string} name
 * @param {(isLatest: () => boolean) => Promise<void>} work
 */
async function task(name, work) {
  const number = ++latestTask;
  const isLatest = () => number === latestTask;
  say("error", "");
  try {
    await work(isLatest);
  } catch (error) {
    if (!isLatest()) return;
    if (document.body.dataset.state === "working") closeInput();
    say("error", `${name}: ${error instanceof Error ? error.message : error}`);
  }
}

/** @param {string} name */
function showWorking(name) {
  clearResult();
  setState("working");
  byId("name", HTMLElement).textContent = name;
  byId("phase", HTMLElement).textContent = `Analysing ${name}`;
  document.title = `${name} · weldscope`;
  progress.value = 0;
}

/**
 * @param {"input" | "features" | "verdict"} fresh The first thing that has changed.
 * @param {() => boolean} isLatest
 */
async function analyse(fresh, isLatest) {
  if (!input) return;
  const current = input;
  const { name, isSample, hasFrames } = current;
  const typed = (/** @type {HTMLInputElement} */ field) =>
    field.value && field.validity.valid ? field.valueAsNumber : null;
  if (hasFrames && fresh !== "verdict") {
    showWorking(name);
    const measured = await call("measure", { setup: current.setup, fps: typed(fps) });
    if (!measured || !isLatest()) return;
    showBackend(measured.backend);
    current.applied = measured.settings;
  }
  const model_name = modelName ?? (isSample || rig.checked ? "builtin" : null);
  const numbers = { welds: typed(welds), fps: typed(fps), speed_mm_s: typed(speed), mm_per_pixel: typed(scale) };
  const judged = await call("judge", { model_name, ...numbers });
  if (!isLatest()) return;
  byId("rig-question", HTMLElement).hidden =
    isSample || modelName !== null || Boolean(judged.view.summary.input.detection?.calibrated_because);
  scale.placeholder = String(current.applied?.mm_per_pixel ?? "?");
  byId("use-builtin", HTMLElement).hidden = modelName === null;
  if (!fps.value) fps.placeholder = judged.view.summary.input.fps?.toPrecision(4) ?? "?";
  setState("done");
  showResult(judged, { applied: current.applied, speed: typed(speed), fresh });
}

/** @param {"input" | "features" | "verdict"} fresh */
function again(fresh) {
  return task(input?.name ?? "", (isLatest) => analyse(fresh, isLatest));
}

/** @param {Opening} opening */
function open(opening) {
  const { name, sample } = opening;
  return task(name, async (isLatest) => {
    input = undefined;
    showWorking(name);
    // What the user said of one file must not carry over to the next.
    [rig.checked, fps.value, scale.value, welds.value, rawForm.hidden] = [false, "", "", "1", true];
    const kind = await call("open", opening);
    if (!isLatest()) return;
    if (kind === "unknown") {
      [unknown, rawForm.hidden] = [opening, false];
      throw new Error(
        "this is not a format that weldscope knows. If it holds raw 16-bit frames, give their size below.",
      );
    }
    input = { name, isSample: Boolean(sample), hasFrames: kind === "recording", setup };
    await analyse("input", isLatest);
  });
}

/**
 * Says whether the model could be read.
 * @param {File} [file]
 */
async function useModel(file) {
  try {
    await call("useModel", file);
    modelName = file?.name ?? null;
    // A model brings its own setup.
    chooseSetup({ kind: "auto" });
    say("notice", file ? `Using the model ${file.name}. Its verdicts hold only for recordings from its own rig.` : "");
    return true;
  } catch (error) {
    say("error", `${file?.name}: ${error instanceof Error ? error.message : error}`);
    return false;
  }
}

/**
 * Says whether the setup could be read.
 * @param {File} file
 */
async function useSetup(file) {
  try {
    chooseSetup({ kind: "file", settings: await call("readSetup", file) });
    say("notice", `Using the setup ${file.name}, until you choose “Automatic” under Settings.`);
    return true;
  } catch (error) {
    say("error", `${file.name}: ${error instanceof Error ? error.message : error}`);
    return false;
  }
}

const teach = teacher({
  setup: () => setup,
  onStart() {
    latestTask++;
    closeInput();
  },
  onTaught: useModel,
});

/**
 * @param {File[]} all A recording, a table or a file for each frame, with or without a model and a setup.
 * @param {string | null} folder
 */
async function take(all, folder) {
  if (teachDialog.open) return teach(all);
  const setupFile = folder ? undefined : all.find((file) => /\.toml$/i.test(file.name));
  const files = all.filter((file) => file !== setupFile);
  say("notice", "");
  // The last file's result must not pass for this one's, even for a moment.
  const { style } = byId("result", HTMLElement);
  style.visibility = "hidden";
  // A model comes alone or beside one input, and thousands of frames would be slow to ask about.
  const areModels = await Promise.all(
    files.map((file) => files.length <= 2 && call("isModel", file).catch(() => false)),
  );
  const [models, others] = [true, false].map((wanted) => files.filter((_, index) => areModels[index] === wanted));
  // A bad setup must not leave a new model beside the old verdict. Read again, it only reports its fault.
  const isSetupSound = !setupFile || (await call("readSetup", setupFile).catch(() => false));
  const isModelSound = !models.length || !isSetupSound || (await useModel(models[0]));
  const isUsable = isModelSound && (!setupFile || (await useSetup(setupFile)));
  style.visibility = "";
  if (!isUsable) return;
  if (others.length)
    await open({ name: folder ?? (others.length > 1 ? `${others.length} files` : others[0].name), files: others });
  else if (models.length || setupFile) await again("input");
}

onFiles(take);
rawForm.addEventListener("submit", (event) => {
  event.preventDefault();
  if (unknown) open({ ...unknown, rawSize: [...new FormData(rawForm).values()].join("x") });
});
for (const button of document.querySelectorAll("[data-sample]")) {
  const sample = button.getAttribute("data-sample") ?? "";
  const name = `Simulated sample: ${sample === "sound" ? "a sound weld" : "a weld that goes wrong"}`;
  button.addEventListener("click", () => open({ name, sample }));
}
for (const field of [rig, speed, welds, scale]) field.addEventListener("change", () => again("verdict"));
// The rate helps to decide whether the model's setup suits the recording.
fps.addEventListener("change", () => again(input?.setup.kind === "auto" ? "features" : "verdict"));

byId("cancel", HTMLElement).addEventListener("click", () => {
  latestTask++;
  call("cancel");
  closeInput();
  say("notice", "Cancelled.");
});
settingsForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [settings, target] = [typedSettings(), input];
  // A preview fails on the same settings that a run would, and already says why.
  if (!settings || !target || !(await call("picture", 0, settings).catch(() => false))) return;
  target.setup = { kind: "typed", settings };
  again("features");
});
byId("restore", HTMLElement).addEventListener("click", () => {
  chooseSetup({ kind: "auto" });
  say("notice", "");
  again("features");
});
byId("calibrate", HTMLElement).addEventListener("click", () => {
  const settings = typedSettings() ?? input?.applied;
  if (input && settings) input.setup = { kind: "calibrate", settings };
  again("features");
});
byId("use-builtin", HTMLElement).addEventListener("click", () => useModel().then(() => again("input")));
backendButton.addEventListener("click", async () => {
  const wanted = backend === "gpu" ? "cpu" : "gpu";
  say("notice", "");
  showBackend(await call("useBackend", wanted));
  if (backend === wanted && document.body.dataset.state === "done") again("features");
});
byId("open-benchmark", HTMLElement).addEventListener("click", runBenchmark);
byId("theme", HTMLElement).addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
onProgress((share) => {
  progress.value = share;
});

const asked = new URLSearchParams(location.search).get("backend");
/** @type {Preference} */
const preference = asked === "gpu" || asked === "cpu" ? asked : "auto";
call("useBackend", preference).then(showBackend, (error) =>
  say("error", `The analysis could not start: ${error.message}`),
);
