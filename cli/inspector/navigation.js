/** @import { Toolset } from "./types.js" */
import { fill, find, h, prose } from "./dom.js";
import { pathOf } from "./runner.js";

/** @typedef {HTMLAnchorElement} Link */

/**
 * Lists the tools. Returns a function that marks one as the current one.
 * @param {Toolset[]} toolsets
 * @param {(path: string) => void} onPick
 */
export function showNavigation(toolsets, onPick) {
  const filter = /** @type {HTMLInputElement} */ (find("#filter"));
  /** @type {Map<string, Link>} */
  const links = new Map();

  /** @param {Toolset} toolset */
  function group(toolset) {
    const items = toolset.tools.map((tool) => {
      const path = pathOf(toolset, tool);
      const link = h("a", { href: `#${path}`, title: tool.definition.description }, tool.definition.name);
      link.addEventListener("click", (event) => {
        event.preventDefault();
        onPick(path);
      });
      links.set(path, link);
      return link;
    });
    return h("section", {}, h("h3", {}, toolset.name), toolset.docs && prose(toolset.docs, "quiet"), ...items);
  }
  fill(find("#toolsets"), ...toolsets.map(group));

  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const [path, link] of links) link.hidden = !`${path} ${link.title}`.toLowerCase().includes(wanted);
  });
  find("nav").addEventListener("keydown", (event) => {
    const stops = [filter, ...[...links.values()].filter((link) => !link.hidden)];
    const here = stops.findIndex((stop) => stop === event.target);
    if (event.key === "ArrowDown") stops[here + 1]?.focus();
    else if (event.key === "ArrowUp") stops[here - 1]?.focus();
    else if (event.key === "Enter" && here === 0) stops[1]?.click();
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    const isTyping = document.activeElement?.matches("input, textarea, select");
    const asksForFilter = event.key === "k" ? event.ctrlKey || event.metaKey : event.key === "/" && !isTyping;
    if (!asksForFilter) return;
    event.preventDefault();
    filter.focus();
    filter.select();
  });

  return (/** @type {string} */ current) => {
    for (const [path, link] of links) link.ariaCurrent = path === current ? "page" : null;
  };
}
