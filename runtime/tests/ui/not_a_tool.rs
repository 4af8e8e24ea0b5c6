use webmcp_tool::toolset;

fn ping() {}

toolset!(Tools { ping });

fn main() {}
