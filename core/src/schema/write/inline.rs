//! Chooses the named types that stay in `$defs`. The rest are written in place, since many clients
//! drop `$defs` or misread `$ref`.

use std::collections::BTreeMap;

use super::json::{Form, Writer};
use super::keys::Keys;
use crate::schema::shape::{Shape, TypeId, Types};

/// Inlining may always grow a schema to this many bytes, or by `MAX_GROWTH` times.
const ALWAYS_INLINE_BYTES: usize = 16 << 10;
const MAX_GROWTH: usize = 4;
/// Past that budget, a reused type is still inlined if it is no larger than this.
const SMALL_TYPE_BYTES: usize = 200;
/// Each tool would unroll a cycle from another start, so the tools could share none of a long one.
const LONGEST_INLINED_CYCLE: usize = 6;

/// Remembers each type's measure from one tool to the next.
#[derive(Default)]
pub(super) struct Inliner(BTreeMap<TypeId, Measure>);

/// A shape as it is written, with every type that it mentions by name.
struct Measure {
    bytes: usize,
    names: Vec<TypeId>,
}

impl Measure {
    fn of(shape: &Shape, types: &Types) -> Self {
        let writer = Writer { types, keys: &Keys::default(), form: Form::Exact };
        Self { bytes: writer.schema(shape).to_string().len(), names: shape.names() }
    }
}

impl Inliner {
    /// Those that are recursive, those that are reused once inlining would blow up, and beside a long
    /// cycle those that link two others. They are in the order of `$defs`.
    pub fn kept_types(&mut self, root: &Shape, types: &Types) -> Vec<TypeId> {
        let mut used = types.used_by(root);
        if used.is_empty() {
            return used;
        }
        let root = Measure::of(root, types);
        let (mut bytes, mut uses) = (root.bytes, vec![0; types.0.len()]);
        for &id in &used {
            let measure = self.0.entry(id).or_insert_with(|| Measure::of(&types[id].shape, types));
            bytes += measure.bytes;
            measure.names.iter().for_each(|&inner| uses[inner] += 1);
        }
        let mut survey = Survey::of(&root, self, types, &|_, _| false);
        let is_tangled = survey.longest_cycle > LONGEST_INLINED_CYCLE;
        let keep = |id: TypeId, size: usize| {
            let is_reused = uses[id] + root.names.iter().filter(|&&it| it == id).count() > 1;
            let is_link = uses[id] > 0 && !self.0[&id].names.is_empty();
            is_reused && size > SMALL_TYPE_BYTES || is_tangled && is_link
        };
        if is_tangled || survey.size > ALWAYS_INLINE_BYTES.max(bytes * MAX_GROWTH) {
            survey = Survey::of(&root, self, types, &keep);
        }
        used.retain(|&id| survey.is_kept[id]);
        if is_tangled {
            used.sort_by_key(|&id| (&types[id].name, &types[id].id));
        }
        used
    }
}

/// Works out what inlining would cost, without doing it.
struct Survey<'a> {
    inliner: &'a Inliner,
    keep: &'a dyn Fn(TypeId, usize) -> bool,
    /// By type, like `is_kept`.
    progress: Vec<Progress>,
    is_kept: Vec<bool>,
    longest_cycle: usize,
    /// Of the root and the types that are kept.
    size: usize,
}

#[derive(Clone, Copy)]
enum Progress {
    Unmet,
    Open { depth: usize },
    Measured { size: usize },
}

impl<'a> Survey<'a> {
    fn of(
        root: &Measure,
        inliner: &'a Inliner,
        types: &Types,
        keep: &'a dyn Fn(TypeId, usize) -> bool,
    ) -> Self {
        let count = types.0.len();
        let (progress, is_kept) = (vec![Progress::Unmet; count], vec![false; count]);
        let mut survey = Self { inliner, keep, progress, is_kept, longest_cycle: 0, size: 0 };
        survey.size = survey.size(root, 0).saturating_add(survey.size);
        survey
    }

    fn size(&mut self, measure: &Measure, depth: usize) -> usize {
        let inlined = measure.names.iter().map(|&id| self.inlined_size(id, depth));
        inlined.fold(measure.bytes, usize::saturating_add)
    }

    fn inlined_size(&mut self, id: TypeId, depth: usize) -> usize {
        match self.progress[id] {
            Progress::Unmet => {
                self.progress[id] = Progress::Open { depth };
                let size = self.size(&self.inliner.0[&id], depth + 1);
                self.progress[id] = Progress::Measured { size };
                self.is_kept[id] |= (self.keep)(id, size);
                if self.is_kept[id] {
                    self.size = self.size.saturating_add(size);
                }
            }
            Progress::Open { depth: start } => {
                self.longest_cycle = self.longest_cycle.max(depth - start);
                self.is_kept[id] = true;
            }
            Progress::Measured { .. } => {}
        }
        match self.progress[id] {
            Progress::Measured { size } if !self.is_kept[id] => size,
            _ => 0,
        }
    }
}
