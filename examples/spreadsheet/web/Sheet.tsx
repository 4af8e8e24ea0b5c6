import { type KeyboardEvent, memo, useState, useSyncExternalStore } from "react";
import { useToolQuery } from "../webmcp/react.js";
import type { Row } from "../webmcp/webmcp.js";
import { CellView } from "./CellView";
import type { OpenDocument } from "./documents";

const COLUMNS = ["A", "B", "C", "D", "E"];
const ROW_HEIGHT = 28;
const ROWS_SHOWN = 50;
/** These are rendered above the view, so that the keyboard has a row to go up to. */
const ROWS_ABOVE = 5;

const SAVING = { saved: "Saved", unsaved: "Saving…", failed: "Not saved: the browser refused to store it" };
const STEPS: Record<string, number> = { Enter: 1, ArrowDown: 1, ArrowUp: -1 };

interface Props {
  own: OpenDocument;
  other: OpenDocument;
  isActive: boolean;
  onFocus(): void;
}

export function Sheet({ own: { name, workbook, book, saving }, other, isActive, onFocus }: Props) {
  const [first, setFirst] = useState(1);
  const range = useToolQuery(book, "readRange", { first, count: ROWS_SHOWN }, { keepPrevious: true });
  const total = range?.total_rows ?? 0;
  const status = useSyncExternalStore(saving.subscribe, saving.status);

  // Tab goes through this one row and then leaves the sheet.
  const [lastRow, setLastRow] = useState(1);
  const tabRow = lastRow >= first && lastRow < first + ROWS_SHOWN ? lastRow : first + ROWS_ABOVE;

  function steer(event: KeyboardEvent) {
    if (!(event.key in STEPS) || event.nativeEvent.isComposing) return;
    event.preventDefault();
    const cell = event.target as HTMLInputElement;
    const address = cell.ariaLabel!.replace(/\d+/, (row) => String(Number(row) + STEPS[event.key]));
    event.currentTarget.querySelector<HTMLElement>(`[aria-label=${address}]`)?.focus();
  }

  return (
    <section aria-label={name} className={isActive ? "active" : ""} onFocus={onFocus} onPointerDown={onFocus}>
      <header>
        <h2>{name}</h2>
        <output>{total.toLocaleString("en")} rows</output>
        <small role={status === "failed" ? "alert" : undefined}>{SAVING[status]}</small>
      </header>
      <div className="actions">
        <button aria-disabled={!range?.can_undo} onClick={() => workbook.undo()}>
          Undo
        </button>
        <button onClick={(event) => event.detail < 2 && workbook.addSample(60_000)}>Add 5 MB</button>
        <button onClick={() => workbook.copyFrom(other.workbook)}>Copy from {other.name}</button>
      </div>
      <div className="rows" onScroll={({ currentTarget }) => setFirst(firstRowAt(currentTarget.scrollTop))}>
        <div className="row head">
          {["", ...COLUMNS].map((letter) => (
            <span key={letter}>{letter}</span>
          ))}
        </div>
        <div className="body" style={{ height: (total + ROWS_SHOWN) * ROW_HEIGHT }} onKeyDown={steer}>
          {range?.rows.map((row) => (
            <RowView
              key={row.number}
              row={row}
              workbook={workbook}
              isTabStop={row.number === tabRow}
              onFocus={setLastRow}
            />
          ))}
        </div>
      </div>
    </section>
  );
}

const firstRowAt = (scrollTop: number) => Math.max(1, 1 + Math.floor(scrollTop / ROW_HEIGHT) - ROWS_ABOVE);

interface RowProps {
  row: Row;
  workbook: OpenDocument["workbook"];
  isTabStop: boolean;
  onFocus(row: number): void;
}

// A row that a write leaves alone is the same object as before, so it is not rendered again.
const RowView = memo(({ row, workbook, isTabStop, onFocus }: RowProps) => (
  <div className="row" style={{ top: (row.number - 1) * ROW_HEIGHT }} onFocus={() => onFocus(row.number)}>
    <span>{row.number}</span>
    {row.cells.map((cell, column) => {
      const address = `${COLUMNS[column]}${row.number}`;
      return (
        <CellView
          key={column}
          address={address}
          cell={cell}
          isTabStop={isTabStop}
          save={(text) => workbook.setCell(address, text)}
        />
      );
    })}
  </div>
));
