import { useEffect, useEffectEvent, useState } from "react";
import type { Cell } from "../webmcp/webmcp.js";

interface Props {
  address: string;
  cell: Cell;
  isTabStop: boolean;
  save(text: string): void;
}

/** Shows the value, or while it has the focus what was typed. Leaving it saves, and Escape takes the typing back. */
export function CellView({ address, cell, isTabStop, save }: Props) {
  const [isFocused, setFocused] = useState(false);
  const [draft, setDraft] = useState<string>();

  function finish() {
    if (draft !== undefined) save(draft);
    setFocused(false);
    setDraft(undefined);
  }

  // A cell that is scrolled out of view goes without a blur.
  const onRemoved = useEffectEvent(finish);
  useEffect(() => () => onRemoved(), []);

  return (
    <input
      aria-label={address}
      maxLength={1000}
      tabIndex={isTabStop ? 0 : -1}
      value={draft ?? (isFocused ? cell.input : cell.value)}
      onFocus={() => setFocused(true)}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={finish}
      onKeyDown={(event) => event.key === "Escape" && setDraft(undefined)}
    />
  );
}
