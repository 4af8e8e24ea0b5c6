//! The one state that the person and the agent share.
//!
//! Because it is `Serialize + Deserialize`, React gets it as a typed value after every change, and
//! the page can save it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Strength;
use crate::position::{Move, MoveError, Position, Side, Square, Status};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Game {
    /// The person's side. The agent has the other.
    pub human: Side,
    pub position: Position,
    pub status: Status,
    pub history: Vec<Played>,
    pub advice: Option<Advice>,
    pub strength: Strength,
    /// How many games came before this one.
    pub round: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Played {
    pub before: Position,
    #[serde(flatten)]
    pub mv: Move,
    pub san: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Advice {
    pub moves: Vec<Suggestion>,
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Suggestion {
    /// Where the arrow starts, such as g1.
    from: Square,
    /// Where it points, such as f3.
    to: Square,
    /// Why the move is good, in a few words.
    #[schemars(length(max = 200))]
    reason: Option<String>,
    /// Its score as the person should read it, such as +0.4.
    #[schemars(length(max = 20))]
    eval_text: Option<String>,
}

/// The game as the agent sees it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BoardState {
    fen: Position,
    status: Status,
    /// The side to move, or null once the game is over.
    turn: Option<Side>,
    /// The side that has given checkmate, if one has.
    winner: Option<Side>,
    human_color: Side,
    agent_color: Side,
    /// The moves so far, in standard algebraic notation.
    history: Vec<String>,
    /// Each as from-to.
    legal_moves: Vec<String>,
}

impl Game {
    /// The side to move, unless the game is over.
    pub fn turn(&self) -> Option<Side> {
        matches!(self.status, Status::Playing | Status::Check).then(|| self.position.side_to_move())
    }

    pub fn play(&mut self, side: Side, mv: Move) -> Result<(), MoveError> {
        if self.turn().ok_or(MoveError::GameOver)? != side {
            return Err(MoveError::NotYourTurn);
        }
        let legal = self.position.resolve(mv)?;
        let before = self.position.clone();
        let san = self.position.play(legal);
        self.history.push(Played { mv: before.notate(legal), before, san });
        let is_third_time = self.times_reached(&self.position) >= 3;
        self.status = if is_third_time { Status::Draw } else { self.position.status() };
        self.advice = None;
        Ok(())
    }

    pub fn advise(&mut self, advice: Advice) -> Result<(), MoveError> {
        self.turn().ok_or(MoveError::GameOver)?;
        for &Suggestion { from, to, .. } in &advice.moves {
            self.position.resolve(Move { from, to, promotion: None })?;
        }
        self.advice = Some(advice);
        Ok(())
    }

    pub fn restart(&mut self, human: Side) {
        *self = Game { human, strength: self.strength, round: self.round + 1, ..Game::default() };
    }

    pub fn times_reached(&self, position: &Position) -> usize {
        self.positions().filter(|reached| reached.is_same(position)).count()
    }

    /// The moves since the board last showed a position, if this game has reached it.
    pub fn moves_since(&self, position: &Position) -> Option<&[Played]> {
        let reached = self.positions().enumerate().filter(|(_, then)| then.is_same(position));
        reached.last().map(|(ply, _)| &self.history[ply..])
    }

    pub fn board_state(&self) -> BoardState {
        BoardState {
            fen: self.position.clone(),
            status: self.status,
            turn: self.turn(),
            winner: (self.status == Status::Checkmate).then(|| !self.position.side_to_move()),
            human_color: self.human,
            agent_color: !self.human,
            history: self.history.iter().map(|played| played.san.clone()).collect(),
            legal_moves: self.turn().map_or_else(Vec::new, |_| self.position.legal_move_names()),
        }
    }

    /// Every position of this game, the present one last.
    pub fn positions(&self) -> impl Iterator<Item = &Position> {
        self.history.iter().map(|played| &played.before).chain([&self.position])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::position::Promotion;

    fn mv(name: &str) -> Move {
        let square = |name: &str| Square::try_from(name.to_owned()).unwrap();
        Move { from: square(&name[..2]), to: square(&name[2..]), promotion: None }
    }

    fn from_fen(fen: &str) -> Game {
        Game { position: fen.to_owned().try_into().unwrap(), ..Game::default() }
    }

    fn after(mut game: Game, moves: &str) -> Game {
        for name in moves.split(' ') {
            game.play(game.position.side_to_move(), mv(name)).unwrap();
        }
        game
    }

    #[test]
    fn the_king_castles_by_moving_two_squares() {
        let game = after(from_fen("r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"), "e1g1 e8c8");
        assert_eq!(game.board_state().history, ["O-O", "O-O-O"]);
        assert_eq!(game.history[0].mv, mv("e1g1"));
    }

    #[test]
    fn a_pawn_becomes_a_queen_unless_told_otherwise() {
        let mut game = after(from_fen("8/P7/8/7k/8/8/1p6/7K w - - 0 1"), "a7a8");
        game.play(Side::Black, Move { promotion: Some(Promotion::Knight), ..mv("b2b1") }).unwrap();
        assert_eq!(game.board_state().history, ["a8=Q", "b1=N"]);
    }

    #[test]
    fn an_en_passant_square_counts_only_if_a_pawn_can_use_it() {
        let is_reached = |start, fen| {
            after(from_fen(start), "e2e4").moves_since(&from_fen(fen).position).is_some()
        };
        assert!(is_reached("7k/8/8/8/3b4/8/4P3/7K w - - 0 1", "7k/8/8/8/3bP3/8/8/7K b - -"));
        assert!(!is_reached("7k/8/8/8/3p4/8/4P3/7K w - - 0 1", "7k/8/8/8/3pP3/8/8/7K b - -"));
    }

    #[test]
    fn games_end() {
        let status = |game, moves| after(game, moves).status;
        assert_eq!(status(Game::default(), "f2f3 e7e5 g2g4 d8h4"), Status::Checkmate);
        assert_eq!(status(from_fen("7k/8/8/6Q1/8/8/8/K7 w - - 0 1"), "g5g6"), Status::Stalemate);
        assert_eq!(status(from_fen("7k/8/8/8/8/8/1r6/KN6 w - - 0 1"), "a1b2"), Status::Draw);
        assert_eq!(status(from_fen("5b1k/8/8/8/8/8/1r6/K1B5 w - - 0 1"), "a1b2"), Status::Draw);
        assert_eq!(status(from_fen("4b2k/8/8/8/8/8/1r6/K1B5 w - - 0 1"), "a1b2"), Status::Playing);
        let shuffle = "g1f3 g8f6 f3g1 f6g8";
        assert_eq!(status(Game::default(), shuffle), Status::Playing);
        assert_eq!(status(after(Game::default(), shuffle), shuffle), Status::Draw);
    }
}
