//! A tool as `tools/list` shows it, kept in parts. Each schema holds every type that it leads to, so
//! whole tools would cost the number of tools times the number of types.

use serde::ser::SerializeMap as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    /// All but the `$defs` of its schemas. Its annotations hold WebMCP's hints too.
    pub outline: Value,
    /// For each schema that has `$defs`, its key in the tool and their positions in [`Defs`].
    pub defs: Vec<(String, Vec<usize>)>,
}

/// The entries of `$defs` in all of a toolset's schemas, each once, with its key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Defs(pub Vec<(String, Value)>);

impl Listing {
    /// Copying the parts is quicker than making a value of [`Joined`], which hashes every key again.
    pub fn whole(&self, defs: &Defs) -> Value {
        let mut tool = self.outline.clone();
        for (schema, positions) in &self.defs {
            tool[schema]["$defs"] = positions.iter().map(|&at| defs.0[at].clone()).collect();
        }
        tool
    }

    /// Each field of the outline, with the positions of its `$defs` if it has any.
    pub fn fields(&self) -> impl Iterator<Item = (&String, &Value, Option<&[usize]>)> {
        let positions = |key: &String| self.defs.iter().find(|it| it.0 == *key).map(|it| &it.1[..]);
        let fields = self.outline.as_object().into_iter().flatten();
        fields.map(move |(key, value)| (key, value, positions(key)))
    }
}

/// Is serialised as a whole tool, with no copy made.
#[derive(Clone, Copy)]
pub struct Joined<'a>(pub &'a Listing, pub &'a Defs);

impl Serialize for Joined<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tool = serializer.serialize_map(None)?;
        for (key, schema, positions) in self.0.fields() {
            match positions.map(|it| Entries(it, self.1)) {
                Some(defs) => tool.serialize_entry(key, &WithDefs { schema, defs })?,
                None => tool.serialize_entry(key, schema)?,
            }
        }
        tool.end()
    }
}

impl PartialEq for Joined<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.whole(self.1) == other.0.whole(other.1)
    }
}

#[derive(Serialize)]
struct WithDefs<'a> {
    #[serde(flatten)]
    schema: &'a Value,
    #[serde(rename = "$defs")]
    defs: Entries<'a>,
}

struct Entries<'a>(&'a [usize], &'a Defs);

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self.0.iter().map(|&at| &self.1.0[at]);
        serializer.collect_map(entries.map(|(key, value)| (key, value)))
    }
}
