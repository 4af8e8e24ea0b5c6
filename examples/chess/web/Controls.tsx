// These buttons call the agent's own tools, so the game can be played without one.

import { useEffect, useState } from "react";
import type { Game, Score, Side } from "../webmcp/webmcp.js";
import { Dialog } from "./Dialog";
import { agent, isOver, isUnderWay, sideToMove, turnOf } from "./game";

export function Controls({ game }: { game: Game }) {
  const [wanted, want] = useState<Side>();

  function start(humanColor: Side) {
    want(undefined);
    void agent.tools.newGame({ humanColor });
  }
  const ask = (side: Side) => (isUnderWay(game) ? want(side) : start(side));

  return (
    <div className="controls">
      <EngineButton game={game} />
      <button onClick={() => ask("w")}>New game as White</button>
      <button onClick={() => ask("b")}>New game as Black</button>
      {wanted && (
        <Dialog title="Abandon this game?" onCancel={() => want(undefined)}>
          <button className="primary" onClick={() => start(wanted)}>
            Abandon it
          </button>
        </Dialog>
      )}
    </div>
  );
}

function EngineButton({ game }: { game: Game }) {
  const yours = sideToMove(game) === game.human;
  // A request is for one turn. A move or a new game cancels its search, and takes its failure away.
  const [request, setRequest] = useState<{ turn: string; state: "thinking" | "failed" }>();
  const turn = turnOf(game);
  const state = request?.turn === turn ? request.state : undefined;

  useEffect(() => {
    if (state !== "thinking") return undefined;
    const search = new AbortController();
    (yours ? hint : reply)(search.signal).then(
      () => search.signal.aborted || setRequest(undefined),
      (error) => {
        if (search.signal.aborted) return;
        // Its message is written for an agent or a developer.
        console.error(error);
        setRequest({ turn, state: "failed" });
      },
    );
    return () => search.abort();
  }, [state, turn, yours]);

  // `disabled` would take the keyboard's focus away.
  const isIdle = !isOver(game) && state !== "thinking";
  return (
    <>
      {state === "failed" && <p role="alert">The engine did not answer. Check your connection, and try again.</p>}
      <button
        className="primary"
        aria-disabled={!isIdle}
        onClick={() => isIdle && setRequest({ turn, state: "thinking" })}
      >
        {state === "thinking" ? "Thinking…" : yours ? "Give me a hint" : "Let the engine reply"}
      </button>
    </>
  );
}

async function hint(signal: AbortSignal) {
  const { lines } = await agent.tools.analyzePosition({ multiPv: 3 }, { signal });
  const moves = lines.map(({ from, to, san, score }) => ({
    from,
    to,
    reason: san.slice(0, 4).join(" "),
    evalText: format(score),
  }));
  await agent.tools.suggestMove({ moves }, { signal });
}

async function reply(signal: AbortSignal) {
  const [{ from, to, promotion }] = (await agent.tools.analyzePosition({ purpose: "play" }, { signal })).lines;
  await agent.tools.makeMove({ from, to, promotion }, { signal });
}

function format(score: Score) {
  if ("mateIn" in score) return `#${score.mateIn}`;
  return (score.centipawns / 100).toLocaleString("en", { signDisplay: "exceptZero", minimumFractionDigits: 2 });
}
