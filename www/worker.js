// Runs the library off the page's thread. Everything that touches it goes through one queue, a short step at a time.

/** @import { Picture, Settings, View } from "./views/types.js" */
import init, { Benchmark, Engine } from "./pkg/weldscope_web.js";

/** @typedef {"auto" | "gpu" | "cpu"} Preference */
/** @typedef {{ backend: "gpu" | "cpu", adapter: string, fellBack: string | null }} Backend */
/** @typedef {{ model_name: string | null, welds: number | null, fps: number | null, speed_mm_s: number | null, mm_per_pixel: number | null }} Choices */
/** @typedef {"never" | "if_unsuited" | "always"} Calibrate */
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
 * Extracts the open recording's features, and gives the rows of spatters.csv, or null if the run is cancelled first.
 * @param {number} run
 * @param {{ settings: Settings, calibrate: Calibrate, fps: number | null }} options
 * @param {(share: number) => number} ofWhole
 */
async function runSteps(run, { settings, calibrate, fps }, ofWhole = (share) => share) {
  /** @type {Blob[]} */
  const rows = [];
  let reported = performance.now();
  await withEngine((engine) => engine.start(JSON.stringify(settings), calibrate, fps));
  while (run === latestRun) {
    const isFinished = await withEngine(async (engine) => {
      if (run !== latestRun) return false;
      const added = /** @type {Uint8Array<ArrayBuffer> | undefined} */ (await engine.step());
      if (added?.length) rows.push(new Blob([added]));
      if (performance.now() - reported > PROGRESS_MS) {
        postMessage({ progress: ofWhole(engine.progress()) });
        reported = performance.now();
      }
      return !added;
    });
    if (isFinished && run === latestRun) return rows;
    await breathe();
  }
  return null;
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
   * Loads a model, or the built-in one, and gives its settings.
   * @param {File} [file]
   * @returns {Promise<Settings>}
   */
  useModel: (file) => withEngine((engine) => JSON.parse(engine.use_model(file))),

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
  },

  /**
   * Extracts the features, unless it is cancelled first, and gives the settings that it ended up with.
   * @param {Parameters<typeof runSteps>[1]} options
   * @returns {Promise<{ backend: Backend, settings: Settings } | null>}
   */
  async extract(options) {
    const rows = await runSteps(++latestRun, options);
    if (!rows) return null;
    spatterRows = rows;
    return withEngine((engine) => ({ backend: JSON.parse(engine.backend()), settings: JSON.parse(engine.settings()) }));
  },

  /**
   * Makes a model of good welds, one file each, unless it is cancelled first.
   * @param {File[]} files
   * @param {{ setup?: Settings, window: number, fps: number | null }} options
   * @returns {Promise<{ bytes: Uint8Array<ArrayBuffer>, lines: [string, string][] } | null>}
   */
  async teach(files, { setup, window, fps }) {
    const run = ++latestRun;
    const shared = await withEngine((engine) =>
      engine.begin_teaching(files, JSON.stringify(setup ?? null), !setup, fps),
    );
    const options = { settings: JSON.parse(shared), calibrate: /** @type {const} */ ("never"), fps };
    for (const [index, file] of files.entries()) {
      try {
        const kind = await withEngine((engine) => run === latestRun && engine.open(file));
        if (kind === "recording") await runSteps(run, options, (share) => (index + share) / files.length);
      } catch (error) {
        throw new Error(`${file.name}: ${error instanceof Error ? error.message : error}`);
      }
      if (run !== latestRun) return null;
      await withEngine((engine) => engine.keep_lesson(fps));
    }
    const taught = await withEngine((engine) => engine.teach(shared, window, fps));
    const { bytes, lines } = taught;
    taught.free();
    return { bytes: /** @type {Uint8Array<ArrayBuffer>} */ (bytes), lines: JSON.parse(lines) };
  },

  /**
   * @param {Choices} choices
   * @returns {Promise<{ view: View, files: [string, Blob][] }>}
   */
  judge: (choices) =>
    withEngine(async (engine) => {
      const view = JSON.parse(await engine.judge(JSON.stringify(choices)));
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
      return { view, files: files.filter(([, content]) => content.size) };
    }),

  /**
   * @param {number} frame
   * @param {Settings} settings
   * @returns {Promise<Picture>}
   */
  picture: (frame, settings) =>
    withEngine(async (engine) => {
      const shot = await engine.picture(frame, JSON.stringify(settings));
      const { overlay, threshold, values, celsius, shades, response, mask } = shot;
      shot.free();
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
