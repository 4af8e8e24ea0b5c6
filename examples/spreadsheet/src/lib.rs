//! A workbook with undo. The page uses it as a class, and agents use the same methods as tools.

mod formula;

use schemars::JsonSchema;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use webmcp_tool::{webmcp_tool, webmcp_tools};

use self::formula::{Address, COLUMNS, Cells, MOST_ROWS, Values};

#[wasm_bindgen]
#[derive(Default)]
pub struct Workbook {
    cells: Cells,
    /// For each edit, what its cells held before.
    undo: Vec<Vec<(Address, String)>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Range {
    /// How many rows the whole workbook has.
    total_rows: usize,
    can_undo: bool,
    rows: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
pub struct Row {
    number: usize,
    /// Columns A to E.
    cells: [Cell; COLUMNS],
}

#[derive(Serialize, JsonSchema)]
pub struct Cell {
    /// What was typed.
    input: String,
    /// What is shown.
    value: String,
}

/// The workbook that the person has in front of them.
#[webmcp_tools(pub Book)]
#[wasm_bindgen]
impl Workbook {
    /// Opens what `toBytes` gave, or with nothing an empty workbook.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Option<Vec<u8>>) -> Result<Self, JsError> {
        let cells = bytes.map_or(Ok(Cells::new()), |bytes| serde_json::from_slice(&bytes))?;
        Ok(Self { cells, undo: Vec::new() })
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Result<Vec<u8>, JsError> {
        Ok(serde_json::to_vec(&self.cells)?)
    }

    /// Puts text, a number or a formula in a cell.
    #[webmcp_tool(idempotent)]
    #[wasm_bindgen(js_name = setCell)]
    pub fn set_cell(
        &mut self,
        /// Such as `B12`.
        cell: &str,
        /// A formula adds and multiplies numbers and cells, as in `=A1*2+B1`.
        #[schemars(length(max = 1000))]
        input: String,
    ) -> Result<(), String> {
        let address = Address::parse(cell)
            .ok_or_else(|| format!("There is no cell {cell}. They go from A1 to E{MOST_ROWS}."))?;
        self.edit([(address, input)]);
        Ok(())
    }

    /// Takes back the last edit, whoever made it. Says whether there was one.
    #[webmcp_tool]
    pub fn undo(&mut self) -> bool {
        let Some(edit) = self.undo.pop() else { return false };
        for (address, input) in edit.into_iter().rev() {
            self.replace(address, input);
        }
        true
    }

    /// Reads rows, with the values of their formulas.
    #[webmcp_tool(read_only)]
    pub fn read_range(
        &self,
        /// The number of the first row.
        #[schemars(range(min = 1, max = MOST_ROWS))]
        first: usize,
        /// How many rows to read.
        #[schemars(range(max = 200))]
        count: usize,
    ) -> Range {
        let mut values = Values::new(&self.cells);
        let row = |number: usize| {
            let cell = |column| {
                let address = Address { row: number - 1, column };
                Cell { input: address.input(&self.cells).to_owned(), value: values.shown(address) }
            };
            Row { number, cells: std::array::from_fn(cell) }
        };
        let rows = (first..=MOST_ROWS).take(count).map(row).collect();
        Range { total_rows: self.cells.len(), can_undo: !self.undo.is_empty(), rows }
    }

    /// Copies another workbook's cells over these, as one edit.
    #[wasm_bindgen(js_name = copyFrom)]
    pub fn copy_from(&mut self, other: &Workbook) {
        let all = (0..other.cells.len()).flat_map(Address::of_row);
        self.edit(all.map(|address| (address, address.input(&other.cells).to_owned())));
    }

    /// Adds rows of made-up orders, as one edit.
    #[wasm_bindgen(js_name = addSample)]
    pub fn add_sample(&mut self, count: usize) {
        let rows = (self.cells.len()..MOST_ROWS).take(count).flat_map(|row| {
            let number = row + 1;
            let inputs = [
                format!("Order {number:06}"),
                format!("Crates of spare parts for warehouse {}", row % 97),
                (row % 9 + 1).to_string(),
                format!("{}.5", row % 40),
                format!("=C{number}*D{number}"),
            ];
            Address::of_row(row).zip(inputs)
        });
        self.edit(rows);
    }

    /// An edit that changes nothing leaves nothing to undo, so repeating one is harmless.
    fn edit(&mut self, changes: impl IntoIterator<Item = (Address, String)>) {
        let mut before = Vec::new();
        for (address, input) in changes {
            if address.input(&self.cells) != input {
                before.push((address, self.replace(address, input)));
            }
        }
        if !before.is_empty() {
            self.undo.push(before);
        }
    }

    fn replace(&mut self, Address { row, column }: Address, input: String) -> String {
        if row >= self.cells.len() {
            self.cells.resize_with(row + 1, Default::default);
        }
        let old = std::mem::replace(&mut self.cells[row][column], input);
        while self.cells.pop_if(|last| last.iter().all(String::is_empty)).is_some() {}
        old
    }
}
