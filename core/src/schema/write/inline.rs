//! Chooses the named types that stay in `$defs`. The rest are written in place, since many clients
//! drop `$defs` or misread `$ref`.

use std::collections::{BTreeMap, BTreeSet};

use super::json::{Form, Writer, exact};
use crate::schema::shape::{Shape, TypeId, Types};

/// Inlining may always grow a schema to this many bytes, or by `MAX_GROWTH` times.
const ALWAYS_INLINE_BYTES: usize = 16 << 10;
const MAX_GROWTH: usize = 4;
/// Past that budget, a reused type is still inlined if it is no larger than this.
const SMALL_TYPE_BYTES: usize = 200;

/// Those that are recursive, and those that are reused once inlining would blow up.
pub(super) fn kept_types(root: &Shape, types: &Types) -> BTreeSet<TypeId> {
    let survey = Survey::of(root, types, &|_, _| false);
    if survey.size <= ALWAYS_INLINE_BYTES
        || survey.size <= exact(root, types).to_string().len() * MAX_GROWTH
    {
        return survey.kept;
    }
    let mut uses = BTreeMap::<TypeId, usize>::new();
    let inner = types.used_by(root).into_iter().flat_map(|id| types[id].shape.names());
    inner.chain(root.names()).for_each(|id| *uses.entry(id).or_default() += 1);
    Survey::of(root, types, &|id, size| uses[&id] > 1 && size > SMALL_TYPE_BYTES).kept
}

/// Works out what inlining would cost, without doing it.
struct Survey<'a> {
    types: &'a Types,
    keep: &'a dyn Fn(TypeId, usize) -> bool,
    /// `None` while the type is being measured.
    sizes: BTreeMap<TypeId, Option<usize>>,
    kept: BTreeSet<TypeId>,
    /// Of the root and the types that are kept.
    size: usize,
}

impl<'a> Survey<'a> {
    fn of(root: &Shape, types: &'a Types, keep: &'a dyn Fn(TypeId, usize) -> bool) -> Self {
        let mut survey =
            Self { types, keep, sizes: BTreeMap::new(), kept: BTreeSet::new(), size: 0 };
        let size = survey.size(root);
        survey.size =
            survey.kept.iter().filter_map(|id| survey.sizes[id]).fold(size, usize::saturating_add);
        survey
    }

    fn size(&mut self, shape: &Shape) -> usize {
        let own = Writer { types: self.types, form: Form::Exact }.schema(shape).to_string().len();
        shape.names().into_iter().map(|id| self.inlined_size(id)).fold(own, usize::saturating_add)
    }

    fn inlined_size(&mut self, id: TypeId) -> usize {
        let size = self.sizes.get(&id).copied().unwrap_or_else(|| {
            self.sizes.insert(id, None);
            Some(self.size(&self.types[id].shape))
        });
        self.sizes.insert(id, size);
        size.filter(|&size| !self.kept.contains(&id) && !(self.keep)(id, size)).unwrap_or_else(
            || {
                self.kept.insert(id);
                0
            },
        )
    }
}
