//! Draws figures: as pages, and as JSON and CSV. This crate does no I/O, and reads no clock.
//!
//! A page goes one way. [`read`] turns a URL into a [`Request`], and [`question`] says what its page needs.
//! The caller fetches that, and [`draw`] makes the [`Reply`]. Each page is tiles and panels, and every panel
//! has a table, from which its JSON and CSV are made. Templates escape every value, and no page has a script.
//!
//! A [`Sheet`] lays out the one table of `top` or `report`, and a [`Paper`] a statement.

mod advice;
mod chart;
mod export;
mod faults;
mod focus;
mod heat_map;
mod notices;
mod page;
mod pages;
mod parts;
mod pieces;
mod reply;
mod request;
mod sheet;
mod statement;
mod table;
mod unit;
mod workloads;

pub use focus::focus;
pub use heat_map::in_words;
pub use pages::question;
pub use pieces::Pieces;
pub use reply::{Reply, busy, draw, error, read, unreadable};
pub use request::{Format, Request, Visit, is_api, is_page};
pub use sheet::{Column, Sheet, SheetRow};
pub use statement::{Index, Paper};
