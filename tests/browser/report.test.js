import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { HOSTILE, launch, native, nativeStatus, path, python, shows, visit } from "./support.js";

const browser = await launch();
after(() => browser.close());
const fromDisk = (file, work, settings) => visit(browser, pathToFileURL(path(file)).href, work, settings);

native("demo", "--speed", "35");

test("the demo's report is one small file that tells the whole story from disk", async () => {
  assert.ok(statSync(path("out/demo/report.html")).size < 2e6);
  copyFileSync(path("out/demo/report.html"), path("alone.html"));
  await fromDisk("alone.html", async (page) => {
    await shows(page, "#verdict", "Fail");
    const text = await page.textContent("body");
    for (const words of [
      "Time (s)",
      "Along seam (mm)",
      "Flagged: incomplete penetration",
      "Spatter threshold",
      "do not identify a rig",
    ]) {
      assert.ok(text.includes(words), words);
    }
    const brightest = await page.$$eval("figure canvas", (canvases) =>
      canvases.map((canvas) =>
        canvas
          .getContext("2d")
          .getImageData(0, 0, canvas.width, canvas.height)
          .data.reduce((most, value, at) => (at % 4 ? most : Math.max(most, value))),
      ),
    );
    assert.ok(brightest.length === 3 && brightest.every((red) => red > 150), String(brightest));
    assert.ok((await page.pdf()).toString("latin1").match(/\/Type\s*\/Page\b/g).length <= 4);
  });
});

test("another camera's timeline has no row for a defect, even where frames were not seen", async () => {
  native("simulate", "frozen.npy", "--frames", "400", "--size", "160x128");
  python("-c", "import numpy as np; a = np.load('frozen.npy'); a[200:230] = a[200]; np.save('frozen.npy', a)");
  native("analyze", "frozen.npy", "--out", "out");
  assert.match(readFileSync(path("out/frozen/windows.csv"), "utf8"), /unseen/);
  await fromDisk("out/frozen/report.html", async (page) => {
    await shows(page, "svg", "Pool emission");
    assert.equal(await page.locator("svg").filter({ hasText: "Sagging" }).count(), 0);
  });
});

test("without scripts the report still gives its verdict", () =>
  fromDisk("out/demo/report.html", (page) => shows(page, "noscript p", "Verdict: fail"), { javaScriptEnabled: false }));

test("a batch's index sorts, links to each report, and keeps names as text", async () => {
  const names = [HOSTILE, "<!--<script>#%?.npy"];
  native("simulate", names[0], "--frames", "100");
  native("simulate", names[1], "--frames", "1", "--size", "9x9");
  writeFileSync(path("empty.npy"), "");
  assert.equal(
    nativeStatus("analyze", ...names, "empty.npy", "out/demo/features.csv", "--model", "builtin", "--out", "batch"),
    2,
  );
  await fromDisk("batch/index.html", async (page) => {
    const column = (index) => page.locator(`td:nth-child(${index})`).allTextContents();
    await shows(page, "h1", "4 inputs");
    assert.deepEqual(await column(2), ["Fail", "Not read", "No verdict", "No verdict"]);
    await page.click("th >> text=Frames");
    assert.deepEqual(await column(4), ["", "1", "100", "1,500"]);
    await page.keyboard.press("Enter");
    assert.deepEqual(await column(4), ["1,500", "100", "1", ""]);
    for (const name of names) {
      await page.getByRole("link", { name }).click();
      await shows(page, "h1", name);
      assert.equal(await page.locator("img").count(), 0);
      await page.goBack();
    }
  });
});
