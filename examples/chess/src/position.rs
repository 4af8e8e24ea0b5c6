//! cozy-chess's rules, behind types that read and write the notation that players use.

use std::fmt::{self, Display};
use std::ops::Not;

use cozy_chess::util::{display_san_move, parse_san_move};
use cozy_chess::{BitBoard, Board, Color, File, GameStatus, Piece};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Side {
    #[default]
    #[serde(rename = "w")]
    White,
    #[serde(rename = "b")]
    Black,
}

impl Not for Side {
    type Output = Side;

    fn not(self) -> Side {
        match self {
            Side::White => Side::Black,
            Side::Black => Side::White,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("pattern" = "^[a-h][1-8]$"))]
pub struct Square(cozy_chess::Square);

impl TryFrom<String> for Square {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse().map(Square).map_err(|_| "expected a square from a1 to h8")
    }
}

impl From<Square> for String {
    fn from(square: Square) -> String {
        square.0.to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Promotion {
    #[serde(rename = "q")]
    Queen,
    #[serde(rename = "r")]
    Rook,
    #[serde(rename = "b")]
    Bishop,
    #[serde(rename = "n")]
    Knight,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    /// The square that the piece leaves, such as e2.
    pub from: Square,
    /// The square that it goes to, such as e4.
    pub to: Square,
    /// What a pawn becomes on the last rank. A queen if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promotion: Option<Promotion>,
}

impl Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.from.0, self.to.0)
    }
}

/// Its text is what the agent reads, so each one says what to do instead.
#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("{attempt} is not legal here. The legal moves are: {}.", .legal.join(", "))]
    Illegal { attempt: String, legal: Vec<String> },
    #[error("It is not your turn. Call chess-wait-for-human-move.")]
    NotYourTurn,
    #[error("The game is over. If the person wants another, call chess-new-game.")]
    GameOver,
    #[error("This position is checkmate or stalemate. Give the `fen` from before the move.")]
    NoMoves,
    #[error("Name the move in one way: either `san`, or both `from` and `to`.")]
    Unclear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Playing,
    Check,
    Checkmate,
    Stalemate,
    Draw,
}

/// In Forsyth-Edwards Notation.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Position(pub Board);

impl TryFrom<String> for Position {
    type Error = String;

    fn try_from(fen: String) -> Result<Self, String> {
        let mut fields = Vec::from_iter(fen.split_whitespace());
        // Some libraries leave out the two counts of moves.
        if fields.len() == 4 {
            fields.extend(["0", "1"]);
        }
        Board::from_fen(&fields.join(" "), false)
            .map(Position)
            .map_err(|error| format!("expected a FEN such as \"{}\". {error}", Board::default()))
    }
}

impl From<Position> for String {
    fn from(position: Position) -> String {
        position.0.to_string()
    }
}

impl Position {
    pub fn side_to_move(&self) -> Side {
        match self.0.side_to_move() {
            Color::White => Side::White,
            Color::Black => Side::Black,
        }
    }

    /// Whether the rules take the two for one position. Their FENs may still differ: in the counts
    /// of moves, and in an en passant square that no pawn can use, which only some libraries write.
    pub fn is_same(&self, other: &Position) -> bool {
        self.0.hash_without_ep() == other.0.hash_without_ep()
            && (self.0.en_passant() == other.0.en_passant()
                || self.legal_moves().eq(other.legal_moves()))
    }

    /// As far as the position alone tells, which leaves out repetition.
    pub fn status(&self) -> Status {
        match self.0.status() {
            GameStatus::Won => Status::Checkmate,
            GameStatus::Drawn if self.legal_moves().next().is_none() => Status::Stalemate,
            GameStatus::Drawn => Status::Draw,
            GameStatus::Ongoing if lacks_material(&self.0) => Status::Draw,
            GameStatus::Ongoing if self.0.checkers().is_empty() => Status::Playing,
            GameStatus::Ongoing => Status::Check,
        }
    }

    pub fn legal_moves(&self) -> impl Iterator<Item = Move> {
        moves(&self.0).into_iter().map(|mv| self.notate(mv))
    }

    /// The legal moves, each once whatever a pawn may become.
    pub fn legal_move_names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.legal_moves().map(|mv| mv.to_string()).collect();
        names.dedup();
        names
    }

    pub fn resolve(&self, wanted: Move) -> Result<cozy_chess::Move, MoveError> {
        let promotion = wanted.promotion.unwrap_or(Promotion::Queen);
        let is_wanted = |mv: Move| {
            (mv.from, mv.to) == (wanted.from, wanted.to)
                && mv.promotion.is_none_or(|piece| piece == promotion)
        };
        let found = moves(&self.0).into_iter().find(|&mv| is_wanted(self.notate(mv)));
        found.ok_or_else(|| self.illegal(wanted))
    }

    pub fn resolve_san(&self, san: &str) -> Result<cozy_chess::Move, MoveError> {
        parse_san_move(&self.0, san).map_err(|_| self.illegal(san))
    }

    /// cozy-chess castles by moving the king onto its rook, where players move it two squares.
    pub fn notate(&self, mv: cozy_chess::Move) -> Move {
        let mut to = mv.to;
        if self.0.color_on(to) == Some(self.0.side_to_move()) {
            let file = if to.file() > mv.from.file() { File::G } else { File::C };
            to = cozy_chess::Square::new(file, to.rank());
        }
        let promotion = mv.promotion.map(|piece| match piece {
            Piece::Rook => Promotion::Rook,
            Piece::Bishop => Promotion::Bishop,
            Piece::Knight => Promotion::Knight,
            _ => Promotion::Queen,
        });
        Move { from: Square(mv.from), to: Square(to), promotion }
    }

    /// Plays a legal move and returns its name in standard algebraic notation.
    pub fn play(&mut self, mv: cozy_chess::Move) -> String {
        let san = display_san_move(&self.0, mv).to_string();
        self.0.play(mv);
        san
    }

    fn illegal(&self, attempt: impl Display) -> MoveError {
        match self.legal_move_names() {
            legal if legal.is_empty() => MoveError::NoMoves,
            legal => MoveError::Illegal { attempt: attempt.to_string(), legal },
        }
    }
}

/// Whether no mate is possible: the kings have one knight between them, or bishops on one color.
pub fn lacks_material(board: &Board) -> bool {
    let others = board.occupied() - board.pieces(Piece::King);
    let bishops_on = |squares| others.is_subset(board.pieces(Piece::Bishop) & squares);
    others.len() == 1 && others == board.pieces(Piece::Knight)
        || bishops_on(BitBoard::LIGHT_SQUARES)
        || bishops_on(BitBoard::DARK_SQUARES)
}

pub fn moves(board: &Board) -> Vec<cozy_chess::Move> {
    let mut moves = Vec::with_capacity(48);
    board.generate_moves(|of_one_piece| {
        moves.extend(of_one_piece);
        false
    });
    moves
}
