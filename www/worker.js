// Runs the library off the page's thread. Everything that touches it goes through one queue, a short step at a time.

/** @import { Picture, Settings, View } from "./views/types.js" */
import init, { Benchmark, Engine } from "./pkg/weldscope_web.js";

/** @typedef {"auto" | "gpu" | "cpu"} Preference */
/** @typedef {{ backend: "gpu" | "cpu", adapter: string, fellBack: string | null }} Backend */
/** @typedef {{ model_name: string | null, welds: number | null, fps: number | null, speed_mm_s: number | null, mm_per_pixel: number | null }} Choices */
/** @typedef {{ kind: "auto" } | { kind: "file" | "typed" | "calibrate", settings: Settings }} SetupChoice */
/** @typedef {{ view: View, explanation: string, notes: string[], files: [string, Blob][] }} Judged */
/** @typedef {{ adapter: string, software: boolean, framesPerSecond: number, agrees: boolean }} Timing */

/** @typedef {{ name: string, sample?: string, files?: File[], rawSize?: string }} Opening */

/** Each repaint of the bar competes with reading the file. */
const PROGRESS_MS = 200;
const BENCHMARK_MS = 1000;
const BENCHMARK_ROUNDS = 5;

const loaded = init().then(() => new Engine());
/** @type {Promise<unknown>} */
let queue = loaded;
/** Each run has a number, and stops when it is no longer the latest. */
let latestRun = 0;
/** @type {Blob[]} */
let spatterRows = [];

/**
 * @template T
 * @param {(engine: Engine) => T | Promise<T>} work
 * @returns {Promise<T>}
 */
function withEngine(work) {
  const done = queue.then(async () => work(await loaded));
  queue = done.catch(() => {});
  return done;
}

/** Lets messages in. A simulation never waits for anything, and would shut them out. */
function breathe() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).then(() => port1.close());
}

/**
 * The median of a few rounds, after one to warm up.
 * @param {Benchmark} benchmark
 * @param {"gpu" | "cpu"} backend
 * @returns {Promise<Timing>}
 */
async function time(benchmark, backend) {
  const { adapter, software } = JSON.parse(await benchmark.warm_up(backend));
  const [times, started] = [/** @type {number[]} */ ([]), performance.now()];
  let agrees = true;
  do {
    const start = performance.now();
    agrees &&= await benchmark.round();
    times.push(performance.now() - start);
  } while (times.length < BENCHMARK_ROUNDS && performance.now() - started < BENCHMARK_MS);
  const median = times.sort((a, b) => a - b)[times.length >> 1];
  return { adapter, software, agrees, framesPerSecond: (1000 * Benchmark.frames()) / median };
}

/**
 * Starts one of the engine's jobs, and steps it to its end. It says whether it got there, and was not cancelled first.
 * @param {(engine: Engine) => void | Promise<void>} start
 * @param {(engine: Engine) => void} afterStep
 */
async function runJob(start, afterStep = () => {}) {
  const run = ++latestRun;
  let reported = performance.now();
  await withEngine(start);
  while (run === latestRun) {
    const isFinished = await withEngine(async (engine) => {
      if (run !== latestRun) return false;
      const progress = await engine.step();
      afterStep(engine);
      if (progress !== undefined && performance.now() - reported > PROGRESS_MS) {
        postMessage({ progress });
        reported = performance.now();
      }
      return progress === undefined;
    });
    if (isFinished && run === latestRun) return true;
    await breathe();
  }
  return false;
}

const api = {
  /**
   * @param {Preference} preference
   * @returns {Promise<Backend>}
   */
  useBackend: (preference) => withEngine(async (engine) => JSON.parse(await engine.use_backend(preference))),

  /** @param {File} file */
  isModel: (file) => withEngine(() => Engine.is_model(file)),

  /**
   * Loads a model, or the built-in one.
   * @param {File} [file]
   */
  useModel: (file) => withEngine((engine) => engine.use_model(file)),

  /**
   * @param {File} file
   * @returns {Promise<Settings>}
   */
  readSetup: (file) => withEngine((engine) => JSON.parse(engine.read_setup(file))),

  /**
   * Opens a sample, a file, or the files of a folder, and says what it was.
   * @param {Opening} opening
   */
  open({ name, sample, files = [], rawSize }) {
    latestRun++;
    return withEngine((engine) => {
      if (sample) return engine.open_sample(sample);
      return files.length === 1 ? engine.open(files[0], rawSize) : engine.open_series(name, files);
    });
  },

  cancel() {
    latestRun++;
    return withEngine((engine) => engine.cancel());
  },

  /**
   * Measures the open recording, unless it is cancelled first, and gives the settings that it ended up with.
   * @param {{ setup: SetupChoice, fps: number | null }} options
   * @returns {Promise<{ backend: Backend, settings: Settings } | null>}
   */
  async measure({ setup, fps }) {
    /** @type {Blob[]} */
    const rows = [];
    const isFinished = await runJob(
      (engine) => engine.start_measuring(JSON.stringify(setup), fps),
      (engine) => {
        const added = /** @type {Uint8Array<ArrayBuffer>} */ (engine.spatter_rows());
        if (added.length) rows.push(new Blob([added]));
      },
    );
    if (!isFinished) return null;
    spatterRows = rows;
    return withEngine(async (engine) => ({
      settings: JSON.parse(engine.settings()),
      backend: JSON.parse(await engine.backend()),
    }));
  },

  /**
   * Makes a model of good welds, one file each, unless it is cancelled first.
   * @param {File[]} files
   * @param {SetupChoice} setup
   * @param {{ sensitivity: number, window: number | null, fps: number | null, limits: string[] }} choices
   * @returns {Promise<{ bytes: Uint8Array<ArrayBuffer>, lines: [string, string][] } | null>}
   */
  async teach(files, setup, choices) {
    if (!(await runJob((engine) => engine.start_teaching(files, JSON.stringify(setup), JSON.stringify(choices)))))
      return null;
    const taught = await withEngine((engine) => engine.taught());
    const { bytes, lines } = taught;
    taught.free();
    return { bytes: /** @type {Uint8Array<ArrayBuffer>} */ (bytes), lines: JSON.parse(lines) };
  },

  /**
   * @param {Choices} choices
   * @returns {Promise<Judged>}
   */
  judge: (choices) =>
    withEngine(async (engine) => {
      const { view, explanation, notes } = JSON.parse(await engine.judge(JSON.stringify(choices)));
      const types = {
        "report.html": "text/html",
        "features.csv": "text/csv",
        "spatters.csv": "text/csv",
        "tracks.csv": "text/csv",
        "windows.csv": "text/csv",
        "summary.json": "application/json",
        "setup.toml": "text/plain",
      };
      const files = Object.entries(types).map(([name, type]) => {
        const start = /** @type {Uint8Array<ArrayBuffer>} */ (engine.file(name));
        const rest = name === "spatters.csv" && view.summary.input.detection ? spatterRows : [];
        return /** @type {[string, Blob]} */ ([name, new Blob([start, ...rest], { type })]);
      });
      return { view, explanation, notes, files: files.filter(([, content]) => content.size) };
    }),

  /**
   * @param {number} frame
   * @param {Settings} settings
   * @returns {Promise<Picture>}
   */
  picture: (frame, settings) =>
    withEngine(async (engine) => {
      const stages = await engine.picture(frame, JSON.stringify(settings));
      const { overlay, threshold, values, celsius, shades, response, mask } = stages;
      stages.free();
      return { overlay: JSON.parse(overlay), threshold, values, celsius, shades, response, mask };
    }),

  /** @returns {Promise<{ cpu: Timing, gpu: Timing | string }>} */
  benchmark: () =>
    withEngine(async () => {
      const benchmark = await Benchmark.prepare();
      try {
        return {
          cpu: await time(benchmark, "cpu"),
          gpu: await time(benchmark, "gpu").catch((error) => String(error.message)),
        };
      } finally {
        benchmark.free();
      }
    }),
};

/** @typedef {typeof api} Api */

addEventListener("message", async ({ data: { id, method, args } }) => {
  try {
    await loaded;
    postMessage({ id, result: await Reflect.apply(api[/** @type {keyof Api} */ (method)], api, args) });
  } catch (error) {
    postMessage({ id, error: error instanceof Error ? error.message : String(error) });
  }
});
