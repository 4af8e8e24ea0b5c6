//! A tool as `tools/list` shows it, kept in parts. Each schema holds every type that it leads to, so
//! whole tools would cost the number of tools times the number of types.

use serde::ser::SerializeMap as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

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
    pub fn whole(&self, defs: &Defs) -> Value {
        let mut tool = self.outline.clone();
        for (schema, positions) in &self.defs {
            tool[schema]["$defs"] =
                Map::from_iter(positions.iter().map(|&at| defs.0[at].clone())).into();
        }
        tool
    }
}

/// Is serialised as [`Listing::whole`] would be, with no copy made.
#[derive(Clone, Copy)]
pub struct Joined<'a>(pub &'a Listing, pub &'a Defs);

impl Serialize for Joined<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(Listing { outline, defs }, all) = *self;
        let mut tool = serializer.serialize_map(None)?;
        for (key, value) in outline.as_object().into_iter().flatten() {
            match defs.iter().find(|it| it.0 == *key) {
                Some((_, positions)) => {
                    let defs = Entries(positions.iter().map(|&at| &all.0[at]).collect());
                    tool.serialize_entry(key, &WithDefs { schema: value, defs })?;
                }
                None => tool.serialize_entry(key, value)?,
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

struct Entries<'a>(Vec<&'a (String, Value)>);

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
