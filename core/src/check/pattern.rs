//! Runs a [`Pattern`] on all its paths at once, so that no text can make it backtrack.

use crate::plan::{Pattern, Step};

/// Buffers that are kept from one string to the next.
#[derive(Default)]
pub struct Matcher {
    /// The round in which each step was last reached.
    reached: Vec<u64>,
    round: u64,
    pending: Vec<u32>,
    advanced: Vec<u32>,
}

impl Matcher {
    pub fn is_match(&mut self, pattern: &Pattern, text: &str) -> bool {
        self.reached.resize(self.reached.len().max(pattern.steps.len()), 0);
        self.pending.clear();
        self.advanced.clear();
        let is_anchored = pattern.steps.first() == Some(&Step::Start);
        let mut rest = text.chars();
        let mut before = None;
        loop {
            let next = rest.next();
            if before.is_none() || !is_anchored {
                self.pending.push(0);
            }
            if self.advance(pattern, before, next) {
                return true;
            }
            if next.is_none() || is_anchored && self.advanced.is_empty() {
                return false;
            }
            std::mem::swap(&mut self.pending, &mut self.advanced);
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

#[inline]
fn holds(boundaries: &[u32], character: char) -> bool {
    boundaries.partition_point(|&boundary| boundary <= u32::from(character)) % 2 == 1
}

fn is_word(character: Option<char>) -> bool {
    character.is_some_and(|character| character.is_ascii_alphanumeric() || character == '_')
}
