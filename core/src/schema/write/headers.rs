//! MCP's rules for `x-mcp-header`. A client must drop a tool that breaks one.

use super::json::type_of;
use crate::schema::problem::Problem;
use crate::schema::shape::{Kind, Shape};

/// `name` is that of a definition in `$defs`, and empty for the root.
pub(super) fn faults(input: &Shape, name: &str) -> Vec<Problem> {
    let mut headers = Headers::default();
    headers.visit(input, name, name.is_empty());
    headers.problems
}

#[derive(Default)]
struct Headers {
    names: Vec<String>,
    problems: Vec<Problem>,
}

impl Headers {
    /// `is_reachable` says that only properties lead here from the root.
    fn visit(&mut self, shape: &Shape, path: &str, is_reachable: bool) {
        if let Some(name) = &shape.annotations.header
            && let Some((fault, fix)) = self.fault(name, &shape.kind, is_reachable)
        {
            let message = format!("the `x-mcp-header` {name:?} {fault}");
            self.problems.push(Problem::new(path, message, fix));
        }
        let named = shape.as_object().map_or(0, |object| object.properties.len());
        for (index, (step, child)) in shape.steps().into_iter().enumerate() {
            self.visit(child, &format!("{path}{step}"), is_reachable && index < named);
        }
    }

    fn fault(
        &mut self,
        name: &str,
        kind: &Kind,
        is_reachable: bool,
    ) -> Option<(&'static str, &'static str)> {
        let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        let is_primitive = match kind {
            Kind::Number(number) => number.is_integer(),
            Kind::Literals(values) => type_of(values) != "number",
            kind => matches!(kind, Kind::Text(_) | Kind::Boolean),
        };
        let is_repeated = self.names.iter().any(|other| other.eq_ignore_ascii_case(name));
        self.names.push(name.to_owned());
        Some(if name.is_empty() || !name.chars().all(is_token) {
            ("cannot be part of a header's name", "use ASCII letters, digits and `-`")
        } else if !is_primitive {
            (
                "is not on a string, an integer or a boolean",
                "remove it, or change the argument's type",
            )
        } else if !is_reachable {
            (
                "is inside a list, a map, an enum or a recursive type",
                "put it on an argument, or on a field of one",
            )
        } else if is_repeated {
            ("is used twice", "give each argument a header of its own")
        } else {
            return None;
        })
    }
}
