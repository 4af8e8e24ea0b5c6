import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { open } from "./documents";
import { takeStorage } from "./storage";
import "./style.css";

const root = createRoot(document.getElementById("root")!);
const say = (text: string) => root.render(<p className="notice">{text}</p>);

try {
  await takeStorage(() => say("These documents are open in another tab. Close it to go on here."));
  say("Opening your documents…");
  const documents = await Promise.all([open("Orders"), open("Draft")]);
  root.render(
    <StrictMode>
      <App documents={documents} />
    </StrictMode>,
  );
} catch (error) {
  console.error(error);
  root.render(
    <p className="notice" role="alert">
      Your documents could not be opened. Reload the page to try again.
    </p>,
  );
}
