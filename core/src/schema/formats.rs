//! The string formats that the checker enforces. Any other is not advertised.

pub struct Format {
    /// Completes "expected a string holding ...", before the example.
    noun: &'static str,
    pub example: &'static str,
    /// An ECMAScript pattern.
    pub pattern: String,
    pub max_length: Option<u32>,
    /// Whether clients know the name and mean the same by it. If not, they are shown the pattern.
    pub advertised: bool,
}

impl Format {
    pub fn wording(&self) -> String {
        format!("holding {} such as {}", self.noun, self.example)
    }
}

const DATE: &str = concat!(
    r"(\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)",
    r"|(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)",
);
/// Short enough to show. The type that reads it knows the length of each month.
const LOOSE_DATE: &str = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])";
const MINUTES: &str = r"([01]\d|2[0-3]):[0-5]\d";
const SECONDS: &str = r":([0-5]\d|60)(\.\d+)?";
const OFFSET: &str = r"([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)";
const OCTET: &str = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)";
const HEX: &str = "[0-9A-Fa-f]";
const LABEL: &str = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?";
const MAILBOX: &str = r"[\w!#$%&'*+/=?^`{|}~-]+";

pub fn named(name: &str) -> Option<Format> {
    let (noun, example, pattern) = match name {
        "date" => ("a date", "2026-03-01", DATE.into()),
        "time" => ("a time and its offset", "12:30:00Z", format!("{MINUTES}{SECONDS}{OFFSET}")),
        "date-time" => (
            "a date, a time and its offset",
            "2026-03-01T12:30:00Z",
            format!("{DATE}[Tt ]{MINUTES}{SECONDS}{OFFSET}"),
        ),
        "partial-time" => ("a time with no offset", "12:30:00", format!("{MINUTES}({SECONDS})?")),
        "partial-date-time" => (
            "a date and a time with no offset",
            "2026-03-01T12:30:00",
            format!("{LOOSE_DATE}T{MINUTES}{SECONDS}"),
        ),
        "zoned-date-time" => (
            "a date, a time and its zone",
            "2026-03-01T12:30:00+00:00[UTC]",
            format!(r"{LOOSE_DATE}T{MINUTES}({SECONDS})?{OFFSET}?\[.+\]"),
        ),
        "duration" => ("a duration", "PT1H30M", duration()),
        "email" => (
            "an email address",
            "ada@example.com",
            format!(r"{MAILBOX}(\.{MAILBOX})*@({LABEL}\.)+{LABEL}"),
        ),
        "hostname" => {
            let label = "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?";
            ("a host name", "example.com", format!(r"{label}(\.{label})*\.?"))
        }
        "ipv4" => ("an IPv4 address", "192.0.2.1", ipv4()),
        "ipv6" => ("an IPv6 address", "2001:db8::1", ipv6()),
        "ip" => ("an IP address", "192.0.2.1", format!("({}|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+)", ipv4())),
        "uuid" => (
            "a UUID",
            "123e4567-e89b-42d3-a456-426614174000",
            format!("{HEX}{{8}}(-{HEX}{{4}}){{3}}-{HEX}{{12}}"),
        ),
        "uri" => ("an absolute URL", "https://example.com/", r"[A-Za-z][A-Za-z0-9+.-]*:\S+".into()),
        "json-pointer" => ("a JSON pointer", "/items/0", "(/([^~/]|~[01])*)*".into()),
        _ => return None,
    };
    // Browsers and the url crate write characters, such as `|`, that validators refuse in a `uri`.
    let advertised =
        !matches!(name, "partial-time" | "partial-date-time" | "zoned-date-time" | "ip" | "uri");
    let max_length = (name == "hostname").then_some(253);
    Some(Format { noun, example, pattern: format!("^{pattern}$"), max_length, advertised })
}

/// ISO 8601's, which libraries write: RFC 3339's with a sign, weeks among the other units, and a
/// fraction on the last unit of time.
fn duration() -> String {
    let last = r"\d+([.,]\d+)?";
    let time = format!(r"T((\d+H)?((\d+M)?{last}S|{last}M)|{last}H)");
    let date = r"(\d+Y)?((\d+M)?((\d+W)?\d+D|\d+W)|\d+M)|\d+Y";
    format!(r"[+-]?P(({date})({time})?|{time})")
}

fn ipv4() -> String {
    format!(r"{OCTET}(\.{OCTET}){{3}}")
}

/// The forms of RFC 3986, by the number of groups that follow `::`.
fn ipv6() -> String {
    let group = format!("{HEX}{{1,4}}");
    let before = |most: usize| match most {
        0 => String::new(),
        _ => format!("(({group}:){{0,{}}}{group})?", most - 1),
    };
    let heads: Vec<_> =
        (0..=5).map(|after| format!("{}::({group}:){{{after}}}", before(5 - after))).collect();
    format!(
        "((({group}:){{6}}|{})({group}:{group}|{})|{}::{group}|{}::)",
        heads.join("|"),
        ipv4(),
        before(6),
        before(7),
    )
}
