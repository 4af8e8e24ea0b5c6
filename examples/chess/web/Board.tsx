import { type CSSProperties, type KeyboardEvent, useState } from "react";
import type { Game, Move } from "../webmcp/webmcp.js";
import { Dialog } from "./Dialog";
import { person, sideToMove, turnOf } from "./game";
import { Piece, pieceName } from "./pieces";

/** In the order of a FEN, from a8 to h1. */
const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));

/** One letter for each square, or a space. */
const placement = (fen: string) => fen.split(" ")[0].replace(/\d|\//g, (gap) => " ".repeat(Number(gap) || 0));

const STEPS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

type Point = { x: number; y: number };
type Selection = { turn: string; options?: Move[]; promotions?: Move[] };

export function Board({ game }: { game: Game }) {
  // A selection lapses when the position changes, whoever changed it.
  const turn = turnOf(game);
  const [selection, select] = useState<Selection>();
  const { options = [], promotions = [] } = selection?.turn === turn ? selection : {};
  // Tab stops at this one square, and the arrow keys go to the others.
  const [cursor, setCursor] = useState("e2");

  const squares = game.human === "w" ? SQUARES : SQUARES.toReversed();
  const point = (square: string) => ({ x: squares.indexOf(square) % 8, y: Math.floor(squares.indexOf(square) / 8) });
  const letters = placement(game.position);
  const last = game.history.at(-1);
  const attackedKing = game.status.startsWith("check") && (sideToMove(game) === "w" ? "K" : "k");

  async function press(square: string, isSecondClick: boolean) {
    const moves = options.filter((move) => move.to === square);
    if (moves.length === 1) await person.tools.movePiece(moves[0]);
    else if (moves.length > 1) select({ turn, promotions: moves.toReversed() });
    else if (square === options[0]?.from && !isSecondClick) select(undefined);
    else select({ turn, options: await person.tools.movesFrom({ square }) });
  }

  function steer(event: KeyboardEvent, { x, y }: Point) {
    if (event.key === "Escape") select(undefined);
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const within = (index: number) => Math.min(Math.max(index, 0), 7);
    const next = within(x + step.x) + 8 * within(y + step.y);
    event.currentTarget.parentElement!.querySelectorAll("button")[next].focus();
  }

  return (
    <div className="board" role="group" aria-label="Board">
      {squares.map((square) => {
        const { x, y } = point(square);
        const letter = letters[SQUARES.indexOf(square)].trim();
        const origin = last?.to === square ? point(last.from) : undefined;
        const isSelected = options[0]?.from === square;
        const isTarget = options.some((move) => move.to === square);
        const marks = [
          (x + y) % 2 ? "dark" : "light",
          (origin || last?.from === square) && "last",
          isSelected && "selected",
          isTarget && "target",
          letter === attackedKing && "attacked",
          origin && "arrived",
        ];
        return (
          <button
            key={square}
            className={marks.filter(Boolean).join(" ")}
            style={origin && ({ "--dx": origin.x - x, "--dy": origin.y - y } as CSSProperties)}
            aria-label={[square, letter && pieceName(letter), isTarget && "a legal move"].filter(Boolean).join(", ")}
            aria-pressed={isSelected}
            tabIndex={square === cursor ? 0 : -1}
            onFocus={() => setCursor(square)}
            onKeyDown={(event) => steer(event, { x, y })}
            onClick={(event) => press(square, event.detail > 1)}
          >
            {x === 0 && <span className="rank">{square[1]}</span>}
            {y === 7 && <span className="file">{square[0]}</span>}
            {letter && <Piece letter={letter} />}
          </button>
        );
      })}
      <svg className="arrows" viewBox="-0.5 -0.5 8 8" aria-hidden>
        {game.advice?.moves.map(({ from, to }, rank) => (
          <Arrow key={rank} from={point(from)} to={point(to)} rank={rank} />
        ))}
      </svg>
      {promotions.length > 0 && (
        <Dialog title="Promote to" onCancel={() => select(undefined)}>
          {promotions.map((move) => {
            const letter = game.human === "w" ? move.promotion!.toUpperCase() : move.promotion!;
            return (
              <button
                key={letter}
                className="promotion"
                aria-label={pieceName(letter)}
                onClick={() => person.tools.movePiece(move)}
              >
                <Piece letter={letter} />
              </button>
            );
          })}
        </Dialog>
      )}
    </div>
  );
}

function Arrow({ from, to, rank }: { from: Point; to: Point; rank: number }) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return (
    <path
      className={`choice-${rank}`}
      transform={`translate(${from.x} ${from.y}) rotate(${degrees})`}
      d={`M.3 -.08H${length - 0.4}v-.15L${length} 0l-.4 .23v-.15H.3z`}
    />
  );
}
