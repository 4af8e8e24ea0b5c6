import { useActionState, useEffect, useRef } from "react";
import type { Game, Score } from "../webmcp/webmcp.js";
import { agent, sideToMove } from "./game";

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

/** These buttons call the agent's own tools, so the game can be played without one. */
export function Controls({ game }: { game: Game }) {
  const yours = sideToMove(game) === game.human;
  const over = game.status !== "playing" && game.status !== "check";
  const [problem, think, thinking] = useActionState(
    () =>
      (yours ? hint(game) : reply(game)).then(
        () => "",
        (error: Error) => error.message,
      ),
    "",
  );
  return (
    <form className="controls" action={think}>
      {problem && <p role="alert">{problem}</p>}
      <button className="primary" disabled={over || thinking}>
        {thinking ? "Thinking…" : yours ? "Give me a hint" : "Let the engine reply"}
      </button>
      <button type="button" onClick={() => agent.tools.newGame({ humanColor: "w" })}>
        New game as White
      </button>
      <button type="button" onClick={() => agent.tools.newGame({ humanColor: "b" })}>
        New game as Black
      </button>
    </form>
  );
}

async function hint({ position }: Game) {
  const { lines } = await agent.tools.analyzePosition({ multiPv: 3 });
  const moves = lines.map(({ from, to, san, score }) => ({
    from,
    to,
    reason: san.slice(0, 4).join(" "),
    evalText: format(score),
  }));
  if (agent.state?.position === position) await agent.tools.suggestMove({ moves });
}

async function reply({ position }: Game) {
  const [{ from, to, promotion }] = (await agent.tools.analyzePosition({ purpose: "play" })).lines;
  if (agent.state?.position === position) await agent.tools.makeMove({ from, to, promotion });
}

function format(score: Score) {
  if ("mateIn" in score) return `#${score.mateIn}`;
  return (score.centipawns / 100).toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: 2 });
}
