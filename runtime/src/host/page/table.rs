//! A few values by their ids. A `HashMap` would add its hasher and its probing to every download.

pub(super) struct Table<T>(Vec<(u32, T)>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Table<T> {
    fn position(&self, id: u32) -> Option<usize> {
        self.0.iter().position(|entry| entry.0 == id)
    }

    pub(super) fn get(&self, id: u32) -> Option<&T> {
        Some(&self.0[self.position(id)?].1)
    }

    pub(super) fn insert(&mut self, id: u32, value: T) {
        self.remove(id);
        self.0.push((id, value));
    }

    pub(super) fn remove(&mut self, id: u32) -> Option<T> {
        Some(self.0.swap_remove(self.position(id)?).1)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|entry| &entry.1)
    }
}
