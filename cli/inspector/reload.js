// Added to the user's own pages. It reloads them after a change, and shows why a build failed.

import { watchStatus } from "./status.js";

const servedVersion = new URL(import.meta.url).search.slice(1);

// Styled from here, which the page's Content-Security-Policy allows.
const notice = document.createElement("pre");
notice.role = "alert";
notice.style.cssText = `all: initial; position: fixed; inset: auto 0 0; z-index: 2147483647; max-height: 50vh;
  overflow: auto; padding: 16px 20px; border-top: 3px solid #f0616d; background: #1c1517; color: #f6e9ea;
  font: 13px/1.5 ui-monospace, monospace; white-space: pre`;

watchStatus((status) => {
  if (status && status.pageVersion !== servedVersion) location.reload();
  notice.textContent = status?.error ?? "";
  if (status?.error) document.documentElement.append(notice);
  else notice.remove();
});
