/** @import { Toolset } from "../types.js" */
import { fill, find, h, prose } from "../dom.js";
import { pathOf } from "../run/runner.js";

/**
 * Lists the tools. Returns a function that marks one as the current one.
 * @param {Toolset[]} toolsets
 * @param {(path: string) => void} onPick
 */
export function showNavigation(toolsets, onPick) {
  const filter = /** @type {HTMLInputElement} */ (find("#filter"));
  const toggle = find("#all-tools");
  /** @type {Map<string, HTMLAnchorElement>} */
  const links = new Map();
  /** @type {HTMLAnchorElement | undefined} What Enter opens. */
  let best;

  /** @param {boolean} isOpen Only a narrow page ever hides the list. */
  const unfold = (isOpen) => (toggle.ariaExpanded = String(isOpen));

  /** @param {Toolset} toolset */
  function group(toolset) {
    const items = toolset.tools.map((tool) => {
      const path = pathOf(toolset, tool);
      const link = h("a", { href: `#${path}`, title: tool.definition.description }, tool.definition.name);
      link.addEventListener("click", (event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        unfold(false);
        onPick(path);
      });
      links.set(path, link);
      return link;
    });
    return h("section", {}, h("h3", {}, toolset.name), toolset.docs && prose(toolset.docs, "quiet"), ...items);
  }
  fill(find("#toolsets"), ...toolsets.map(group));

  function applyFilter() {
    const wanted = filter.value.trim().toLowerCase();
    const ranked = [...links].map(([path, link]) => ({ link, rank: rank(wanted, path, link) }));
    for (const { link, rank } of ranked) link.hidden = rank < 0;
    best?.classList.remove("best");
    best = ranked.filter(({ rank }) => rank >= 0).sort((a, b) => a.rank - b.rank)[0]?.link;
    find("#no-match").hidden = Boolean(best);
    if (wanted) best?.classList.add("best");
    if (wanted) best?.scrollIntoView({ block: "nearest" });
  }
  applyFilter();

  filter.addEventListener("input", () => (unfold(true), applyFilter()));
  toggle.addEventListener("click", () => {
    unfold(toggle.ariaExpanded !== "true");
    document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "center" });
  });
  find("nav").addEventListener("keydown", (event) => {
    const stops = [filter, ...[...links.values()].filter((link) => !link.hidden)];
    const here = stops.findIndex((stop) => stop === event.target);
    if (event.key === "ArrowDown") {
      unfold(true);
      stops[Math.max(here, 0) + 1]?.focus();
    } else if (event.key === "ArrowUp") stops[here - 1]?.focus();
    else if (event.key === "Enter" && here === 0 && best) {
      best.click();
      filter.value = "";
      applyFilter();
    } else return;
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
    links.get(current)?.scrollIntoView({ block: "nearest" });
  };
}

/** @type {(wanted: string, path: string, link: HTMLAnchorElement) => number} The lower the better, and -1 for no match. */
function rank(wanted, path, { text, title }) {
  const [name, whole] = [text.toLowerCase(), path.toLowerCase()];
  const tests = [
    name === wanted || whole === wanted,
    name.startsWith(wanted),
    name.includes(wanted),
    `${whole} ${title.toLowerCase()}`.includes(wanted),
  ];
  return tests.indexOf(true);
}
