/** @import { RemoteRunner } from "../run/remote.js" */
import { AS_TYPED, fill, h, prose, submitButton } from "../dom.js";

/**
 * @param {HTMLElement} section
 * @param {RemoteRunner} runner
 * @param {() => unknown} connect
 * @param {AbortSignal} signal Ends the view.
 */
export function showServer(section, runner, connect, signal) {
  const path = h("input", { ...AS_TYPED, value: runner.path, oninput: () => (runner.path = path.value) });
  const headers = h("textarea", {
    ...AS_TYPED,
    value: runner.headers,
    placeholder: "Authorization: Bearer TOKEN",
    oninput: () => (runner.headers = headers.value),
  });
  const light = h("span", { role: "status" });
  const submit = submitButton("Connect");
  submit.className = "";
  const form = h(
    "form",
    { className: "stack", onsubmit: (event) => (event.preventDefault(), connect()) },
    h("label", {}, `Path of ${runner.toolset.name}`, path),
    h("label", {}, "Headers, one a line", headers),
    submit,
  );
  fill(
    section,
    h("div", { className: "bar" }, h("h3", {}, "Server"), light),
    prose(`\`${runner.server.origin}\``, "quiet"),
    form,
  );

  function draw() {
    const { listed, refusal, toolset } = runner;
    light.className = `light ${listed ? "good" : refusal ? "bad" : "busy"}`;
    light.textContent = listed
      ? `${listed.size} of ${toolset.tools.length} tools`
      : refusal
        ? "Not connected"
        : "Connecting";
  }
  runner.addEventListener("change", draw, { signal });
  // The person may have been away to start the server, or to sign in.
  window.addEventListener("focus", () => runner.connect(), { signal });
  draw();
}
