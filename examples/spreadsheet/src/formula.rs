//! Cell addresses, and formulas of sums and products.

use std::collections::HashMap;

pub const COLUMNS: usize = 5;
pub const MOST_ROWS: usize = 1_000_000;

/// A formula may lead through this many others. One that leads to itself goes further.
const DEEPEST: usize = 200;

pub type Cells = Vec<[String; COLUMNS]>;

/// Both count from zero.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub row: usize,
    pub column: usize,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let (letter, number) = text.trim().split_at_checked(1)?;
        let column = "ABCDE".find(&letter.to_ascii_uppercase())?;
        let row = number.parse::<usize>().ok()?.checked_sub(1)?;
        (row < MOST_ROWS).then_some(Self { row, column })
    }

    pub fn of_row(row: usize) -> impl Iterator<Item = Self> {
        (0..COLUMNS).map(move |column| Self { row, column })
    }

    pub fn input(self, cells: &Cells) -> &str {
        cells.get(self.row).map_or("", |row| &row[self.column])
    }
}

/// Works out each formula once.
pub struct Values<'a> {
    cells: &'a Cells,
    known: HashMap<Address, Option<f64>>,
}

impl<'a> Values<'a> {
    pub fn new(cells: &'a Cells) -> Self {
        Self { cells, known: HashMap::new() }
    }

    pub fn shown(&mut self, address: Address) -> String {
        let input = address.input(self.cells);
        match input.starts_with('=') {
            true => self.number(address, 0).map_or("#ERROR".into(), |number| number.to_string()),
            false => input.to_owned(),
        }
    }

    fn number(&mut self, address: Address, depth: usize) -> Option<f64> {
        if let Some(&known) = self.known.get(&address) {
            return known;
        }
        let input = address.input(self.cells);
        let number = match input.strip_prefix('=') {
            Some(formula) if depth < DEEPEST => self.sum(formula, depth + 1),
            _ if input.is_empty() => Some(0.0),
            _ => input.trim().parse().ok(),
        };
        self.known.insert(address, number);
        number
    }

    fn sum(&mut self, formula: &str, depth: usize) -> Option<f64> {
        let mut factor = |text: &str| match Address::parse(text) {
            Some(address) => self.number(address, depth),
            None => text.trim().parse().ok(),
        };
        formula
            .split('+')
            .map(|term| term.split('*').map(&mut factor).product::<Option<f64>>())
            .sum()
    }
}
