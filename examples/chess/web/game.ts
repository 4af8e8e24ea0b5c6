// All the wiring between the page and Rust.

import { Agent, Engine, type Game, Person } from "../webmcp/webmcp.js";
import { keepSaved, savedGame } from "./storage";

// The worker starts when it is first used.
const engine = Engine.worker();

export const agent = Agent.wasm({ state: savedGame(), handlers: "later" });

agent.attach({
  analyzePosition: (query, { signal, progress }) =>
    engine.tools.analyze({ game: agent.state!, query }, { signal, onProgress: progress }),
  evaluateMove: (query, { signal }) => engine.tools.evaluate({ game: agent.state!, query }, { signal }),
});

export const person = Person.wasm({ share: agent });

export const saving = keepSaved(agent);

export const sideToMove = (game: Game) => game.position.split(" ")[1];

export const isOver = (game: Game) => game.status !== "playing" && game.status !== "check";

/** Whether a new game would throw an unfinished one away. */
export const isUnderWay = (game: Game) => game.history.length > 0 && !isOver(game);

/** Differs after every move and every new game. */
export const turnOf = (game: Game) => `${game.round} ${game.position}`;
