//! Tools are ordinary functions, so these call them directly.

use super::*;

const BLACK_MATES: &str = "rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2";
const WHITE_MATES_IN_TWO: &str = "7k/8/8/8/8/8/R7/1R5K w - - 0 1";

fn position(fen: &str) -> Option<Position> {
    Some(fen.to_owned().try_into().unwrap())
}

fn best(fen: &str, depth: u8, purpose: Purpose, skill_level: u8) -> Line {
    let game =
        Game { strength: Strength { skill_level, ..Strength::default() }, ..Game::default() };
    let query = AnalysisQuery {
        fen: position(fen),
        depth: Some(depth),
        multi_pv: None,
        movetime_ms: Some(MAX_TIME_MS),
        purpose,
    };
    analyze(game, query, Call::default()).lines.remove(0)
}

#[test]
fn scores_are_from_whites_side() {
    assert_eq!(best(BLACK_MATES, 2, Purpose::Coach, MAX_SKILL).score, Score::MateIn(-1));
    assert_eq!(best(WHITE_MATES_IN_TWO, 3, Purpose::Coach, MAX_SKILL).score, Score::MateIn(2));
    let queen_up = best("q3k3/8/8/8/8/8/8/4K3 b - - 0 1", 2, Purpose::Coach, MAX_SKILL);
    assert!(matches!(queen_up.score, Score::Centipawns(..-800)), "{:?}", queen_up.score);
}

#[test]
fn a_low_skill_changes_play_but_never_advice() {
    let mut game = Position::default();
    let mut weaker_moves = 0;
    for _ in 0..8 {
        let fen = String::from(game.clone());
        let strong = best(&fen, 2, Purpose::Play, MAX_SKILL).mv;
        assert_eq!(best(&fen, 2, Purpose::Coach, 0).mv, strong);
        weaker_moves += u32::from(best(&fen, 2, Purpose::Play, 0).mv != strong);
        game.play(game.resolve(strong).unwrap());
    }
    assert!(weaker_moves > 0);
}

fn verdict(game: Game, fen: Option<Position>, san: &str) -> Result<Verdict, MoveError> {
    let san = Some(san.to_owned());
    let query = MoveQuery { from: None, to: None, promotion: None, san, fen, depth: Some(1) };
    evaluate(game, query).map(|evaluation| evaluation.verdict)
}

#[test]
fn missing_a_mate_is_a_blunder() {
    let verdict = |san| verdict(Game::default(), position(BLACK_MATES), san);
    assert_eq!(verdict("Qh4#").unwrap(), Verdict::Best);
    assert_eq!(verdict("a6").unwrap(), Verdict::Blunder);
    assert!(matches!(verdict("Ke6"), Err(MoveError::Illegal { .. })));
}

#[test]
fn allowing_a_mate_is_a_blunder_even_when_far_behind() {
    let far_behind = position("r5k1/1q3ppp/8/8/8/8/P4PPP/6K1 w - - 0 1");
    assert_eq!(verdict(Game::default(), far_behind, "a3").unwrap(), Verdict::Blunder);
}

#[test]
fn allowing_a_mate_is_a_blunder_even_if_it_was_missed_before() {
    let mut game = Game::default();
    for san in ["f3", "e5", "g4", "Nc6", "Nh3", "Nb8"] {
        let mv = game.position.notate(game.position.resolve_san(san).unwrap());
        game.play(game.position.side_to_move(), mv).unwrap();
    }
    assert_eq!(verdict(game, None, "Ng1").unwrap(), Verdict::Blunder);
}

#[test]
fn pieces_that_cannot_force_mate_are_no_lead() {
    for pieces in ["KB6", "KN6", "KNN5", "KB1B4"] {
        let line =
            best(&format!("7k/8/8/8/8/8/8/{pieces} w - - 0 1"), 3, Purpose::Coach, MAX_SKILL);
        assert_eq!(line.score, Score::Centipawns(0), "{pieces}");
    }
}
