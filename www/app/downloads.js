/** @import { View } from "../views/types.js" */
/** @import { Axis } from "../views/units.js" */
import { byId, html } from "../views/dom.js";
import { drawTimeline } from "../views/timeline.js";

const links = byId("downloads", HTMLElement);

/**
 * Adds a link, or replaces what the link of that name gives.
 * @param {string} name
 * @param {Blob} content
 */
export function offer(name, content) {
  const known = [...links.querySelectorAll("a")].find((link) => link.download === name);
  const link = known ?? links.appendChild(html("a", { download: name }, name));
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(content);
}

export function withdrawAll() {
  for (const link of links.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  links.replaceChildren(html("span", { class: "muted" }, "Download"));
}

/**
 * The timeline as a file, with the light theme's colours written out, since editors know no CSS variables.
 * @param {View} view
 * @param {Axis[]} scales
 */
export function timelineSvg(view, scales) {
  const { element } = drawTimeline(view, scales, 1100, 720);
  element.style.background = "#fff";
  const swatch = document.body.appendChild(html("span", { hidden: "" }));
  swatch.style.colorScheme = "light";
  for (const part of element.querySelectorAll("*")) {
    for (const attribute of [part.getAttributeNode("fill"), part.getAttributeNode("stroke")]) {
      if (!attribute?.value.startsWith("var(")) continue;
      swatch.style.color = attribute.value;
      attribute.value = getComputedStyle(swatch).color;
    }
  }
  swatch.remove();
  return new Blob([new XMLSerializer().serializeToString(element)], { type: "image/svg+xml" });
}
