//! A to-do list and its tools. Both pages and the MCP server use this crate, and it knows none of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_tool::{Shared, Untrusted, webmcp_tool, webmcp_tools};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct List {
    todos: Vec<Todo>,
    last_id: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Todo {
    pub id: u32,
    pub text: Untrusted<String>,
    pub done: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    #[default]
    All,
    Open,
    Done,
}

impl Filter {
    pub const LABELLED: [(Self, &str); 3] =
        [(Self::All, "All"), (Self::Open, "Open"), (Self::Done, "Done")];
}

#[webmcp_tools(pub Todos)]
impl List {
    /// Lists the to-dos, oldest first.
    #[webmcp_tool(read_only)]
    pub fn list_todos(
        &self,
        /// Which to list.
        #[serde(default)]
        filter: Filter,
    ) -> Vec<Todo> {
        let matches = |todo: &&Todo| filter == Filter::All || todo.done == (filter == Filter::Done);
        self.todos.iter().filter(matches).cloned().collect()
    }

    /// Adds a to-do at the end of the list.
    #[webmcp_tool(destructive = false)]
    pub fn add_todo(
        &mut self,
        /// What there is to do.
        #[schemars(length(min = 1, max = 200))]
        text: String,
    ) -> Todo {
        self.last_id += 1;
        let todo = Todo { id: self.last_id, text: text.into(), done: false };
        self.todos.push(todo.clone());
        todo
    }

    /// Ticks a to-do, or opens it again.
    #[webmcp_tool(idempotent, destructive = false)]
    pub fn set_done(
        &mut self,
        /// The to-do's id, from list_todos.
        id: u32,
        /// Whether it is done.
        done: bool,
    ) -> Result<(), String> {
        let todo = self.todos.iter_mut().find(|todo| todo.id == id);
        todo.ok_or_else(|| format!("There is no to-do {id}. list_todos gives the ids."))?.done =
            done;
        Ok(())
    }

    /// Deletes every to-do that is done, and returns how many there were.
    #[webmcp_tool(title = "Delete the finished to-dos", destructive, confirm)]
    pub fn clear_done(&mut self) -> usize {
        self.todos.extract_if(.., |todo| todo.done).count()
    }

    /// Waits until no to-do is open.
    #[webmcp_tool(read_only, timeout_ms = 120_000)]
    pub async fn wait_until_done(list: Shared<Self>) {
        list.until(|list| list.todos.iter().all(|todo| todo.done).then_some(())).await;
    }

    /// This is no tool, so only the person can delete a to-do that is still open.
    pub fn remove(&mut self, id: u32) {
        self.todos.retain(|todo| todo.id != id);
    }

    pub fn is_done(&self, id: u32) -> bool {
        self.todos.iter().any(|todo| todo.id == id && todo.done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_not_reused() {
        let mut list = List::default();
        let first = list.add_todo("Buy milk".into());
        list.set_done(first.id, true).unwrap();
        assert_eq!(list.clear_done(), 1);

        let second = list.add_todo("Walk the dog".into());
        assert!(list.set_done(first.id, false).is_err());
        assert_eq!(list.list_todos(Filter::Open), [second]);
    }
}
