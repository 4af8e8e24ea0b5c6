#![allow(unused)]

use webmcp_tool::*;

/// Docs.
#[webmcp_tool]
async fn fine() {}

/// Docs.
#[webmcp_tool]
async fn holds_rc() -> u8 {
    let count = std::rc::Rc::new(1);
    std::future::ready(()).await;
    *count
}

toolset!(Tools { fine, holds_rc });

fn serve(tools: impl Servable) {}

fn main() {
    serve(Tools::new());
}
