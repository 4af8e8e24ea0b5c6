import { bindForm } from "../webmcp/form.js";
import { Hello } from "../webmcp/webmcp.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

bindForm(form, Hello.wasm(), "sayHello", {
  onResult(result) {
    output.value = result.ok ? result.output : result.error.message;
    output.classList.toggle("failed", !result.ok);
    output.classList.toggle("by-agent", result.agentInvoked);
  },
});
