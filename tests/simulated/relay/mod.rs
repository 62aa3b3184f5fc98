//! A host and its guests on a relay, each behind a router.

mod admission;
mod direct;
mod floods;
mod forger;
mod full_streams;
mod nats;
mod pacing;
mod party;
mod reasons;
mod registration;
mod traffic;
