// The top of the page: where the tools run, WebMCP, and the build.

/** @import { Place, Status } from "../types.js" */
/** @import { History } from "../run/history.js" */
/** @import { Runners } from "../run/runners.js" */
import { button, fill, find, h, messageOf, prose } from "../dom.js";
import { confirmLoss } from "./dialogs.js";

const PLACE_WORDS = { wasm: "the page", worker: "a worker", remote: "your server" };

/** @type {(selector: string, tone: string, text: string) => void} */
function setLight(selector, tone, text) {
  Object.assign(find(selector), { className: `light ${tone}`, textContent: text });
}

/** @type {(text: string, action?: HTMLElement) => void} For what concerns the whole page. */
export function showBanner(text, action = button("Dismiss", () => fill(find("#banner")))) {
  fill(find("#banner"), prose(text), action);
}

export function showSupport() {
  const supported = "modelContext" in document || "modelContext" in navigator;
  setLight("#webmcp", supported ? "good" : "busy", supported ? "WebMCP is on" : "WebMCP is off");
  find(supported ? "#webmcp-on" : "#webmcp-off").hidden = false;
}

/** @type {(status: Status | undefined, hasBuild: boolean) => void} */
export function showStatus(status, hasBuild) {
  if (!status) return setLight("#build", "bad", "dev has stopped");
  if (status.building) setLight("#build", "busy", "Building");
  else if (status.error) setLight("#build", "bad", "Build failed");
  else setLight("#build", "good", "Up to date");
  find("#page-link").hidden = !status.hasPage;
  find("#failure").hidden = !status.error;
  find("#failure summary").textContent =
    `The build failed.${hasBuild ? " The tools below are from the last one that worked." : ""}`;
  // Writing the same text again would undo the person's scrolling.
  if (find("#failure pre").textContent !== status.error) find("#failure pre").textContent = status.error;
}

/** @type {(runners: Runners, history: History, onMoved: () => void) => void} */
export function showPlaces(runners, history, onMoved) {
  const select = /** @type {HTMLSelectElement} */ (find("#place select"));
  fill(select, ...runners.places.map((value) => h("option", { value }, PLACE_WORDS[value])));
  select.value = runners.place;
  find("#place").hidden = !runners.places.length;

  select.addEventListener("change", async () => {
    const place = /** @type {Place} */ (select.value);
    const moving = runners.locals.filter((runner) => place !== "remote" && runner.place !== place);
    const losses = [
      ...moving
        .filter((it) => it.wouldLoseState)
        .map((it) => `\`${it.stateInfo?.type}\` has no JSON form, so it will start again.`),
      ...(moving.length && history.isBusy ? ["The calls that are running will be cancelled."] : []),
    ];
    try {
      if (!losses.length || (await confirmLoss(`Run in ${PLACE_WORDS[place]}?`, losses.join("\n"), "Move"))) {
        await runners.moveTo(place);
        onMoved();
      }
    } catch (error) {
      showBanner(`Not every toolset could move to ${PLACE_WORDS[place]}. ${messageOf(error)}`);
    }
    select.value = runners.place;
  });
}
