//! Respells an ECMAScript pattern for regex-syntax, which reads `\d`, `\s`, `.`, `\b`, `[[]` and
//! much else differently.

use super::Fault;

const WORD: &str = "0-9A-Za-z_";
const SPACE: &str =
    r"\t-\r \x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";
const EVERYTHING: &str = r"\x{0}-\x{10FFFF}";
/// What `\p` can name in JavaScript, a line each: general categories, binary properties and scripts.
const PROPERTIES: &str = include_str!("properties.txt");
const SYNTAX: &str = r"^$\.*+?()[]{}|/";
const USE_ECMASCRIPT: &str =
    "write it as a JavaScript regular expression, which is how clients read it";

#[derive(Default)]
pub struct Translation {
    /// The same pattern, valid with the `u` flag.
    pub ecmascript: String,
    pub rust: String,
    /// A construct that other dialects refuse.
    pub unportable: Option<&'static str>,
}

/// What an escape or a plain character stands for.
enum Atom {
    Char(char),
    /// In the syntax of regex-syntax, and valid inside or outside brackets.
    Set(String),
}

pub fn translate(source: &str) -> Result<Translation, Fault> {
    let mut reader = Reader { rest: source, out: Translation::default() };
    let mut repeatable = false;
    while !reader.rest.is_empty() {
        repeatable = match reader.quantifier() {
            true if repeatable => false,
            true => return Err(malformed("a repetition has nothing to repeat")),
            false => reader.term()?,
        };
    }
    Ok(reader.out)
}

pub fn malformed(cause: &str) -> Fault {
    Fault(format!("is not valid: {cause}"), USE_ECMASCRIPT)
}

fn unenforceable(feature: &str) -> Fault {
    Fault(
        format!("uses {feature}, which cannot be checked in linear time"),
        "use a plainer pattern, and check the rest in the tool",
    )
}

struct Reader<'a> {
    rest: &'a str,
    out: Translation,
}

impl<'a> Reader<'a> {
    /// Consumes `length` bytes, which stay as they are in the ECMAScript.
    fn keep(&mut self, length: usize) -> &'a str {
        let (kept, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.out.ecmascript.push_str(kept);
        kept
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.starts_with(text) && !self.keep(text.len()).is_empty()
    }

    /// Consumes `{..}` and gives what is inside.
    fn braces(&mut self, fits: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (inside, _) = self.rest.strip_prefix('{')?.split_once('}')?;
        fits(inside).then(|| {
            self.keep(inside.len() + 2);
            inside
        })
    }

    fn quantifier(&mut self) -> bool {
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_count = |inside: &str| {
            let (min, max) = inside.split_once(',').unwrap_or((inside, ""));
            !min.is_empty() && digits(min) && digits(max)
        };
        let written = match self.braces(is_count) {
            Some(count) => format!("{{{count}}}"),
            None if self.rest.starts_with(['*', '+', '?']) => self.keep(1).to_owned(),
            None => return false,
        };
        self.out.rust.push_str(&written);
        // Laziness changes where a match ends, and not whether there is one.
        self.eat("?");
        true
    }

    /// Translates anything but a quantifier, and says whether one may follow.
    fn term(&mut self) -> Result<bool, Fault> {
        let fixed = [
            ("^", "^", false),
            ("$", "$", false),
            ("|", "|", false),
            (r"\b", r"(?-u:\b)", false),
            (r"\B", r"(?-u:\B)", false),
            (")", ")", true),
            (".", r"[^\n\r\x{2028}\x{2029}]", true),
            ("[]", &format!("[^{EVERYTHING}]"), true),
            ("[^]", &format!("[{EVERYTHING}]"), true),
        ];
        if let Some((text, rust, repeatable)) = fixed.iter().find(|(text, ..)| self.eat(text)) {
            if text.starts_with('[') {
                self.out.unportable = Some("empty brackets");
            }
            self.out.rust.push_str(rust);
            return Ok(*repeatable);
        }
        if self.eat("(") {
            self.group()?;
            return Ok(false);
        }
        if self.eat("[") {
            self.class()?;
        } else {
            if self.rest.starts_with(['{', '}', ']']) {
                self.out.ecmascript.push('\\');
            }
            let atom = self.atom(false)?;
            self.write(&atom);
        }
        Ok(true)
    }

    fn group(&mut self) -> Result<(), Fault> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|opening| self.rest.starts_with(opening)) {
            return Err(unenforceable("lookaround"));
        }
        if self.eat("?<") {
            let end = self.rest.find('>').ok_or_else(|| malformed("a group's name has no end"))?;
            self.keep(end + 1);
            self.out.unportable = Some("a named group");
        } else if !self.eat("?:") && self.rest.starts_with('?') {
            return Err(Fault(
                "has flags or a group that JavaScript does not know".into(),
                "write `[Aa]` in place of `(?i)a`, and `(..)` in place of `(?P<name>..)`",
            ));
        }
        self.out.rust.push_str("(?:");
        Ok(())
    }

    fn class(&mut self) -> Result<(), Fault> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.rust.push_str(opening);
        while !self.eat("]") {
            let posix = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"));
            if posix.is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase())) {
                return Err(malformed("JavaScript has no classes such as `[:alpha:]`"));
            }
            let first = self.atom(true)?;
            self.write(&first);
            if self.rest.starts_with("-]") || !self.eat("-") {
                continue;
            }
            let dash = self.out.ecmascript.len() - 1;
            let last = self.atom(true)?;
            if !matches!((&first, &last), (Atom::Char(_), Atom::Char(_))) {
                // The dash of `[\w-.]` is itself.
                self.out.ecmascript.insert(dash, '\\');
                self.out.rust.push('\\');
            }
            self.out.rust.push('-');
            self.write(&last);
        }
        self.out.rust.push(']');
        Ok(())
    }

    fn write(&mut self, atom: &Atom) {
        match atom {
            Atom::Char(c) => self.out.rust.push_str(&format!(r"\x{{{:X}}}", u32::from(*c))),
            Atom::Set(set) => self.out.rust.push_str(set),
        }
    }

    fn next_char(&mut self) -> Result<char, Fault> {
        let c = self.rest.chars().next().ok_or_else(|| malformed("it ends too early"))?;
        self.keep(c.len_utf8());
        Ok(c)
    }

    fn atom(&mut self, in_class: bool) -> Result<Atom, Fault> {
        if !self.eat("\\") {
            return self.next_char().map(Atom::Char);
        }
        let c = self.next_char()?;
        let negation = if c.is_ascii_uppercase() { "^" } else { "" };
        let set = |members: &str| Ok(Atom::Set(format!("[{negation}{members}]")));
        Ok(Atom::Char(match c {
            'd' | 'D' => return set("0-9"),
            'w' | 'W' => return set(WORD),
            's' | 'S' => return set(SPACE),
            'p' | 'P' => return set(&self.property()?),
            't' => '\t',
            'n' => '\n',
            'v' => '\x0B',
            'f' => '\x0C',
            'r' => '\r',
            'b' => '\x08',
            '0' if !self.rest.starts_with(|c: char| c.is_ascii_digit()) => '\0',
            '1'..='9' | 'k' => return Err(unenforceable("a backreference")),
            'c' if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                self.out.unportable = Some(r"a `\c` escape");
                char::from(self.next_char()? as u8 % 32)
            }
            'x' => scalar(self.hex(2))?,
            'u' => scalar(self.code_point())?,
            _ if c.is_ascii_alphanumeric() => {
                return Err(malformed(&format!("JavaScript has no `\\{c}`")));
            }
            _ if SYNTAX.contains(c) || c == '-' && in_class => c,
            _ => {
                // The `u` flag refuses a needless escape.
                let backslash = self.out.ecmascript.len() - c.len_utf8() - 1;
                self.out.ecmascript.remove(backslash);
                c
            }
        }))
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let value = parse_hex(self.rest.get(..length)?)?;
        self.keep(length);
        Some(value)
    }

    fn code_point(&mut self) -> Option<u32> {
        if let Some(digits) = self.braces(|_| true) {
            self.out.unportable = Some(r"a `\u{..}` escape");
            return parse_hex(digits);
        }
        let high = self.hex(4)?;
        if !(0xD800..0xDC00).contains(&high) || !self.eat(r"\u") {
            return Some(high);
        }
        let low = self.hex(4).filter(|low| (0xDC00..0xE000).contains(low))?;
        self.out.unportable = Some("a pair of surrogates");
        Some(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00))
    }

    /// regex-syntax takes more names than JavaScript does, and takes them in any letter case.
    fn property(&mut self) -> Result<String, Fault> {
        let name =
            self.braces(|_| true).ok_or_else(|| malformed(r"`\p` needs a name like `{Lu}`"))?;
        self.out.unportable = Some(r"a Unicode property, `\p{..}`");
        let [categories, binary, scripts] =
            [0, 1, 2].map(|at| PROPERTIES.lines().nth(at).unwrap_or_default());
        let lists = |names: &str, name: &str| names.split(' ').any(|known| known == name);
        let is_known = match name.split_once('=') {
            Some(("General_Category" | "gc", value)) => lists(categories, value),
            Some(("Script" | "sc" | "Script_Extensions" | "scx", value)) => lists(scripts, value),
            _ => lists(categories, name) || lists(binary, name),
        };
        match (is_known, lists(scripts, name)) {
            (true, _) => Ok(format!(r"\p{{{name}}}")),
            (false, true) => {
                Err(malformed(&format!(r"JavaScript spells it `\p{{Script={name}}}`")))
            }
            (false, false) => Err(malformed(&format!(
                "JavaScript has no Unicode property `{name}`, in that letter case"
            ))),
        }
    }
}

fn parse_hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

fn scalar(code: Option<u32>) -> Result<char, Fault> {
    code.and_then(char::from_u32).ok_or_else(|| malformed("an escape names no character"))
}
