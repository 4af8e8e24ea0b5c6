//! An omission as a line of JSON. core/src/schema/read/omissions.rs reads it, and says what each
//! means. The JSON is written by hand, which spares every user's build a second serde_json.

/// From a type to a place inside it.
#[derive(Clone)]
pub(super) enum Step {
    Field(String),
    /// A position and the tuple's length, as it is read and as it is written.
    Index([Option<[usize; 2]>; 2]),
    Item,
    MapKey,
    MapValue,
    Tag(String, String),
    Untagged(String),
}

/// `keywords` and a default's value are JSON already.
pub(super) enum Omitted<'a> {
    Limit { name: &'a str, keywords: Option<String>, is_binding: bool, is_dropped: bool },
    StructTag(&'a str, &'a str),
    Group(&'a [(String, bool)]),
    Default(&'a str, &'a str),
    Collection { spelling: &'a str, is_flattened: bool, keys: Option<Vec<String>> },
    Alias(&'a str, &'a str),
    Numbered(Vec<String>),
    Unenforced(&'a str),
    UnreadLimit(&'a str),
    Lost { suspects: &'a str, is_inline: bool },
    Unreadable { message: &'a str, fix: &'a str },
    Flag(Flag),
}

/// An omission that has no data. It is written as its name.
#[derive(Debug)]
pub(super) enum Flag {
    OwnSchema,
    OwnReader,
    FieldReader,
    Attempts,
    AnyKeys,
    Secret,
    Patch,
    Validates,
}

pub(super) fn line(owner: &str, route: &[Step], what: Omitted<'_>) -> String {
    list([quoted(owner), list(route.iter().map(Step::json)), what.json()]) + "\n"
}

impl Step {
    fn json(&self) -> String {
        match self {
            Self::Field(key) => object("Field", &quoted(key)),
            Self::Index(index) => {
                object("Index", &list(index.map(|it| or_null(it.map(|it| format!("{it:?}"))))))
            }
            Self::Item => quoted("Item"),
            Self::MapKey => quoted("MapKey"),
            Self::MapValue => quoted("MapValue"),
            Self::Tag(key, name) => object("Tag", &list([quoted(key), quoted(name)])),
            Self::Untagged(name) => object("Untagged", &quoted(name)),
        }
    }
}

impl Omitted<'_> {
    /// serde reads a struct from a list of its fields.
    fn json(self) -> String {
        let (variant, fields) = match self {
            Self::Limit { name, keywords, is_binding, is_dropped } => {
                let [is_binding, is_dropped] = [is_binding, is_dropped].map(|it| it.to_string());
                ("Limit", list([quoted(name), or_null(keywords), is_binding, is_dropped]))
            }
            Self::StructTag(key, name) => ("StructTag", list([key, name].map(quoted))),
            Self::Group(fields) => {
                ("Group", list(fields.iter().map(|it| list([quoted(&it.0), it.1.to_string()]))))
            }
            Self::Default(key, value) => ("Default", list([quoted(key), value.to_owned()])),
            Self::Collection { spelling, is_flattened, keys } => {
                let keys = or_null(keys.map(|keys| list(keys.iter().map(|key| quoted(key)))));
                ("Collection", list([quoted(spelling), is_flattened.to_string(), keys]))
            }
            Self::Flag(flag) => return quoted(&format!("{flag:?}")),
            Self::Alias(name, alias) => ("Alias", list([name, alias].map(quoted))),
            Self::Numbered(names) => ("Numbered", list(names.iter().map(|name| quoted(name)))),
            Self::Unenforced(rule) => ("Unenforced", quoted(rule)),
            Self::UnreadLimit(field) => ("UnreadLimit", quoted(field)),
            Self::Lost { suspects, is_inline } => {
                ("Lost", list([quoted(suspects), is_inline.to_string()]))
            }
            Self::Unreadable { message, fix } => ("Unreadable", list([message, fix].map(quoted))),
        };
        object(variant, &fields)
    }
}

fn or_null(json: Option<impl ToString>) -> String {
    json.map_or_else(|| "null".into(), |it| it.to_string())
}

pub(super) fn quoted(text: &str) -> String {
    let escape = |c: char| {
        if c < ' ' || c == '"' || c == '\\' { format!("\\u{:04x}", u32::from(c)) } else { c.into() }
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

/// With one entry.
pub(super) fn object(key: &str, value: &str) -> String {
    format!("{{{}:{value}}}", quoted(key))
}
