//! Says in words what a node takes: "an integer from 1 to 10".

use super::union::tag_of;
use crate::json::{Append, MAX_SAFE_INTEGER, push_count, push_float, push_quoted, shorten};
use crate::plan::{Count, Literal, Node, NodeId, NumberRule, ObjectRule, Plan};

/// A list stops once it is this long, so that a huge enum cannot flood the message.
const MAX_LIST_BYTES: usize = 300;

/// Writes `count` things with `separator` between them.
pub(super) fn push_list(
    message: &mut String,
    count: usize,
    separator: &str,
    push: &dyn Fn(&mut String, usize),
) {
    let start = message.len();
    for index in 0..count {
        if message.len() - start > MAX_LIST_BYTES {
            message.append(&format!(" and {} more", count - index));
            break;
        }
        message.append(if index == 0 { "" } else { separator });
        push(message, index);
    }
}

pub(super) fn push_literals(message: &mut String, literals: &[&Literal]) {
    message.append(if literals.len() > 1 { "one of " } else { "" });
    push_list(message, literals.len(), ", ", &|message, index| match literals[index] {
        Literal::Null => message.append("null"),
        Literal::Boolean(value) => message.append(if *value { "true" } else { "false" }),
        Literal::Number(number) => push_float(message, *number),
        Literal::String(name) => push_quoted(message, &name.text),
    });
}

pub(super) fn push_expectation(message: &mut String, plan: &Plan, node: NodeId) {
    let mut literals = Vec::new();
    let mut others = Vec::new();
    for id in plan.alternatives(node) {
        match plan.node(id) {
            Node::Enum(some) => some.iter().for_each(|literal| literals.push(literal)),
            Node::Never => {}
            other => others.push(other),
        }
    }
    push_literals(message, &literals);
    message.append(match (literals.is_empty(), others.is_empty()) {
        (true, true) => "no value",
        (false, false) => " or ",
        _ => "",
    });
    push_list(message, others.len(), " or ", &|message, index| match others[index] {
        Node::Null => message.append("null"),
        Node::Boolean => message.append("a boolean"),
        Node::Number(rule) => push_number_rule(message, rule),
        Node::String(rule) => {
            message.append("a string");
            push_size(message, rule.length, "character");
            for &id in &rule.patterns {
                message.append(" ");
                message.append(&shorten(&plan.patterns[id as usize].wording, MAX_LIST_BYTES));
            }
            if let Some(rule) = &rule.number {
                message.append(" that holds ");
                push_number_rule(message, rule);
            }
        }
        Node::Array(rule) => {
            message.append("an array");
            push_size(message, rule.length, "item");
        }
        Node::Object(rule) => push_object_rule(message, plan, rule),
        _ => message.append("any value"),
    });
}

fn push_number_rule(message: &mut String, rule: &NumberRule) {
    message.append(if rule.integer { "an integer" } else { "a number" });
    let stated = |bound: Option<f64>| bound.filter(|it| it.abs() != MAX_SAFE_INTEGER as f64);
    let (min, max) = (stated(rule.min), stated(rule.max));
    let has_both = min.is_some() && max.is_some();
    for (words, number) in [
        (if has_both { " from " } else { " of at least " }, min),
        (if has_both { " to " } else { " of at most " }, max),
        (" above ", rule.above),
        (" below ", rule.below),
        (" that is a multiple of ", rule.multiple_of),
    ] {
        if let Some(number) = number {
            message.append(words);
            push_float(message, number);
        }
    }
}

fn push_size(message: &mut String, size: Count, noun: &str) {
    let Count { min, max } = size;
    match max {
        None if min == 0 => return,
        None => message.append(" of at least "),
        Some(max) if max == min => message.append(" of exactly "),
        Some(_) if min == 0 => message.append(" of at most "),
        Some(_) => message.append(&format!(" of {} to ", min as usize)),
    }
    push_count(message, max.unwrap_or(min) as usize, noun);
}

fn push_object_rule(message: &mut String, plan: &Plan, rule: &ObjectRule) {
    message.append("an object");
    push_size(message, rule.size, "key");
    if let Some((name, value)) = tag_of(plan, rule) {
        message.append(" with ");
        push_quoted(message, name);
        message.append(": ");
        return push_literals(message, &[value]);
    }
    let mut required = Vec::new();
    rule.required().for_each(|property| required.push(property.name.text.as_str()));
    message.append(if required.is_empty() { "" } else { " with " });
    push_list(message, required.len(), ", ", &|message, index| {
        push_quoted(message, required[index])
    });
}
