// The sortable list of a folder's reports.

/** @import { IndexEntry } from "../views/types.js" */
import { byId, html, table } from "../views/dom.js";
import { number } from "../views/units.js";
import { badge } from "../views/verdict.js";

/** @typedef {IndexEntry & { path: string | null, time: string | null, moved_aside: boolean }} Entry */

const WORST_FIRST = ["fail", "error", "none", "pass"];

/** @type {{ name: string, key: (entry: Entry) => string | number, cell: (entry: Entry) => Node | string }[]} */
const COLUMNS = [
  {
    name: "Input",
    key: (entry) => entry.name,
    cell: ({ name, folder, moved_aside }) =>
      folder === null
        ? name
        : html(
            "a",
            { href: `./${encodeURIComponent(folder)}/report.html` },
            name.startsWith(folder) ? name : `${name} (${moved_aside ? "moved aside to " : ""}${folder})`,
          ),
  },
  { name: "Verdict", key: (entry) => WORST_FIRST.indexOf(entry.verdict), cell: (entry) => badge(entry.verdict) },
  { name: "Why", key: (entry) => entry.explanation, cell: (entry) => entry.explanation },
  counting("Frames", (entry) => entry.frames),
  counting("Welds", (entry) => entry.welds),
  counting("Spatters a frame", ({ spatters, frames }) => (spatters === null || !frames ? null : spatters / frames)),
  counting("Drops", (entry) => entry.drops),
  {
    name: "Analysed",
    key: (entry) => entry.time ?? "",
    cell: ({ time }) => (time ? new Date(time).toLocaleString() : ""),
  },
  // A long path may break after each folder.
  {
    name: "Path",
    key: (entry) => entry.path ?? "",
    cell: ({ path }) =>
      html("span", {}, ...(path ?? "").split(/(?<=[/\\])/).flatMap((part) => [part, html("wbr", {})])),
  },
];

/**
 * @param {string} name
 * @param {(entry: Entry) => number | null} value
 * @returns {typeof COLUMNS[number]}
 */
function counting(name, value) {
  return {
    name,
    key: (entry) => value(entry) ?? -1,
    cell: (entry) => (value(entry) === null ? "" : number(value(entry) ?? 0)),
  };
}

/** @type {Entry[]} */
const entries = JSON.parse(byId("data", HTMLScriptElement).text);
const list = html("section", { class: "card" });
const natural = new Intl.Collator("en", { numeric: true });

/**
 * @param {number} column
 * @param {number} sign
 */
function showSorted(column, sign) {
  const { key } = COLUMNS[column];
  entries.sort((a, b) => {
    const [first, second] = [key(a), key(b)];
    return sign * (typeof first === "string" ? natural.compare(first, String(second)) : first - Number(second));
  });
  const rows = entries.map((entry) => COLUMNS.map(({ cell }) => cell(entry)));
  list.replaceChildren(
    table(
      COLUMNS.map(() => ""),
      rows,
    ),
  );
  list.querySelectorAll("th").forEach((header, index) => {
    if (index === column) header.ariaSort = sign > 0 ? "ascending" : "descending";
    header.appendChild(html("button", {}, COLUMNS[index].name)).addEventListener("click", () => {
      showSorted(index, index === column ? -sign : 1);
      list.querySelectorAll("button")[index].focus();
    });
  });
}

const tallies = WORST_FIRST.map((verdict) => entries.filter((entry) => entry.verdict === verdict).length);
const tally = ["failed", "not read", "without a verdict", "passed"].flatMap((words, index) =>
  tallies[index] ? `${tallies[index]} ${words}` : [],
);
document.body.append(
  html(
    "header",
    {},
    html("h1", {}, entries.length === 1 ? "1 input" : `${entries.length} inputs`),
    html("p", { class: "muted" }, tally.join(" · ")),
  ),
  list,
);
showSorted(1, 1);
