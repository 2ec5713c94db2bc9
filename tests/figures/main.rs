//! `report`, `top` and `views` against real stores, with figures that are worked out in the comments.

mod access;
mod bills;
mod cache;
mod coverage;
mod credentials;
mod definitions;
mod floods;
mod habits;
mod history;
mod input;
mod login;
mod pages;
mod pages_of_jobs;
mod prices;
mod recording;
mod remote_read;
mod rules;
mod scrapes;
mod stores;
mod timelines;
mod top;
