//! The types and logic behind the eight tools, which both sides compile.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Derives what a side needs. The peer's edit loop also exports the type with ts-rs.
macro_rules! types {
    ($($item:item)*) => {$(
        #[derive(Clone, Deserialize, Serialize, JsonSchema)]
        #[cfg_attr(feature = "ts", derive(ts_rs::TS), ts(export))]
        $item
    )*};
}
#[allow(unused_imports, reason = "only the peer declares more types")]
pub(crate) use types;

types! {
    pub struct Order {
        /// What to send.
        #[schemars(length(min = 1, max = 50))]
        pub items: Vec<Item>,
        pub address: Address,
        pub payment: Payment,
        /// A message for the courier.
        pub note: Option<String>,
    }

    pub struct Item {
        #[schemars(length(min = 1, max = 16))]
        pub sku: String,
        #[schemars(range(min = 1, max = 99))]
        pub quantity: u32,
        pub price: f64,
    }

    pub struct Address {
        pub street: String,
        pub city: String,
        #[schemars(pattern(r"^\d{5}$"))]
        pub zip: String,
    }

    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Payment {
        Card { last_digits: String },
        Voucher { code: String },
        Invoice,
    }

    #[derive(Copy, PartialEq)]
    #[serde(rename_all = "snake_case")]
    pub enum Status {
        Open,
        Packed,
        Shipped,
    }

    pub struct Receipt {
        pub total: f64,
        pub status: Status,
        pub city: String,
    }

    pub struct Record {
        pub id: u32,
        #[schemars(length(max = 60))]
        pub name: String,
        pub score: f64,
        pub active: bool,
        pub tags: Vec<String>,
    }

    pub struct Summary {
        pub count: u32,
        pub mean: f64,
    }
}

pub fn receipt(order: Order) -> Receipt {
    let total = order.items.iter().map(|item| f64::from(item.quantity) * item.price).sum();
    let status =
        if matches!(order.payment, Payment::Invoice) { Status::Open } else { Status::Packed };
    Receipt { total, status, city: order.address.city }
}

pub fn summary(records: &[Record]) -> Summary {
    let count = records.len() as u32;
    Summary {
        count,
        mean: records.iter().map(|it| it.score).sum::<f64>() / f64::from(count.max(1)),
    }
}

pub fn record(id: u32) -> Record {
    let tags = vec!["stock".to_owned(), "spring".to_owned()];
    Record {
        id,
        name: format!("Record {id}"),
        score: f64::from(id) * 0.25,
        active: id % 3 == 1,
        tags,
    }
}

pub fn search(query: &str, limit: Option<u32>) -> Vec<Record> {
    (0..100)
        .map(record)
        .filter(|it| it.name.contains(query))
        .take(limit.unwrap_or(10) as usize)
        .collect()
}

pub fn advance(status: Status) -> Result<Status, &'static str> {
    match status {
        Status::Open => Ok(Status::Packed),
        Status::Packed => Ok(Status::Shipped),
        Status::Shipped => Err("The order has shipped already."),
    }
}
