import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { download, HOSTILE, launch, native, path, python, serve, shows, upload, visit } from "./support.js";

const address = await serve();

native("simulate", "weld.npy", "--frames", "240");
native("simulate", "odd.npy", "--frames", "90", "--size", "131x77", "--spatter", "600", "--seed", "2");
python("-c", "from containers import *; Path('film.ptw').write_bytes(ptw(np.load('weld.npy')))");

/** A 2 GB recording that takes no room on the disk. */
function writeLong() {
  const header = readFileSync(path("weld.npy")).subarray(0, 128).toString("latin1");
  writeFileSync(path("long.npy"), header.replace("(240, 256, 320), }  ", "(13000, 256, 320), }"), "latin1");
  truncateSync(path("long.npy"), 128 + 13000 * 320 * 256 * 2);
}

/** The browser rounds the last digits of a net's output, and of an angle, differently. */
function assertClose(found, expected, name) {
  const [ours, theirs] = [found, expected].map((text) => text.split(/(\d+\.\d+(?:e-?\d+)?)/));
  assert.equal(ours.length, theirs.length, name);
  for (const [index, part] of ours.entries())
    assert.ok(part === theirs[index] || Math.abs(part - theirs[index]) < 1e-4, `${name}: ${part.slice(0, 200)}`);
}

async function assertCloseWindows(page, expected) {
  const found = String(await download(page, "windows.csv"));
  assertClose(found, expected, "windows.csv");
  return found;
}

/** Every download equals the command line's file, but for where and when each ran. */
async function assertSameAsNative(page, name, ...options) {
  native("analyze", name, "--out", "out", ...options);
  const expected = (file) => readFileSync(path("out", name.replace(/\.\w+$/, ""), file), "utf8");
  for (const file of ["features.csv", "spatters.csv"])
    assert.equal(String(await download(page, file)), expected(file), file);
  assertClose(String(await download(page, "tracks.csv")), expected("tracks.csv"), "tracks.csv");
  await assertCloseWindows(page, expected("windows.csv"));
  const anywhere = (text) => String(text).replace(/"(backend|adapter|time|input_path)": ?("(\\.|[^"\\])*"|null)/g, "");
  const summary = await download(page, "summary.json");
  const { run } = JSON.parse(summary);
  assert.ok(run.input_path === null && new Date(run.time).toISOString() === run.time);
  assertClose(anywhere(summary), anywhere(expected("summary.json")), "summary.json");
  assertClose(anywhere(await download(page, "report.html")), anywhere(expected("report.html")), "report.html");
  return JSON.parse(summary);
}

for (const backend of process.env.WELDSCOPE_SKIP_GPU ? ["cpu"] : ["cpu", "gpu"]) {
  describe(backend === "gpu" ? "on WebGPU" : "on the fallback, in a browser without WebGPU", () => {
    let browser;
    before(async () => {
      browser = await launch({ webgpu: backend === "gpu" });
    });
    after(() => browser.close());
    const onPage = (work) => visit(browser, backend === "gpu" ? `${address}?backend=gpu` : address, work);

    test("one file after another gives the native results", () =>
      onPage(async (page) => {
        for (const name of ["weld.npy", "film.ptw", "odd.npy"]) {
          await upload(page, name);
          assert.equal((await assertSameAsNative(page, name)).input.detection.backend, backend);
        }
        assert.equal(await page.textContent("#backend"), backend === "gpu" ? "WebGPU" : "CPU");
      }));

    test("the sound sample passes, and the other fails where it goes wrong", () =>
      onPage(async (page) => {
        await page.click('#welcome [data-sample="sound"]');
        await shows(page, "#verdict", "Pass");
        await shows(page, ".notes", "simulated");
        await page.click('footer [data-sample="faulty"]');
        await shows(page, "#verdict", "Fail");
        await page.locator("#scrub").fill("0");
        await page.click(".chip.flagged");
        const frame = Number(await page.inputValue("#scrub"));
        assert.ok(frame >= 720 && frame < 1110, `frame ${frame}`);
        await shows(page, "#position", `Frame ${frame}`);
        await page.fill("#speed", "35");
        await page.keyboard.press("Enter");
        await shows(page, "#timeline", "Along seam (mm)");
        await shows(page, ".chip.flagged", / s, \d+ to \d+ mm/);
      }));

    test("a long file can be cancelled, a bad one is named, and the next one still works", () =>
      onPage(async (page) => {
        writeLong();
        await page.setInputFiles("#recording", path("long.npy"));
        await page.locator('#progress:not([value="0"])').waitFor();
        await page.click("#cancel");
        await shows(page, "#notice", "Cancelled");
        writeFileSync(path("bad.ptw"), readFileSync(path("film.ptw")).subarray(0, 300));
        await page.setInputFiles("#recording", path("bad.ptw"));
        await shows(page, "#error", /bad\.ptw: .*cut off/);
        assert.equal(await page.locator("a[download]").count(), 0);
        await upload(page, "odd.npy");
        await assertSameAsNative(page, "odd.npy");
        assert.ok(await page.isHidden("#error"));
      }));

    test("the benchmark says what it timed", () =>
      onPage(async (page) => {
        await page.click("#open-benchmark");
        await shows(page, "#benchmark-result", backend === "gpu" ? "Both paths agree" : "WebGPU was not timed");
        const said = await page.textContent("#benchmark-result");
        assert.equal(said.includes("software adapter"), said.includes("says nothing about a real GPU"));
      }));

    if (backend === "gpu") {
      test("the CPU carries on when the device is lost, and the user can switch back", () =>
        onPage(async (page) => {
          await shows(page, "#backend", "WebGPU");
          await page.workers()[0].evaluate(() => {
            const { createCommandEncoder } = GPUDevice.prototype;
            let submissions = 0;
            GPUDevice.prototype.createCommandEncoder = function (...args) {
              if (++submissions === 5) this.destroy();
              return createCommandEncoder.apply(this, args);
            };
          });
          await upload(page, "weld.npy");
          await shows(page, "#notice", "Running on the CPU");
          await assertSameAsNative(page, "weld.npy");
          await page.click("#switch-backend");
          await shows(page, "#backend", "WebGPU");
          assert.equal((await assertSameAsNative(page, "weld.npy")).input.detection.backend, "gpu");
        }));
      return;
    }

    test("a user's file gets a verdict only once its rig is vouched for", () =>
      onPage(async (page) => {
        await upload(page, "weld.npy");
        await shows(page, ".explanation", "until you tick");
        await page.check("#rig");
        await shows(page, "#verdict", "Pass");
        await assertSameAsNative(page, "weld.npy", "--model", "builtin");
        await upload(page, "film.ptw");
        assert.deepEqual([await page.textContent("#verdict"), await page.isChecked("#rig")], ["Measured", false]);
      }));

    test("every lossless container gives the same features", () =>
      onPage(async (page) => {
        native("simulate", "small.npy", "--frames", "12", "--size", "130x90", "--spatter", "900");
        python("-m", "containers", "small.npy", "all");
        const numbers = (csv) => String(csv).replace(/,[^,]*$/gm, "");
        const expected = numbers(native("features", "small.npy"));
        for (const entry of readdirSync(path("all"), { withFileTypes: true })) {
          await upload(page, `all/${entry.name}`, entry.isDirectory() ? "#folder" : "#recording");
          assert.equal(numbers(await download(page, "features.csv")), expected, entry.name);
          if (entry.name.endsWith(".seq")) await shows(page, "#position", "°C apparent");
        }
        writeFileSync(path("frames.raw"), readFileSync(path("small.npy")).subarray(128));
        await page.setInputFiles("#recording", path("frames.raw"));
        await page.fill("[name=width]", "130");
        await page.fill("[name=height]", "90");
        await page.click("#raw button");
        assert.equal(numbers(await download(page, "features.csv")), expected);
      }));

    test("a features CSV and a model file are taken too", () =>
      onPage(async (page) => {
        writeFileSync(path("table.csv"), native("features", "weld.npy"));
        await upload(page, "table.csv");
        assert.ok(await page.isHidden("#player"));
        const model = readFileSync(new URL("../../models/builtin.safetensors", import.meta.url));
        writeFileSync(path("cut.model"), model.subarray(0, 9000));
        await page.setInputFiles("#recording", path("cut.model"));
        await shows(page, "#error", /cut\.model: .*damaged/);
        writeFileSync(path("own.model"), model);
        await page.setInputFiles("#recording", path("own.model"));
        await shows(page, "#verdict", "Pass");
        assert.equal((await assertSameAsNative(page, "table.csv", "--model", "own.model")).model.name, "own.model");
      }));

    test("each of the paper's nets gives its native probabilities", () =>
      onPage(async (page) => {
        const [header, ...rows] = native("features", "weld.npy")
          .replace(/,[^,]*$/gm, "")
          .split("\n");
        mkdirSync(path("data"));
        for (const [name, first] of [
          ["a", 20],
          ["b", 90],
        ]) {
          writeFileSync(path("data", `${name}.csv`), [header, ...rows.slice(first, first + 64)].join("\n"));
        }
        writeFileSync(path("data/labels.csv"), "weld,dent\na,0\nb,1\n");
        for (const net of ["cnn-transformer", "transformer", "cnn", "lstm", "mlp"]) {
          native("train", "data", "--net", net, "--window", "32", "--epochs", "1", "--out", net);
          await page.setInputFiles("#recording", [path(net), path("data/a.csv")]);
          await page.getByText(`model ${net} learnt`).waitFor({ state: "attached" });
          native("analyze", "data/a.csv", "--model", net, "--out", "out");
          assert.match(await assertCloseWindows(page, readFileSync(path("out/a/windows.csv"), "utf8")), /,ok,0\.\d/);
        }
      }));

    test("settings show on the frame at once, and reach the files only when applied", () =>
      onPage(async (page) => {
        await upload(page, "weld.npy");
        await page.click("#settings-tab");
        await page.fill("#spatter_threshold", "250");
        await shows(page, "#position", /Preview .* 0 spatters/);
        await assertSameAsNative(page, "weld.npy");
        await page.fill("#spatter_threshold", "3");
        await page.fill("#sigma", "20");
        await shows(page, "#preview-note", "must be from 1 to 8");
        await page.fill("#sigma", "2.5");
        await page.fill("#range-0", "500");
        await page.fill("#range-1", "9000");
        await page.click("#apply");
        await shows(page, "#verdict", "Measured");
        await assertSameAsNative(
          page,
          "weld.npy",
          "--spatter-threshold",
          "3",
          "--sigma",
          "2.5",
          "--range",
          "500",
          "9000",
        );
      }));

    test("another camera is calibrated, and its setup can be saved, edited and loaded", () =>
      onPage(async (page) => {
        await upload(page, "odd.npy");
        await shows(page, ".notes", "calibrated");
        await assertSameAsNative(page, "odd.npy");
        const saved = String(await download(page, "setup.toml"));
        assert.equal(saved, readFileSync(path("out/odd/setup.toml"), "utf8"));
        await page.click("#spatter-tab");
        assert.ok((await page.locator("#flights polyline").count()) > 20);

        writeFileSync(path("bad.toml"), saved.replace("sigma =", "sigmas ="));
        await page.setInputFiles("#recording", path("bad.toml"));
        await shows(page, "#error", /bad\.toml: line \d+/);
        const edited = saved.replace("# region = [0, 0, 100, 100]", "region = [0, 0, 70, 77]").replace("# mm_", "mm_");
        writeFileSync(path("own.toml"), edited);
        await page.setInputFiles("#setup-file", path("own.toml"));
        await page.locator("#flights").getByText("mm/frame").first().waitFor({ state: "attached" });
        await assertSameAsNative(page, "odd.npy", "--setup", "own.toml");
      }));

    test("good welds teach the model that the command line makes, and it is used at once", () =>
      onPage(async (page) => {
        const names = ["g1.npy", "g2.npy", "g3.npy", "bad.npy"];
        for (const [seed, name] of names.entries()) {
          const scene = name === "bad.npy" ? "faulty" : "sound";
          native("simulate", name, "--size", "160x128", "--frames", "500", "--seed", `${seed}`, "--scene", scene);
        }
        const good = names.slice(0, 3);
        await page.click("#open-teach");
        await page.fill("#teach-window", "32");
        await page.setInputFiles("#good-welds", path(good[0]));
        await shows(page, "#teach-result", "needs 3 good welds");
        await page.setInputFiles(
          "#good-welds",
          good.map((name) => path(name)),
        );
        await shows(page, "#teach-result", "False alarms");
        native("teach", ...good, "--window", "32", "--out", "taught");
        writeFileSync(path("from-page"), await download(page, "taught.model"));
        const finding = (model) => native("analyze", "bad.npy", "--model", model, "--out", "out");
        assert.equal(finding("from-page"), finding("taught"));
        await page.keyboard.press("Escape");
        await upload(page, "bad.npy");
        await shows(page, ".chip.flagged", /hotter than taught/);
        await shows(page, "#timeline", "taught limits");
        assert.ok((await page.locator("#timeline path.band").count()) >= 5);
        writeFileSync(path("taught.model"), readFileSync(path("taught")));
        assert.equal((await assertSameAsNative(page, "bad.npy", "--model", "taught.model")).verdict, "fail");
      }));

    test("a setup without a scale takes the model's, as on the command line", () =>
      onPage(async (page) => {
        native("teach", "g1.npy", "g2.npy", "g3.npy", "--window", "32", "--scale", "0.2", "--out", "scaled");
        native("calibrate", "g1.npy", "g2.npy", "g3.npy", "--out", "unscaled.toml");
        await page.setInputFiles("#recording", [path("scaled"), path("unscaled.toml"), path("bad.npy")]);
        await page.locator("#verdict").waitFor();
        const summary = await assertSameAsNative(page, "bad.npy", "--model", "scaled", "--setup", "unscaled.toml");
        assert.equal(summary.tracks.units.length, "mm");
      }));

    test("a bad setup leaves no new model beside the old verdict", () =>
      onPage(async (page) => {
        await upload(page, "weld.npy");
        writeFileSync(path("broken.toml"), "format_version = 2\nsigma = ");
        writeFileSync(path("new.model"), readFileSync(new URL("../../models/builtin.safetensors", import.meta.url)));
        await page.setInputFiles("#recording", [path("new.model"), path("broken.toml")]);
        await shows(page, "#error", "broken.toml");
        await upload(page, "film.ptw");
        assert.equal(JSON.parse(await download(page, "summary.json")).model.name, null);
      }));

    test("Calibrate keeps the region that was typed", () =>
      onPage(async (page) => {
        await upload(page, "weld.npy");
        await page.click("#settings-tab");
        await page.fill("#region", "10 20 280 200");
        await page.click("#calibrate");
        await shows(page, ".notes", "Download it as setup.toml");
        native("calibrate", "weld.npy", "--region", "10", "20", "280", "200", "--out", "region.toml");
        assert.equal(String(await download(page, "setup.toml")), readFileSync(path("region.toml"), "utf8"));
      }));

    test("the player works by keyboard, and reads the value under the pointer", () =>
      onPage(async (page) => {
        await upload(page, "weld.npy");
        await page.focus("#picture");
        for (const key of ["Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "+"])
          await page.keyboard.press(key);
        await shows(page, "#position", "Frame 2 ");
        await shows(page, "#zoom-reset", "2×");
        await page.hover("#picture");
        const [x, y, value] = (await page.textContent("#probe")).match(/\d+/g).map(Number);
        assert.equal(value, readFileSync(path("weld.npy")).readUInt16LE(128 + 2 * ((2 * 256 + y) * 320 + x)));
        await page.keyboard.press(" ");
        await shows(page, "#position", /Frame \d\d/);
        await page.click("#timeline svg");
        assert.equal(await page.getAttribute("#play", "aria-pressed"), "false");
        assert.ok(Math.abs((await page.inputValue("#scrub")) - 110) < 15);
      }));

    test("a hostile name stays text in the page and in every download", () =>
      onPage(async (page) => {
        writeFileSync(path(HOSTILE), readFileSync(path("odd.npy")));
        await upload(page, HOSTILE);
        assert.equal(await page.locator('img[src="x"]').count(), 0);
        assert.equal((await download(page, "stages.png")).subarray(1, 4).toString(), "PNG");
        const svg = String(await download(page, "timeline.svg"));
        assert.ok(svg.startsWith("<svg xmlns=") && svg.includes("Zone heat") && !svg.includes("var("));
        writeFileSync(path("saved.html"), await download(page, "report.html"));
        await visit(browser, pathToFileURL(path("saved.html")).href, async (report) => {
          assert.equal(await report.textContent("h1"), HOSTILE);
          assert.equal(await report.locator("figure canvas").count(), 3);
        });
      }));
  });
}
