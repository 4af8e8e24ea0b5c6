// All the wiring between the page and Rust. Nothing loads until it is used.

import { Agent, Engine, type Game, Person } from "../webmcp/webmcp.js";

const engine = Engine.worker();

export const agent = Agent.wasm({
  handlers: {
    analyzePosition: (query, { signal, progress }) =>
      engine.tools.analyze({ game: agent.state!, query }, { signal, onProgress: progress }),
    evaluateMove: (query, { signal }) => engine.tools.evaluate({ game: agent.state!, query }, { signal }),
  },
});

export const person = Person.wasm({ share: agent });

export const sideToMove = (game: Game) => game.position.split(" ")[1];
