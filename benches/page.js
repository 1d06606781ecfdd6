// Measures the built page in headless Chromium: node benches/page.js RECORDING.npy [LONG.npy]

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launch, serve, shows, visit } from "../tests/browser/support.js";

const [recording, long] = process.argv.slice(2);
const [browser, address] = [await launch(), await serve()];
const ROUNDS = 11;

const files = readdirSync("target/page", { recursive: true }).filter((name) => /\.(html|js|css|svg|wasm)$/.test(name));
const gzipped = files.reduce((sum, name) => sum + gzipSync(readFileSync(`target/page/${name}`)).length, 0);
console.log(`download: ${(gzipped / 1e6).toFixed(2)} MB gzipped`);

await visit(browser, address, async (page) => {
  await page.click("#open-benchmark");
  console.log(`frames in memory: ${await page.textContent("#benchmark-result td:last-child")} frames/s`);
});

/** From picking the file to its verdict, and two bare reads of it through a stream, in ms. */
async function timePick(page) {
  await shows(page, "#backend", "CPU");
  await page.evaluate(() => {
    const keep = ({ target }) => Object.assign(window, { file: target.files[0], picked: performance.now() });
    addEventListener("change", keep, { capture: true });
    new MutationObserver(() => Object.assign(window, { shown: performance.now() })).observe(document.body, {
      attributes: true,
    });
  });
  await page.setInputFiles("#recording", recording);
  await page.locator('a[download="stages.png"]').waitFor();
  return page.evaluate(async () => {
    const start = performance.now();
    for (let pass = 0; pass < 2; pass++) {
      const reader = window.file.stream().getReader({ mode: "byob" });
      let read = { value: new Uint8Array(1 << 20) };
      while (!read.done) read = await reader.read(new Uint8Array(read.value.buffer));
    }
    return [window.shown - window.picked, performance.now() - start];
  });
}

const rounds = [];
for (let round = 0; round < ROUNDS; round++) rounds.push(await visit(browser, address, timePick));
const [whole, bare] = [0, 1].map((part) => rounds.map((times) => times[part]).sort((a, b) => a - b)[ROUNDS >> 1]);
console.log(
  `picked file: ${whole.toFixed(0)} ms, two bare reads ${bare.toFixed(0)} ms, ratio ${(whole / bare).toFixed(2)}`,
);

if (long) {
  await visit(browser, address, async (page) => {
    await page.setInputFiles("#recording", long);
    await page.locator("#verdict").waitFor();
    const renderers = execFileSync("pgrep", ["-f", "chromium.*type=renderer"], { encoding: "utf8" }).trim().split("\n");
    const peaks = renderers.map((id) => Number(readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1]));
    console.log(`long file: the tab peaks at ${(Math.max(...peaks) / 1e3).toFixed(0)} MB resident`);
  });
}
await browser.close();
