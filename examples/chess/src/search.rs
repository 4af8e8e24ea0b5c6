//! A small alpha-beta search that deepens until its time is up.

use std::collections::HashMap;
use std::time::Duration;

use cozy_chess::{Board, Color, Move, Piece, Square};
use web_time::Instant;

use crate::position::{lacks_material, moves};

const MATE: i32 = 100_000;
/// How far past its depth the search follows captures and escapes from check.
const MAX_EXTRA_PLIES: i32 = 6;
/// The least depth that sees a move's reply, and so a mate in one. It is searched however long it takes.
pub const SAFE_DEPTH: u8 = 2;

/// A line of play, and its worth in centipawns to the side that starts it.
#[derive(Default)]
pub struct Variation {
    pub score: i32,
    pub moves: Vec<Move>,
}

impl Variation {
    fn worth(score: i32) -> Self {
        Variation { score, moves: Vec::new() }
    }

    /// In whole moves, and negative for the side that is mated.
    pub fn mate_in(&self) -> Option<i32> {
        let plies = MATE - self.score.abs();
        (plies < 100).then(|| self.score.signum() * (plies + 1) / 2)
    }

    pub fn ends_in_defeat(&self) -> bool {
        self.mate_in().is_some_and(|moves| moves < 0)
    }

    /// The score as a weaker player sees it: too high by up to 15 centipawns a level, and always
    /// by the same amount for the same move.
    pub fn misjudged(&self, board: &Board, handicap: u8) -> i32 {
        let error = after(board, self.moves[0]).hash() % (15 * u64::from(handicap) + 1);
        self.score + error as i32
    }
}

struct OutOfTime;

pub struct Search {
    root: Board,
    /// The positions that the game has had twice, and then those of the line being searched. To
    /// reach one again counts as a draw.
    past: Vec<u64>,
    /// What was best in each position one depth earlier, to be tried first.
    best_moves: HashMap<u64, Move>,
    time: Duration,
    deadline: Option<Instant>,
    nodes: u32,
}

impl Search {
    pub fn new(root: Board, past: Vec<u64>, time: Duration) -> Self {
        Search { root, past, best_moves: HashMap::new(), time, deadline: None, nodes: 0 }
    }

    /// The last depth that was finished, and the best `width` of the candidates at that depth.
    pub fn deepen(
        &mut self,
        mut candidates: Vec<Move>,
        width: usize,
        max_depth: u8,
        mut on_depth: impl FnMut(u8),
    ) -> (u8, Vec<Variation>) {
        let deadline = Instant::now() + self.time;
        let mut finished = (0, Vec::new());
        for depth in 1..=max_depth.max(1) {
            self.deadline = (depth > SAFE_DEPTH).then_some(deadline);
            let Ok(best) = self.rank(&candidates, width, depth) else { break };
            candidates.sort_by_key(|&mv| {
                best.iter().position(|line| line.moves[0] == mv).unwrap_or(width)
            });
            let is_decided = best.iter().all(|line| line.mate_in().is_some());
            finished = (depth, best);
            on_depth(depth);
            if is_decided && depth >= SAFE_DEPTH {
                break;
            }
        }
        finished
    }

    /// The best play after one move, to a depth that `deepen` has shown to be affordable.
    pub fn follow(&mut self, mv: Move, depth: u8) -> Variation {
        self.deadline = None;
        self.try_move(&self.root.clone(), mv, depth.into(), 0, -MATE, MATE).unwrap_or_default()
    }

    fn rank(
        &mut self,
        candidates: &[Move],
        width: usize,
        depth: u8,
    ) -> Result<Vec<Variation>, OutOfTime> {
        let root = self.root.clone();
        let mut best: Vec<Variation> = Vec::new();
        for &mv in candidates {
            let to_beat = best.get(width - 1).map_or(-MATE, |last| last.score);
            let line = self.try_move(&root, mv, depth.into(), 0, to_beat, MATE)?;
            best.insert(best.partition_point(|better| better.score >= line.score), line);
            best.truncate(width);
        }
        Ok(best)
    }

    fn try_move(
        &mut self,
        board: &Board,
        mv: Move,
        depth: i32,
        ply: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<Variation, OutOfTime> {
        self.past.push(board.hash());
        let reply = self.best_line(&after(board, mv), depth - 1, ply + 1, -beta, -alpha);
        self.past.pop();
        let mut line = reply?;
        line.score = -line.score;
        line.moves.insert(0, mv);
        Ok(line)
    }

    fn best_line(
        &mut self,
        board: &Board,
        depth: i32,
        ply: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<Variation, OutOfTime> {
        self.nodes += 1;
        if self.nodes.is_multiple_of(256) && self.deadline.is_some_and(|end| Instant::now() > end) {
            return Err(OutOfTime);
        }
        let in_check = !board.checkers().is_empty();
        if !board.generate_moves(|_| true) {
            return Ok(Variation::worth(if in_check { ply - MATE } else { 0 }));
        }
        let is_repeated = self.past.contains(&board.hash());
        if is_repeated || board.halfmove_clock() >= 100 || lacks_material(board) {
            return Ok(Variation::worth(0));
        }

        // Past its depth a side may stop, or go on capturing, so that no exchange is cut in half.
        let may_stop = depth <= 0 && !in_check || depth <= -MAX_EXTRA_PLIES;
        let mut best = Variation::worth(if may_stop { estimate(board) } else { -MATE });
        if best.score >= beta || depth <= -MAX_EXTRA_PLIES {
            return Ok(best);
        }
        let mut candidates = moves(board);
        candidates.retain(|&mv| !may_stop || gain(board, mv) > 0);
        let remembered = self.best_moves.get(&board.hash()).copied();
        candidates.sort_by_cached_key(|&mv| (Some(mv) != remembered, -gain(board, mv)));

        for mv in candidates {
            let line = self.try_move(board, mv, depth, ply, alpha.max(best.score), beta)?;
            if line.score > best.score {
                best = line;
            }
            if best.score >= beta {
                break;
            }
        }
        if depth > 0 && best.score > alpha {
            self.best_moves.insert(board.hash(), best.moves[0]);
        }
        Ok(best)
    }
}

fn after(board: &Board, mv: Move) -> Board {
    let mut next = board.clone();
    next.play_unchecked(mv);
    next
}

fn value(piece: Piece) -> i32 {
    [100, 320, 330, 500, 900, 0][piece as usize]
}

/// Positive for captures and promotions, and highest when a small piece takes a large one.
fn gain(board: &Board, mv: Move) -> i32 {
    let is_capture = board.colors(!board.side_to_move()).has(mv.to);
    let worth_on = |square| board.piece_on(square).map_or(0, value);
    let capture = if is_capture { 10 * worth_on(mv.to) - worth_on(mv.from) } else { 0 };
    capture + mv.promotion.map_or(0, value)
}

/// Material and placement, for the side to move.
fn estimate(board: &Board) -> i32 {
    let is_endgame = (board.occupied() - board.pieces(Piece::Pawn)).len() <= 6;
    let total = |color| {
        let mut total = 0;
        for piece in Piece::ALL {
            for square in board.colored_pieces(color, piece) {
                total += value(piece) + placement(piece, square, color, is_endgame);
            }
        }
        total
    };
    let us = board.side_to_move();
    let lead = total(us) - total(!us);
    if can_force_mate(board, if lead > 0 { us } else { !us }) { lead } else { 0 }
}

/// One bishop cannot, and neither can two knights.
fn can_force_mate(board: &Board, color: Color) -> bool {
    let men = board.colors(color) - board.pieces(Piece::King);
    let is_lone_bishop = men.len() == 1 && men.is_subset(board.pieces(Piece::Bishop));
    let is_knights = men.len() <= 2 && men.is_subset(board.pieces(Piece::Knight));
    !is_lone_bishop && !is_knights
}

fn placement(piece: Piece, square: Square, color: Color, is_endgame: bool) -> i32 {
    let (file, rank) = (square.file() as i32, square.rank().relative_to(color) as i32);
    let central_file = file.min(7 - file);
    let central = central_file + rank.min(7 - rank);
    match piece {
        Piece::Pawn if is_endgame => 3 * rank * rank,
        Piece::Pawn => (rank - 1).min(2) * central_file * central_file + 2 * rank,
        Piece::Knight => 9 * central,
        Piece::Bishop => 5 * central,
        Piece::Rook => 3 * central_file,
        Piece::Queen => central,
        Piece::King if is_endgame => 8 * central,
        Piece::King => -12 * central_file - 20 * rank,
    }
}
