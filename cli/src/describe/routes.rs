//! Decides which tool tries each deeply nested type. If every tool tried all that it can reach,
//! types that refer to each other would cost the number of tools times the number of types.

use std::collections::VecDeque;

use webmcp_tool_core::schema::{Shape, TypeId, Types};

/// Every tool tries the named types up to this many deep in its own arguments.
const OWN_LEVELS: usize = 3;

/// A tool's position, and the named type in its arguments that holds another.
type Holder = (usize, Option<TypeId>);

/// For each type, the last step of the shortest way to it from any tool.
pub struct Routes(Vec<Option<Holder>>);

impl Routes {
    pub fn new<'a>(inputs: impl Iterator<Item = &'a Shape>, types: &'a Types) -> Self {
        let mut routes = vec![None; types.0.len()];
        let mut pending: VecDeque<_> =
            inputs.enumerate().map(|(tool, it)| ((tool, None), it)).collect();
        while let Some((holder, shape)) = pending.pop_front() {
            for id in shape.names() {
                if routes[id].is_none() {
                    routes[id] = Some(holder);
                    pending.push_back(((holder.0, Some(id)), &types[id].shape));
                }
            }
        }
        Self(routes)
    }

    /// Whether `tool` tries the type `id` inside these named types, the outermost first.
    pub fn leads(&self, tool: usize, around: &[TypeId], id: TypeId) -> bool {
        around.len() < OWN_LEVELS || self.0[id] == Some((tool, around.last().copied()))
    }
}
