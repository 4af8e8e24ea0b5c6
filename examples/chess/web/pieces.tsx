import type { ReactNode } from "react";

/** As in a FEN: upper case for White. */
export type Letter = string;

const NAMES: Record<Letter, string> = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

const base = <rect x="24" y="77" width="52" height="10" rx="4" />;

const SHAPES: Record<Letter, ReactNode> = {
  p: (
    <>
      <path d="M43 49c0 13-4 21-11 29h36c-7-8-11-16-11-29z" />
      <circle cx="50" cy="32" r="12" />
      <rect x="36" y="43" width="28" height="7" rx="3.5" />
      <rect x="27" y="77" width="46" height="10" rx="4" />
    </>
  ),
  n: (
    <>
      <path d="M31 78c0-14 15-19 17-32-4 4-9 4-13 6l-6 6c-5 2-13-3-12-9l13-21c2-3 5-5 8-6l1-10 9 8c21 1 29 25 24 58z" />
      <path className="detail" d="M55 29c8 6 11 20 10 39M36 34l2-2" />
      {base}
    </>
  ),
  b: (
    <>
      <path d="M42 62c0 7-4 11-10 16h36c-6-5-10-9-10-16z" />
      <path d="M50 20c-9 8-17 17-17 26 0 6 3 10 7 13h20c4-3 7-7 7-13 0-9-8-18-17-26z" />
      <circle cx="50" cy="16" r="5" />
      <rect x="35" y="58" width="30" height="7" rx="3.5" />
      <path className="detail" d="M56 34l-7 11" />
      {base}
    </>
  ),
  r: (
    <>
      <path d="M37 40l-3 30-5 8h42l-5-8-3-30z" />
      <path d="M29 18h10v8h6v-8h10v8h6v-8h10v16l-7 7H36l-7-7z" />
      <path className="detail" d="M39 69h22" />
      {base}
    </>
  ),
  q: (
    <>
      <path d="M31 78l1-11-15-35 18 20-1-30 12 27 4-32 4 32 12-27-1 30 18-20-15 35 1 11z" />
      <circle cx="16" cy="30" r="4.5" />
      <circle cx="33" cy="20" r="4.5" />
      <circle cx="50" cy="15" r="4.5" />
      <circle cx="67" cy="20" r="4.5" />
      <circle cx="84" cy="30" r="4.5" />
      <path className="detail" d="M38 68c8-2 16-2 24 0" />
      {base}
    </>
  ),
  k: (
    <>
      <path d="M47 8h6v6h6v6h-6v12h-6V20h-6v-6h6z" />
      <path d="M50 28c-12 0-11 14 0 28 11-14 12-28 0-28z" />
      <path d="M31 78l1-11C13 55 17 36 32 36c9 0 15 7 18 16 3-9 9-16 18-16 15 0 19 19 0 31l1 11z" />
      <path className="detail" d="M38 68c8-2 16-2 24 0M50 53v7" />
      {base}
    </>
  ),
};

const colorOf = (letter: Letter) => (letter === letter.toUpperCase() ? "white" : "black");

export const pieceName = (letter: Letter) => `${colorOf(letter)} ${NAMES[letter.toLowerCase()]}`;

export function Piece({ letter }: { letter: Letter }) {
  return (
    <svg className={`piece ${colorOf(letter)}`} viewBox="0 0 100 100" aria-hidden>
      {SHAPES[letter.toLowerCase()]}
    </svg>
  );
}
