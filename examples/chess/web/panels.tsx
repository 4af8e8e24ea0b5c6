import { useEffect, useRef } from "react";
import type { Game } from "../webmcp/webmcp.js";

export function Advice({ advice }: Pick<Game, "advice">) {
  if (!advice) return null;
  return (
    <section className="advice" aria-label="Advice">
      {advice.note && <p>{advice.note}</p>}
      {advice.moves.map(({ from, to, reason, evalText }, rank) => (
        <p key={rank} className={`choice-${rank}`}>
          <b>{`${from}–${to}`}</b>
          <span>{reason}</span>
          <small>{evalText}</small>
        </p>
      ))}
    </section>
  );
}

export function Moves({ history }: Pick<Game, "history">) {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    if (history.length > 0) list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [history.length]);
  return (
    <ol ref={list} className="moves" aria-label="Moves">
      {history.map(({ san }, ply) => (
        <li key={ply}>{san}</li>
      ))}
    </ol>
  );
}
