//! Merges scrapes, rolls series up and keeps the GPU ledger.
