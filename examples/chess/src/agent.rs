//! The agent's eight tools. Each signature is the tool's schema, its hints and its TypeScript type.

use const_format::formatcp;
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_tool::{ReadOnly, Shared, webmcp_tool};

use crate::engine::{Analysis, AnalysisQuery, Evaluation, MoveQuery};
use crate::engine::{MAX_DEPTH, MAX_LINES, MAX_SKILL, MAX_TIME_MS, MIN_TIME_MS, Strength};
use crate::game::{Advice, BoardState, Game, Played, Suggestion};
use crate::position::{Move, MoveError, Position, Side};

const WAIT_SECONDS: u32 = 120;
const MAX_SUGGESTIONS: usize = 3;

/// Describes the game: the position, whose turn it is, which side you play and the legal moves.
#[webmcp_tool(name = "chess-get-board-state")]
pub fn get_board_state(game: ReadOnly<Game>) -> BoardState {
    game.board_state()
}

/// Plays your move. To castle, move the king two squares. Then call chess-wait-for-human-move.
#[webmcp_tool(name = "chess-make-move", destructive = false)]
pub fn make_move(game: &mut Game, #[serde(flatten)] mv: Move) -> Result<BoardState, MoveError> {
    game.play(!game.human, mv)?;
    Ok(game.board_state())
}

#[webmcp_tool(
    name = "chess-wait-for-human-move",
    description = formatcp!(
        "Waits until the person moves or starts a new game. Returns at once if they already have, \
         or if it is not their turn. Gives up after {WAIT_SECONDS} seconds: call it again to go on waiting."
    ),
    read_only,
    rename_all = "camelCase",
    timeout_ms = WAIT_SECONDS * 1000,
)]
pub async fn wait_for_human_move(
    game: Shared<Game>,
    /// The last position that you saw.
    after_fen: Position,
) -> News {
    // A new game can have the very position that the agent last saw.
    let round = game.read(|game| game.round);
    game.until(|game| {
        let is_theirs = |played: &Played| played.before.side_to_move() == game.human;
        let event = match game.moves_since(&after_fen).filter(|_| game.round == round) {
            None => Event::NewGame,
            Some(moves) if moves.iter().any(is_theirs) => Event::Moved,
            Some(_) if game.turn() != Some(game.human) => Event::NotTheirTurn,
            Some(_) => return None,
        };
        Some(News { event, board: game.board_state() })
    })
    .await
}

#[derive(Serialize, JsonSchema)]
pub struct News {
    /// Why the wait ended.
    event: Event,
    board: BoardState,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Event {
    Moved,
    NewGame,
    NotTheirTurn,
}

// The next two have no body. Their arguments are checked here, and then the page hands them to
// `Engine` in its worker (web/game.ts).

#[webmcp_tool(
    name = "chess-analyze-position",
    description = formatcp!(
        "Finds the best moves in a position, at most {MAX_LINES}, without playing them. \
         Scores are from White's side: a positive one is good for White."
    ),
    read_only,
)]
pub fn analyze_position(#[serde(flatten)] query: AnalysisQuery) -> Analysis;

/// Compares one move with the best one, at full strength, without playing it. Give either `san`, or
/// `from` and `to`. Scores are from White's side.
#[webmcp_tool(name = "chess-evaluate-move", read_only)]
pub fn evaluate_move(#[serde(flatten)] query: MoveQuery) -> Evaluation;

#[webmcp_tool(
    name = "chess-set-engine-strength",
    description = formatcp!(
        "Sets how well the engine chooses your moves, from level 0 to {MAX_SKILL}, when \
         chess-analyze-position has the purpose `play`. Advice stays at full strength. \
         What you leave out is unchanged."
    ),
    idempotent,
    destructive = false,
    rename_all = "camelCase",
)]
pub fn set_engine_strength(
    game: &mut Game,
    /// The lower it is, the more often a worse move is chosen.
    #[schemars(range(max = MAX_SKILL))]
    skill_level: Option<u8>,
    /// How many half-moves to look ahead.
    #[schemars(range(min = 1, max = MAX_DEPTH))]
    depth: Option<u8>,
    /// How long to think, in milliseconds.
    #[schemars(range(min = MIN_TIME_MS, max = MAX_TIME_MS))]
    movetime_ms: Option<u32>,
) -> Strength {
    game.strength = Strength {
        skill_level: skill_level.unwrap_or(game.strength.skill_level),
        depth: depth.unwrap_or(game.strength.depth),
        movetime_ms: movetime_ms.unwrap_or(game.strength.movetime_ms),
    };
    game.strength
}

// Arrows are not moves, so an agent need not ask before drawing them: hence `read_only`.
#[webmcp_tool(
    name = "chess-suggest-move",
    description = formatcp!(
        "Shows the person up to {MAX_SUGGESTIONS} moves as arrows on the board, without playing \
         them. They stay until the next move."
    ),
    read_only,
)]
pub fn suggest_move(
    game: Shared<Game>,
    /// Legal moves for the side to move, best first.
    #[schemars(length(min = 1, max = MAX_SUGGESTIONS))]
    moves: Vec<Suggestion>,
    /// A remark to show beside them.
    #[schemars(length(max = 300))]
    note: Option<String>,
) -> Result<(), MoveError> {
    game.write(|game| game.advise(Advice { moves, note }))
}

/// Abandons the game and sets the pieces up again.
#[webmcp_tool(
    name = "chess-new-game",
    title = "Start a new game",
    destructive,
    confirm,
    rename_all = "camelCase"
)]
pub fn new_game(
    game: &mut Game,
    /// The person's side: w for White, b for Black. Unchanged if left out.
    human_color: Option<Side>,
) -> BoardState {
    game.restart(human_color.unwrap_or(game.human));
    game.board_state()
}
