//! What the board's UI calls. These tools are never registered, so an agent cannot move for the person.

use webmcp_tool::{ReadOnly, webmcp_tool};

use crate::game::Game;
use crate::position::{Move, MoveError, Square};

/// Lists the moves that the person can make with one piece right now.
#[webmcp_tool]
pub fn moves_from(
    game: ReadOnly<Game>,
    /// Where the piece stands.
    square: Square,
) -> Vec<Move> {
    if game.turn() != Some(game.human) {
        return Vec::new();
    }
    game.position.legal_moves().filter(|mv| mv.from == square).collect()
}

/// Plays the person's move.
#[webmcp_tool(destructive = false)]
pub fn move_piece(game: &mut Game, #[serde(flatten)] mv: Move) -> Result<(), MoveError> {
    game.play(game.human, mv)
}
