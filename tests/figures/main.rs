//! `report`, `top` and `views` against real stores, with figures that are worked out in the comments.

mod bills;
mod definitions;
mod history;
mod input;
mod pages;
mod pages_of_jobs;
mod remote_read;
mod rules;
mod stores;
mod top;
