//! The tools that run in the worker. They are given a copy of the game and change nothing.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_tool::{Call, Progress, webmcp_tool};

use crate::game::Game;
use crate::position::{Move, MoveError, Position, Promotion, Side, Square, Status, moves};
use crate::search::{SAFE_DEPTH, Search, Variation};

pub const MAX_SKILL: u8 = 20;
pub const MAX_DEPTH: u8 = 12;
pub const MAX_LINES: u8 = 5;
pub const MIN_TIME_MS: u32 = 50;
pub const MAX_TIME_MS: u32 = 10_000;

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Strength {
    pub skill_level: u8,
    pub depth: u8,
    pub movetime_ms: u32,
}

impl Default for Strength {
    /// Full strength.
    fn default() -> Self {
        Strength { skill_level: MAX_SKILL, depth: MAX_DEPTH, movetime_ms: 1000 }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AnalysisQuery {
    /// The position to search. The one on the board if left out.
    fen: Option<Position>,
    /// How many half-moves to look ahead, if time allows.
    #[schemars(range(min = 1, max = MAX_DEPTH))]
    depth: Option<u8>,
    /// How many moves to return. One if left out.
    #[schemars(range(min = 1, max = MAX_LINES))]
    multi_pv: Option<u8>,
    /// How long to think, in milliseconds.
    #[schemars(range(min = MIN_TIME_MS, max = MAX_TIME_MS))]
    movetime_ms: Option<u32>,
    /// `coach` advises the person at full strength. `play` picks your own move at the set strength.
    #[serde(default)]
    purpose: Purpose,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Purpose {
    #[default]
    Coach,
    Play,
}

#[derive(Serialize, JsonSchema)]
pub struct Analysis {
    /// Whether the position is still in play.
    status: Status,
    /// How many half-moves were searched in full.
    depth: u8,
    /// The recommended move comes first. Empty after checkmate or stalemate.
    lines: Vec<Line>,
}

#[derive(Serialize, JsonSchema)]
pub struct Line {
    #[serde(flatten)]
    mv: Move,
    score: Score,
    /// The move and the best play after it, in standard algebraic notation.
    san: Vec<String>,
}

/// From White's side: a negative number is good for Black.
#[derive(Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Score {
    Centipawns(i32),
    MateIn(i32),
}

/// Finds the best moves in a position.
#[webmcp_tool(read_only)]
pub fn analyze(
    /// The game on the board.
    game: Game,
    /// What the agent asked.
    query: AnalysisQuery,
    call: Call,
) -> Analysis {
    let strength = match query.purpose {
        Purpose::Coach => Strength::default(),
        Purpose::Play => game.strength,
    };
    let time = Duration::from_millis(query.movetime_ms.unwrap_or(strength.movetime_ms).into());
    let max_depth = query.depth.unwrap_or(strength.depth);
    let wanted = query.multi_pv.unwrap_or(1);
    let handicap = MAX_SKILL.saturating_sub(strength.skill_level);
    // A weaker player needs worse moves to choose from.
    let width = if handicap > 0 { MAX_LINES } else { wanted };

    let (position, status, mut search) = prepare(&game, query.fen, time);
    if matches!(status, Status::Checkmate | Status::Stalemate) {
        return Analysis { status, depth: 0, lines: Vec::new() };
    }
    let (depth, mut found) = search.deepen(moves(&position.0), width.into(), max_depth, |depth| {
        call.progress(Progress::new(depth).of(max_depth));
    });
    found.sort_by_key(|variation| -variation.misjudged(&position.0, handicap));
    found.truncate(wanted.into());
    let lines = found.iter().map(|found| Line::new(&position, found)).collect();
    Analysis { status, depth, lines }
}

#[derive(Deserialize, JsonSchema)]
pub struct MoveQuery {
    /// The square that the piece leaves, such as g1.
    from: Option<Square>,
    /// The square that it goes to, such as f3.
    to: Option<Square>,
    /// What a pawn becomes on the last rank. A queen if left out.
    promotion: Option<Promotion>,
    /// The move in standard algebraic notation, such as Nf3.
    #[schemars(length(max = 10))]
    san: Option<String>,
    /// The position before the move. The one on the board if left out.
    fen: Option<Position>,
    /// How many half-moves to look ahead, if time allows. The reply is always searched.
    #[schemars(range(min = 1, max = MAX_DEPTH))]
    depth: Option<u8>,
}

#[derive(Serialize, JsonSchema)]
pub struct Evaluation {
    verdict: Verdict,
    played: Line,
    best: Line,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Best,
    Good,
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Verdict {
    fn of(played: &Variation, best: &Variation) -> Verdict {
        // A move that still wins by a queen is no blunder, even if another one mates.
        let capped = |line: &Variation| line.score.clamp(-900, 900);
        match capped(best) - capped(played) {
            _ if played.score >= best.score => Verdict::Best,
            _ if played.ends_in_defeat() && !best.ends_in_defeat() => Verdict::Blunder,
            _ if !played.ends_in_defeat() && best.score - played.score < 50 => Verdict::Good,
            ..100 => Verdict::Inaccuracy,
            100..300 => Verdict::Mistake,
            300.. => Verdict::Blunder,
        }
    }
}

/// Compares one move with the best one.
#[webmcp_tool(read_only)]
pub fn evaluate(
    /// The game on the board.
    game: Game,
    /// What the agent asked.
    query: MoveQuery,
) -> Result<Evaluation, MoveError> {
    let full = Strength::default();
    let time = Duration::from_millis(full.movetime_ms.into());
    let (position, _, mut search) = prepare(&game, query.fen, time);
    let mv = match (query.san, query.from, query.to) {
        (Some(san), None, None) => position.resolve_san(&san)?,
        (None, Some(from), Some(to)) => {
            position.resolve(Move { from, to, promotion: query.promotion })?
        }
        _ => return Err(MoveError::Unclear),
    };

    let max_depth = query.depth.unwrap_or(full.depth).max(SAFE_DEPTH);
    let (depth, found) = search.deepen(moves(&position.0), 1, max_depth, drop);
    let (played, best) = (&search.follow(mv, depth), &found[0]);
    Ok(Evaluation {
        verdict: Verdict::of(played, best),
        played: Line::new(&position, played),
        best: Line::new(&position, best),
    })
}

/// Only the position on the board has a past that a move could repeat.
fn prepare(game: &Game, fen: Option<Position>, time: Duration) -> (Position, Status, Search) {
    let (status, position, past) = match fen {
        Some(other) if !other.is_same(&game.position) => (other.status(), other, Vec::new()),
        _ => {
            let repeated = game.positions().filter(|past| game.times_reached(past) >= 2);
            (game.status, game.position.clone(), repeated.map(|past| past.0.hash()).collect())
        }
    };
    let search = Search::new(position.0.clone(), past, time);
    (position, status, search)
}

impl Line {
    fn new(position: &Position, variation: &Variation) -> Line {
        let sign = if position.side_to_move() == Side::White { 1 } else { -1 };
        let score = match variation.mate_in() {
            Some(moves) => Score::MateIn(sign * moves),
            None => Score::Centipawns(sign * variation.score),
        };
        let mut ahead = position.clone();
        let san = variation.moves.iter().map(|&mv| ahead.play(mv)).collect();
        Line { mv: position.notate(variation.moves[0]), score, san }
    }
}

#[cfg(test)]
mod tests;
