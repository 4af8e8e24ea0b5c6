import { useState } from "react";
import { useTools } from "../webmcp/react.js";
import type { OpenDocument } from "./documents";
import { Sheet } from "./Sheet";

export function App({ documents: [first, second] }: { documents: [OpenDocument, OpenDocument] }) {
  const [active, setActive] = useState(first);
  // Agents act on the document that the person is in.
  const { registered } = useTools(active.book);

  return (
    <main>
      <p>{registered ? `Agents can read and edit ${active.name}.` : "This browser has no WebMCP."}</p>
      <Sheet own={first} other={second} isActive={active === first} onFocus={() => setActive(first)} />
      <Sheet own={second} other={first} isActive={active === second} onFocus={() => setActive(second)} />
    </main>
  );
}
