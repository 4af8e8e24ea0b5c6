import { bindForm } from "../webmcp/form.js";
import { Hello } from "../webmcp/webmcp.js";

const output = document.querySelector("output");

bindForm(document.querySelector("form"), Hello.wasm(), "sayHello", {
  onResult(result) {
    output.value = result.ok ? result.output : result.error.message;
    output.classList.toggle("failed", !result.ok);
    output.classList.toggle("by-agent", result.agentInvoked);
  },
});
