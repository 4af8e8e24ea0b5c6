import { bindForm } from "../webmcp/form.js";
import { Hello } from "../webmcp/webmcp.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

/** @param {import("../webmcp/webmcp.js").ToolError} error */
function explain({ kind, message }) {
  return kind === "unavailable" ? "The greeter could not be loaded. Check your connection, and try again." : message;
}

// The first call waits for the wasm to download.
form.addEventListener("submit", () => (output.value ||= "…"));

bindForm(form, Hello.wasm(), "sayHello", {
  onResult(result) {
    output.value = result.ok ? result.output : explain(result.error);
    output.classList.toggle("failed", !result.ok);
    output.classList.toggle("by-agent", result.agentInvoked);
  },
});
