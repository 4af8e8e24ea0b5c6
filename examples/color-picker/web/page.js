import { ColorPicker } from "../webmcp/webmcp.js";

const picker = ColorPicker.wasm();
picker.register();

/** @this {HTMLButtonElement | HTMLInputElement} */
function paint() {
  return picker.tools.setBackgroundColor({ color: this.value });
}

for (const button of document.querySelectorAll("button")) button.addEventListener("click", paint);
document.querySelector("input")?.addEventListener("input", paint);
