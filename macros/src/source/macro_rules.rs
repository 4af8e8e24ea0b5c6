//! Expands one use of a `macro_rules!`, so that the types that it declares can be read.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};

/// A piece of a rule's pattern or body.
enum Part {
    Token(TokenTree),
    Group(Delimiter, Vec<Part>),
    /// In a pattern, with its kind.
    Variable(String, String),
    /// With its separator.
    Repeat(Vec<Part>, Vec<TokenTree>),
}

/// A variable, with its turn in each repetition around it.
type Key = (String, Vec<usize>);

/// `rules` is the text between the definition's brackets. `None` if no rule fits.
pub(super) fn expand(rules: &str, arguments: &str) -> Option<String> {
    let arguments: TokenStream = arguments.parse().ok()?;
    let halves = rules.parse::<TokenStream>().ok()?.into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    });
    Vec::from_iter(halves).as_chunks().0.iter().find_map(|[matcher, body]| {
        let mut bound = Vec::new();
        let pattern = parts(matcher.clone(), true);
        let bind_all = |input: ParseStream<'_>| bind(&pattern, input, &[], &mut bound);
        bind_all.parse2(arguments.clone()).ok()?;
        Some(Bindings::new(bound).write(&parts(body.clone(), false), &[]).to_string())
    })
}

fn parts(tokens: TokenStream, is_pattern: bool) -> Vec<Part> {
    let is = |token: &TokenTree, marks: &str| matches!(token, TokenTree::Punct(it) if marks.contains(it.as_char()));
    let (mut tokens, mut found) = (tokens.into_iter(), Vec::new());
    while let Some(token) = tokens.next() {
        let after_dollar = is(&token, "$").then(|| tokens.next()).flatten();
        found.push(match (token, after_dollar) {
            (_, Some(TokenTree::Group(group))) => {
                let separator = tokens.by_ref().take_while(|it| !is(it, "*+?")).collect();
                Part::Repeat(parts(group.stream(), is_pattern), separator)
            }
            (_, Some(word)) if word.to_string() == "crate" => Part::Token(word),
            (_, Some(name)) => {
                let kind = is_pattern.then(|| tokens.nth(1)).flatten();
                Part::Variable(name.to_string(), kind.map(|it| it.to_string()).unwrap_or_default())
            }
            (TokenTree::Group(it), _) => {
                Part::Group(it.delimiter(), parts(it.stream(), is_pattern))
            }
            (token, _) => Part::Token(token),
        });
    }
    found
}

fn bind(
    pattern: &[Part],
    input: ParseStream<'_>,
    turns: &[usize],
    bound: &mut Vec<(Key, TokenStream)>,
) -> syn::Result<()> {
    for part in pattern {
        match part {
            Part::Token(token) => expect(token, input)?,
            Part::Group(delimiter, inner) => match input.parse()? {
                TokenTree::Group(group) if group.delimiter() == *delimiter => {
                    (|input: ParseStream<'_>| bind(inner, input, turns, bound))
                        .parse2(group.stream())?;
                }
                _ => return Err(input.error("no match")),
            },
            Part::Variable(name, kind) => {
                bound.push(((name.clone(), turns.to_vec()), fragment(kind, input)?));
            }
            Part::Repeat(inner, separator) => {
                for turn in 0.. {
                    let (ahead, kept) = (input.fork(), bound.len());
                    let fits = (turn == 0 || separator.iter().all(|it| expect(it, &ahead).is_ok()))
                        && bind(inner, &ahead, &[turns, &[turn]].concat(), bound).is_ok();
                    if !fits || ahead.cursor() == input.cursor() {
                        bound.truncate(kept);
                        break;
                    }
                    input.advance_to(&ahead);
                }
            }
        }
    }
    Ok(())
}

fn expect(token: &TokenTree, input: ParseStream<'_>) -> syn::Result<()> {
    let is_same = input.parse::<TokenTree>()?.to_string() == token.to_string();
    if is_same { Ok(()) } else { Err(input.error("no match")) }
}

fn fragment(kind: &str, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    fn take<T: Parse + ToTokens>(input: ParseStream<'_>) -> syn::Result<TokenStream> {
        Ok(input.parse::<T>()?.into_token_stream())
    }
    match kind {
        "ident" => Ok(Ident::parse_any(input)?.into_token_stream()),
        "ty" | "path" => take::<syn::Type>(input),
        "item" => take::<syn::Item>(input),
        "meta" => take::<syn::Meta>(input),
        "vis" => take::<syn::Visibility>(input),
        "literal" => take::<syn::Lit>(input),
        "lifetime" => take::<syn::Lifetime>(input),
        "expr" | "expr_2021" => Ok(match input.parse()? {
            sum @ syn::Expr::Binary(_) => quote!((#sum)),
            other => other.into_token_stream(),
        }),
        _ => take::<TokenTree>(input),
    }
}

struct Bindings {
    values: HashMap<Key, TokenStream>,
    /// Each key, and the same with fewer turns.
    taken: HashSet<Key>,
}

impl Bindings {
    fn new(bound: Vec<(Key, TokenStream)>) -> Self {
        let taken = bound.iter().flat_map(|((name, turns), _)| keys(name, turns)).collect();
        Self { values: bound.into_iter().collect(), taken }
    }

    fn write(&self, body: &[Part], turns: &[usize]) -> TokenStream {
        let each = body.iter().map(|part| match part {
            Part::Token(token) => token.clone().into(),
            Part::Group(delimiter, inner) => {
                Group::new(*delimiter, self.write(inner, turns)).into_token_stream()
            }
            Part::Variable(name, _) => {
                keys(name, turns).find_map(|it| self.values.get(&it)).cloned().unwrap_or_default()
            }
            Part::Repeat(inner, separator) => {
                let all = (0..).map(|turn| [turns, &[turn]].concat());
                let written =
                    all.take_while(|it| self.has_turn(inner, it)).enumerate().map(|(turn, it)| {
                        let (separator, inner) =
                            (separator.iter().filter(|_| turn > 0), self.write(inner, &it));
                        quote!(#(#separator)* #inner)
                    });
                written.collect()
            }
        });
        each.collect()
    }

    fn has_turn(&self, body: &[Part], turns: &[usize]) -> bool {
        body.iter().any(|part| match part {
            Part::Token(_) => false,
            Part::Group(_, inner) | Part::Repeat(inner, _) => self.has_turn(inner, turns),
            Part::Variable(name, _) => self.taken.contains(&(name.clone(), turns.to_vec())),
        })
    }
}

fn keys(name: &str, turns: &[usize]) -> impl Iterator<Item = Key> {
    (0..=turns.len()).map(move |count| (name.to_owned(), turns[..count].to_vec()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_rule_that_fits_is_written_out() {
        let rules = "(only $a:ident) => { first };
            ($name:ident { $($(#[$m:meta])* $v:vis $f:ident: $t:ty = $e:expr),* $(,)? }) =>
                { $($(#[$m])* $v $name $f($t, $crate::N * $e));* }";
        let arguments = "A { #[x] #[y(1)] pub a: Map<K, V> = 1 + 2, b: u8 = 3, }";
        let expected =
            quote!(#[x] #[y(1)] pub A a(Map<K, V>, crate::N * (1 + 2)); A b(u8, crate::N * 3));
        assert_eq!(
            expand(rules, arguments).unwrap().replace(' ', ""),
            expected.to_string().replace(' ', "")
        );
        assert_eq!(expand(rules, "only a b"), None);
    }
}
