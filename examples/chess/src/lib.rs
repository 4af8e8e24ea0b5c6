//! A person and an agent play chess on one board, through the same Rust code.

mod agent;
mod engine;
mod game;
mod person;
mod position;
mod search;

use game::Game;
use webmcp_tool::toolset;

toolset! {
    /// What the agent can do. This is the only toolset that the page registers.
    pub Agent: Game {
        agent::get_board_state,
        agent::make_move,
        agent::wait_for_human_move,
        agent::analyze_position,
        agent::evaluate_move,
        agent::set_engine_strength,
        agent::suggest_move,
        agent::new_game,
    }
}

toolset! {
    /// What the person's clicks do, to the same game.
    pub Person: Game { person::moves_from, person::move_piece }
}

toolset! {
    /// The search. It runs in a worker, so the board stays responsive while it thinks.
    pub Engine { engine::analyze, engine::evaluate }
}
