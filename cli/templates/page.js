import { Hello } from "../webmcp/webmcp.js";

const hello = Hello.wasm();
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const agents = /** @type {HTMLElement} */ (document.querySelector("#agents"));

// A person calls the tool through the form.
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    output.value = await hello.tools.sayHello({ name: String(new FormData(form).get("name")) });
  } catch (error) {
    output.value = /** @type {Error} */ (error).message;
  }
});

// An agent calls it through WebMCP.
const { supported } = hello.register();
agents.textContent = supported
  ? "Agents in this browser can call say_hello too."
  : "This browser has no WebMCP, so agents cannot see the tool.";
