#![allow(unused)]

use webmcp_tool::*;

struct Board;
struct Game;
struct User;

/// Docs.
#[webmcp_tool]
fn play(game: &mut Game) {}

/// Docs.
#[webmcp_tool]
fn whoami(user: Provided<User>) {}

toolset!(Other: Board { play });
toolset!(Stateless { play });
toolset!(Unprovided { whoami });

fn main() {}
