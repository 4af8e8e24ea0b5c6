import { ColorPicker } from "../webmcp/webmcp.js";

const picker = ColorPicker.wasm();
picker.register();

const paint = (event) => picker.tools.setBackgroundColor({ color: event.target.value });
for (const button of document.querySelectorAll("button")) button.addEventListener("click", paint);
document.querySelector("input").addEventListener("input", paint);
