//! The rules, alerts, dashboards and autoscalers under `deploy/`, and the config that feeds them.

mod autoscaling;
mod config;
mod dashboards;
mod demo;
mod demo_scrapes;
mod forced_namespace;
mod generator;
mod groups;
mod hand_worked;
mod manual;
mod rules;
mod shipped;
