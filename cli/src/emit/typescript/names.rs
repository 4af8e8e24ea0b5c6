//! Gives each alias a name of its own that does not depend on the order of tools or fields.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::contrast::contrast;
use super::exported::Names;
use super::syntax::{Alias, AliasId, User};

/// More qualifiers than this make a name harder to read than the tool's name would.
const MOST_QUALIFIERS: usize = 3;

/// Returns a name for each alias. None is in `reserved`, and those in `exported` stay.
pub fn assign(aliases: &[Alias], reserved: &[String], exported: &Names) -> Vec<String> {
    let mut namesakes = BTreeMap::<_, Vec<AliasId>>::new();
    for (id, alias) in aliases.iter().enumerate() {
        namesakes.entry((alias.is_arguments, &alias.name)).or_default().push(id);
    }
    let mut wishes = vec![String::new(); aliases.len()];
    for (&(is_arguments, name), ids) in &namesakes {
        if is_arguments {
            for &id in ids {
                let toolset = if ids.len() > 1 { &aliases[id].first_user.toolset } else { "" };
                wishes[id] = format!("{toolset}{name}Input");
            }
        } else {
            wish_for_rust_types(aliases, name, ids, &mut wishes);
        }
    }

    // A name written in Rust comes before one made up here.
    let mut order: Vec<AliasId> = (0..aliases.len()).collect();
    order.sort_by_key(|&id| {
        let alias = &aliases[id];
        (alias.is_arguments, wishes[id] != alias.name, !alias.in_output, &alias.first_user)
    });
    let mut taken: HashSet<String> = reserved.iter().cloned().collect();
    let mut names = vec![None; aliases.len()];
    for &id in &order {
        // Types that have become one have had several names.
        let mut held: Vec<_> =
            aliases[id].origins.iter().filter_map(|it| exported.get(it)).collect();
        held.sort_by_key(|name| **name != wishes[id]);
        names[id] = held.into_iter().find(|&name| taken.insert(name.clone())).cloned();
    }
    for &id in &order {
        if names[id].is_none() && taken.insert(wishes[id].clone()) {
            names[id] = Some(wishes[id].clone());
        }
    }
    let mut numbers = HashMap::new();
    for &id in &order {
        names[id].get_or_insert_with(|| {
            let wish = &wishes[id];
            let holds_it = |origin: &String| {
                exported.get(&origin.replacen("output", "input", 1)) == Some(wish)
            };
            let mut name = match !aliases[id].in_input && aliases[id].origins.iter().any(holds_it) {
                true => format!("{wish}Output"),
                false => second_wish(&aliases[id], wish, reserved),
            };
            let (stem, number) = (name.clone(), numbers.entry(name.clone()).or_insert(1));
            while !taken.insert(name.clone()) {
                *number += 1;
                name = format!("{stem}{number}");
            }
            name
        });
    }
    names.into_iter().flatten().collect()
}

fn second_wish(alias: &Alias, wish: &str, reserved: &[String]) -> String {
    let User { member, .. } = &alias.first_user;
    if alias.is_arguments {
        format!("{}Arguments", wish.trim_end_matches("Input"))
    } else if reserved.iter().any(|name| name == wish) {
        format!("{wish}Data")
    } else {
        format!("{wish}For{member}")
    }
}

/// Types with one name are qualified by how they differ. If they differ only in direction, the
/// output keeps the name and the input gets `Input`.
fn wish_for_rust_types(aliases: &[Alias], name: &str, ids: &[AliasId], wishes: &mut [String]) {
    let having = |test: fn(&Alias) -> bool| -> Vec<AliasId> {
        ids.iter().copied().filter(|&id| test(&aliases[id])).collect()
    };
    let (inputs, outputs) = (having(|it| it.in_input), having(|it| it.in_output));
    let is_crowded = inputs.len() > 1 || outputs.len() > 1;
    // Outputs come last, so they decide for a type that goes both ways.
    for view in [&inputs, &outputs] {
        let rivals = if is_crowded && view.len() < 2 { ids } else { view };
        let mut qualified = HashMap::new();
        qualify(aliases, rivals, name, MOST_QUALIFIERS, &mut qualified);
        for id in view {
            wishes[*id].clone_from(&qualified[id]);
        }
    }
    let output_names: HashSet<String> = outputs.iter().map(|&id| wishes[id].clone()).collect();
    for id in having(|it| !it.in_output) {
        if output_names.contains(&wishes[id]) {
            wishes[id].push_str("Input");
        }
    }
}

fn qualify(
    aliases: &[Alias],
    ids: &[AliasId],
    name: &str,
    qualifiers_left: usize,
    qualified: &mut HashMap<AliasId, String>,
) {
    let labels = if qualifiers_left > 0 { contrast(aliases, ids) } else { None };
    let Some(labels) = labels else {
        return qualified.extend(ids.iter().map(|&id| (id, name.to_owned())));
    };
    let mut alike = BTreeMap::<String, Vec<AliasId>>::new();
    for (label, &id) in labels.into_iter().zip(ids) {
        alike.entry(label).or_default().push(id);
    }
    for (label, ids) in alike {
        let label = match label.strip_prefix("Of") {
            Some(argument) if qualifiers_left < MOST_QUALIFIERS => format!("And{argument}"),
            _ => label,
        };
        qualify(aliases, &ids, &format!("{name}{label}"), qualifiers_left - 1, qualified);
    }
}
