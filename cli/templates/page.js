import { Hello } from "../webmcp/webmcp.js";

const hello = Hello.wasm();
const form = document.querySelector("form");
const output = document.querySelector("output");

// A person calls the tool through the form.
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    output.value = await hello.tools.sayHello({ name: new FormData(form).get("name") });
  } catch (error) {
    output.value = error.message;
  }
});

// An agent calls it through WebMCP.
const { supported } = hello.register();
document.querySelector("#agents").textContent = supported
  ? "Agents in this browser can call say_hello too."
  : "This browser has no WebMCP, so agents cannot see the tool.";
