#![allow(dead_code)]

use std::task::{Context, Poll, Waker};

use serde_json::Value;
use webmcp_tool::Toolset;

pub fn poll<F: Future>(future: std::pin::Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

pub fn ready<F: Future>(future: F) -> F::Output {
    match poll(std::pin::pin!(future)) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("the call is still waiting"),
    }
}

/// The output as JSON, or the failure's text.
pub fn call(tools: &impl Toolset<Provided = ()>, name: &str, arguments: &str) -> String {
    ready(tools.call(name, arguments)).unwrap_or_else(|error| error.to_string())
}

pub fn definition<T: Toolset>(name: &str) -> Value {
    T::definitions().unwrap().into_iter().find(|tool| tool["name"] == name).unwrap()
}
