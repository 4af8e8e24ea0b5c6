import { ColorPicker } from "../webmcp/webmcp.js";

const status = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

const picker = ColorPicker.wasm();
picker.register({ onResult: (result) => result.ok && painted(result.output) });

/** @param {string} text @param {{ failed?: boolean }} [options] */
function say(text, { failed = false } = {}) {
  status.value = text;
  status.classList.toggle("failed", failed);
}

/** @param {string} color */
function painted(color) {
  say(`The page is ${color}.`);
  sessionStorage.setItem("color", color);
}

/** @param {string} color */
async function paint(color) {
  // The first call waits for the wasm to download.
  say("Painting…");
  const outcome = await picker.try.setBackgroundColor({ color });
  if (outcome.ok) return painted(outcome.output);
  console.error(outcome.error);
  say("The page could not be painted. Check your connection, and try again.", { failed: true });
}

for (const button of document.querySelectorAll("button")) button.addEventListener("click", () => paint(button.value));
const anyColor = /** @type {HTMLInputElement} */ (document.querySelector("input"));
anyColor.addEventListener("input", () => paint(anyColor.value));

const lastColor = sessionStorage.getItem("color");
if (lastColor) void paint(lastColor);
