import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { open } from "./documents";
import "./style.css";

const documents = await Promise.all([open("Orders"), open("Draft")]);

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <App documents={documents} />
  </StrictMode>,
);
