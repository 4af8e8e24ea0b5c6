//! Runs a [`Pattern`] on all its paths at once, so that no text can make it backtrack.

use crate::plan::{Pattern, Step};

/// How many steps a check may take before it pays to remember where each character leads.
const STEPS_WITHOUT_MEMO: usize = 20_000;
/// The size of each of the memo's tables.
const SLOTS: usize = 4096;

/// Buffers that are kept from one string to the next.
#[derive(Default)]
pub struct Matcher {
    /// The round in which each step was last reached.
    reached: Vec<u64>,
    round: u64,
    pending: Vec<u32>,
    advanced: Vec<u32>,
    steps_taken: usize,
    memo: Memo,
}

impl Matcher {
    pub fn is_match(&mut self, pattern: &Pattern, text: &str) -> bool {
        self.reached.resize(self.reached.len().max(pattern.steps.len()), 0);
        self.pending.clear();
        self.advanced.clear();
        let is_anchored = pattern.steps.first() == Some(&Step::Start);
        let mut rest = text.chars();
        let (mut before, mut state) = (None, None);
        loop {
            let mut next = rest.next();
            if let Some(state) = &mut state {
                while let Some(known) =
                    next.and_then(|it| self.memo.follow(*state, kind(pattern, it)))
                {
                    (*state, before, next) = (known, next, rest.next());
                }
                self.memo.restore(*state, &mut self.pending);
            }
            if before.is_none() || !is_anchored {
                self.pending.push(0);
            }
            if self.advance(pattern, before, next) {
                return true;
            }
            let Some(taken) = next.filter(|_| !is_anchored || !self.advanced.is_empty()) else {
                return false;
            };
            std::mem::swap(&mut self.pending, &mut self.advanced);
            self.steps_taken += self.pending.len();
            if self.steps_taken > STEPS_WITHOUT_MEMO {
                state = Some(self.memo.record(pattern, state, taken, &self.pending));
            }
            before = next;
        }
    }

    /// Follows every pending path until it takes `next` or ends. True if one of them matches.
    #[inline]
    fn advance(&mut self, pattern: &Pattern, before: Option<char>, next: Option<char>) -> bool {
        self.round += 1;
        while let Some(mut at) = self.pending.pop() {
            while std::mem::replace(&mut self.reached[at as usize], self.round) != self.round {
                at = match pattern.steps[at as usize] {
                    Step::Match => return true,
                    Step::Class(class) => {
                        if next.is_some_and(|next| holds(&pattern.classes[class as usize], next)) {
                            self.advanced.push(at + 1);
                        }
                        break;
                    }
                    Step::Split(first, second) => {
                        self.pending.push(second);
                        first
                    }
                    Step::Jump(target) => target,
                    Step::Start if before.is_none() => at + 1,
                    Step::End if next.is_none() => at + 1,
                    Step::Boundary(wanted) if wanted == (is_word(before) != is_word(next)) => {
                        at + 1
                    }
                    Step::Start | Step::End | Step::Boundary(_) => break,
                };
            }
        }
        false
    }
}

/// The part of a deterministic automaton that has been needed. Without it, each character costs as
/// many steps as there are paths, which is hundreds for `^(\w+\s?){1,200}$`.
#[derive(Default)]
struct Memo {
    /// For each state: its length, its pattern, whether a word character led to it, and a bit for
    /// each pending step. A state is named by its position here.
    states: Vec<usize>,
    /// States by their hash, and `[from, kind of character, to]` by that of the first two. A later
    /// entry takes an earlier one's slot.
    by_hash: Vec<usize>,
    moves: Vec<[usize; 3]>,
}

impl Memo {
    const HEADER: usize = 3;
    const MOST_WORDS: usize = 1 << 16;
    const BITS: usize = usize::BITS as usize;

    fn follow(&self, from: usize, kind: usize) -> Option<usize> {
        let [known_from, known_kind, to] = self.moves[slot(&[from, kind])];
        ([known_from, known_kind] == [from, kind]).then_some(to)
    }

    fn restore(&self, state: usize, pending: &mut Vec<u32>) {
        pending.clear();
        for (index, mut word) in
            self.states[state..][Self::HEADER..self.states[state]].iter().copied().enumerate()
        {
            while word != 0 {
                pending.push((index * Self::BITS) as u32 + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }

    /// Gives the state in which `pending` steps wait after `taken`.
    fn record(
        &mut self,
        pattern: &Pattern,
        mut from: Option<usize>,
        taken: char,
        pending: &[u32],
    ) -> usize {
        if self.states.is_empty() || self.states.len() > Self::MOST_WORDS {
            // No state is at 0, so no empty slot can pass for one.
            *self = Self { states: vec![0], by_hash: vec![0; SLOTS], moves: vec![[0; 3]; SLOTS] };
            from = None;
        }
        let (new, length) =
            (self.states.len(), Self::HEADER + pattern.steps.len().div_ceil(Self::BITS));
        self.states.extend([
            length,
            std::ptr::from_ref(pattern).addr(),
            is_word(Some(taken)).into(),
        ]);
        self.states.resize(new + length, 0);
        for step in pending.iter().map(|&it| it as usize) {
            self.states[new + Self::HEADER + step / Self::BITS] |= 1 << (step % Self::BITS);
        }
        let state = &mut self.by_hash[slot(&self.states[new..])];
        if self.states[*state..].starts_with(&self.states[new..]) {
            self.states.truncate(new);
        } else {
            *state = new;
        }
        if let Some(from) = from {
            let kind = kind(pattern, taken);
            self.moves[slot(&[from, kind])] = [from, kind, *state];
        }
        *state
    }
}

fn slot(words: &[usize]) -> usize {
    let mix = |hash: u64, &word: &usize| {
        (hash.rotate_left(26) ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (words.iter().fold(0, mix) >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// The same for characters that the pattern cannot tell apart.
fn kind(pattern: &Pattern, character: char) -> usize {
    if character.is_ascii() {
        return character as usize;
    }
    let start_of_range = |class: &Vec<u32>| {
        class[..class.partition_point(|&boundary| boundary <= u32::from(character))].last().copied()
    };
    pattern.classes.iter().filter_map(start_of_range).fold(0x80, u32::max) as usize
}

#[inline]
fn holds(boundaries: &[u32], character: char) -> bool {
    boundaries.partition_point(|&boundary| boundary <= u32::from(character)) % 2 == 1
}

fn is_word(character: Option<char>) -> bool {
    character.is_some_and(|character| character.is_ascii_alphanumeric() || character == '_')
}
