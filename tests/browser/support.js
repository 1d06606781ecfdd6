// A browser, a server for the built page, and the native binary to compare with.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const SUB_PATH = "/some/sub/path/";

export const HOSTILE = "<img src=x onerror=alert(1)>.npy";

const scratch = mkdtempSync(join(tmpdir(), "weldscope-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
export const path = (...names) => join(scratch, ...names);

const binary = process.env.WELDSCOPE ?? join(root, "target/debug/weldscope");
const options = {
  cwd: scratch,
  encoding: "utf8",
  env: { ...process.env, XDG_CACHE_HOME: scratch, PYTHONPATH: join(root, "tests") },
};
export const native = (...args) => execFileSync(binary, args, options);
export const python = (...args) => execFileSync(join(root, "target/venv/bin/python"), ["-B", ...args], options);
export const nativeStatus = (...args) => spawnSync(binary, args, options).status;

export function launch({ webgpu = false } = {}) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
    args: ["--disable-quic", ...(webgpu ? ["--enable-unsafe-webgpu"] : [])],
  });
}

/** Serves the page under a sub-path, with no header but the type, and gives its address. */
export async function serve() {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://page");
    const file = join(root, "target/page", pathname.slice(SUB_PATH.length) || "index.html");
    if (!pathname.startsWith(SUB_PATH) || !existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": TYPES[extname(file)] }).end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  return `http://127.0.0.1:${server.address().port}${SUB_PATH}`;
}

/** Runs `work` on a new page, which must raise no error or dialog, and ask for nothing outside its own folder. */
export async function visit(browser, url, work, settings = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...settings });
  context.setDefaultTimeout(60_000);
  const [page, problems] = [await context.newPage(), []];
  const home = new URL(".", url).href;
  context.on(
    "request",
    (request) => request.url().startsWith(home) || /^(blob|data):/.test(request.url()) || problems.push(request.url()),
  );
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("dialog", (dialog) => problems.push("a dialog") && dialog.dismiss());
  try {
    await page.goto(url);
    return await work(page);
  } finally {
    await context.close();
    assert.deepEqual(problems, []);
  }
}

export const shows = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();

/** Picks a file, and waits for its result. */
export async function upload(page, name, picker = "#recording") {
  await page.setInputFiles(picker, path(name));
  await page.locator("#name").getByText(basename(name), { exact: true }).waitFor();
  await page.locator("#verdict").waitFor();
}

export async function download(page, name) {
  // Chromium drops downloads beyond ten a second.
  await page.waitForTimeout(110);
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click(`a[download="${name}"]`)]);
  return readFileSync(await saved.path());
}
