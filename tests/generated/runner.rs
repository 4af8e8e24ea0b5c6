//! Answers the calls of one case, as a line of JSON. `crate.mjs` copies this file into its crate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde_json::{Value, json};
use webmcp_tool::Toolset;

pub fn run<T: Toolset<Provided = ()>>(case: &str, tool: &str, tools: fn() -> T) {
    let outcome = caught(&|| match T::definitions() {
        Ok(_) => answers(case, &|input| call(&tools(), tool, input)),
        Err(error) => json!({ "undefined": error.to_string() }),
    });
    println!("{}", json!([case, outcome]));
}

fn call(tools: &impl Toolset<Provided = ()>, tool: &str, input: &str) -> Value {
    match pin!(tools.call(tool, input)).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Ok(output)) => json!({ "output": output }),
        Poll::Ready(Err(error)) => json!({ "error": error.to_string() }),
        Poll::Pending => panic!("the tool is not synchronous"),
    }
}

fn answers(case: &str, call: &dyn Fn(&str) -> Value) -> Value {
    let inputs = std::fs::read_to_string(format!("inputs/{case}")).unwrap();
    json!({ "answers": inputs.lines().map(|input| caught(&|| call(input))).collect::<Value>() })
}

/// A panic fails its own case or call, and lets the others go on.
fn caught(work: &dyn Fn() -> Value) -> Value {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        json!({ "panic": text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("?") })
    })
}
