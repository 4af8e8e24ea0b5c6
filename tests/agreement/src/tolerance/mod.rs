//! What real clients send is taken where it can mean only one thing, and a refusal says what to do.

mod aliases;
mod blanks;
mod client_keys;
mod meaning;
mod refusals;
mod rules;
mod spellings;
