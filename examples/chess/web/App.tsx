import { useState } from "react";
import { useTools } from "../webmcp/react.js";
import type { Game } from "../webmcp/webmcp.js";
import { Board } from "./Board";
import { Controls } from "./Controls";
import { agent, isUnderWay, saving, sideToMove } from "./game";
import { Advice, Moves } from "./panels";
import { discardSavedGame, savedGame } from "./storage";

const DOING: Partial<Record<keyof typeof agent.tools, string>> = {
  waitForHumanMove: "The agent is waiting for your move.",
  analyzePosition: "The agent is thinking.",
  evaluateMove: "The agent is weighing a move.",
};

export function App() {
  const [running, setRunning] = useState<{ key: keyof typeof agent.tools; input: unknown }[]>([]);
  const {
    state: game,
    registered,
    error,
  } = useTools(agent, {
    cancelOnUnregister: true,
    // Without a hook, the built-in dialog asks. Nobody need be asked while there is no game to lose.
    confirm: agent.state && !isUnderWay(agent.state) ? () => true : undefined,
    onCall: (call) => setRunning((calls) => [...calls, call]),
    onResult: ({ input }) => setRunning((calls) => calls.filter((call) => call.input !== input)),
  });
  if (!game) return error ? <NotLoaded error={error} /> : <p className="loading">Setting up the pieces…</p>;

  const doing = running.map((call) => DOING[call.key]).findLast(Boolean);
  const idle = registered
    ? "Ask your browser's agent for a game, or for advice."
    : "No agent can see this board. Start Chromium with --enable-features=WebMCP.";

  return (
    <main>
      <Board game={game} />
      <aside>
        <header>
          <h1 aria-live="polite">{headline(game)}</h1>
          <p className={`presence ${doing ? "busy" : registered ? "ready" : ""}`}>{doing ?? idle}</p>
          {saving.failed && <p role="alert">This browser would not save the game, so a reload would lose it.</p>}
        </header>
        <Advice advice={game.advice} />
        <Moves history={game.history} />
        <Controls game={game} />
      </aside>
    </main>
  );
}

/** The wasm did not arrive, or Rust refused the saved game. That game stays until the person lets it go. */
function NotLoaded({ error }: { error: Error }) {
  return (
    <div className="not-loaded">
      <p role="alert">The game could not be loaded.</p>
      <button className="primary" onClick={() => location.reload()}>
        Try again
      </button>
      {savedGame() && (
        <button onClick={() => (discardSavedGame(), location.reload())}>Discard the saved game and start again</button>
      )}
      <details>
        <summary>Details</summary>
        {error.message}
      </details>
    </div>
  );
}

function headline(game: Game) {
  const yours = sideToMove(game) === game.human;
  switch (game.status) {
    case "playing":
      return yours ? "Your move" : "The agent's move";
    case "check":
      return yours ? "You are in check" : "The agent is in check";
    case "checkmate":
      return yours ? "Checkmate. The agent wins" : "Checkmate. You win";
    case "stalemate":
      return "Stalemate";
    case "draw":
      return "A draw";
  }
}
