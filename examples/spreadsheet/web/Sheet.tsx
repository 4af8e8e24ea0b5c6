import { memo, useState } from "react";
import { useToolQuery } from "../webmcp/react.js";
import type { Cell, Row } from "../webmcp/webmcp.js";
import type { OpenDocument } from "./documents";

const COLUMNS = ["A", "B", "C", "D", "E"];
const ROW_HEIGHT = 28;
const ROWS_SHOWN = 50;

interface Props {
  own: OpenDocument;
  other: OpenDocument;
  isActive: boolean;
  onFocus(): void;
}

export function Sheet({ own: { name, workbook, book }, other, isActive, onFocus }: Props) {
  const [first, setFirst] = useState(1);
  const range = useToolQuery(book, "readRange", { first, count: ROWS_SHOWN }, { keepPrevious: true });
  const total = range?.total_rows ?? 0;

  return (
    <section aria-label={name} className={isActive ? "active" : ""} onFocus={onFocus}>
      <header>
        <h2>{name}</h2>
        <output>{total.toLocaleString("en")} rows</output>
        <button disabled={!range?.can_undo} onClick={() => workbook.undo()}>
          Undo
        </button>
        <button onClick={() => workbook.addSample(60_000)}>Add 5 MB</button>
        <button onClick={() => workbook.copyFrom(other.workbook)}>Copy from {other.name}</button>
      </header>
      <div className="rows" onScroll={(event) => setFirst(1 + Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}>
        <div className="row head">
          {["", ...COLUMNS].map((letter) => (
            <span key={letter}>{letter}</span>
          ))}
        </div>
        <div className="body" style={{ height: (total + ROWS_SHOWN) * ROW_HEIGHT }}>
          {range?.rows.map((row) => (
            <RowView key={row.number} row={row} workbook={workbook} />
          ))}
        </div>
      </div>
    </section>
  );
}

// A row that a write leaves alone is the same object as before, so it is not rendered again.
const RowView = memo(({ row, workbook }: { row: Row; workbook: OpenDocument["workbook"] }) => (
  <div className="row" style={{ top: (row.number - 1) * ROW_HEIGHT }}>
    <span>{row.number}</span>
    {row.cells.map((cell, column) => {
      const address = `${COLUMNS[column]}${row.number}`;
      return <CellView key={column} address={address} cell={cell} save={(text) => workbook.setCell(address, text)} />;
    })}
  </div>
));

function CellView({ address, cell, save }: { address: string; cell: Cell; save(text: string): void }) {
  const [isFocused, setFocused] = useState(false);
  const [draft, setDraft] = useState<string>();

  function finish() {
    if (draft !== undefined && draft !== cell.input) save(draft);
    setFocused(false);
    setDraft(undefined);
  }

  return (
    <input
      aria-label={address}
      value={draft ?? (isFocused ? cell.input : cell.value)}
      onFocus={() => setFocused(true)}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={finish}
      onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
    />
  );
}
