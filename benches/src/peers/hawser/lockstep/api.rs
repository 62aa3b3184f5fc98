//! The exports that only frame sync needs, so that a library without them can run the rest.

use std::ffi::c_char;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use hawser::Stats;
use hawser::ffi::{
    HawserFrame, HawserHandle as Handle, HawserInput, HawserLink, HawserPass, HawserPeer as Peer,
    HawserStatus as Status, HawserTokenRequest,
};
use hawser::lockstep::LockstepStats;

use crate::peers::hawser::api::Api;

type IssueToken = unsafe extern "C" fn(
    *const HawserTokenRequest,
    u32,
    *const u8,
    u32,
    *mut u8,
    u32,
    *mut u32,
) -> Status;
type JoinMatch =
    unsafe extern "C" fn(Handle, *const c_char, u16, *const u8, u32, u32, *mut Peer) -> Status;
type ReadFrame = unsafe extern "C" fn(
    *const u8,
    u32,
    *mut HawserFrame,
    u32,
    *mut HawserInput,
    u32,
    *mut u32,
) -> Status;

pub struct LockstepApi {
    pub generate_key: unsafe extern "C" fn(*mut u8) -> Status,
    pub server_key: unsafe extern "C" fn(Handle, *mut u8) -> Status,
    pub write_pass: unsafe extern "C" fn(*const HawserPass, u32, *mut u8, u32, *mut u32) -> Status,
    pub issue_token: IssueToken,
    pub join_match: JoinMatch,
    pub send_input: unsafe extern "C" fn(Handle, Peer, *const u8, u32) -> Status,
    pub read_frame: ReadFrame,
    pub set_link: unsafe extern "C" fn(Handle, *const HawserLink, u32) -> Status,
    pub stats: unsafe extern "C" fn(Handle, Peer, *mut Stats, u32) -> Status,
    pub lockstep_stats: unsafe extern "C" fn(Handle, *mut LockstepStats, u32) -> Status,
}

impl LockstepApi {
    pub fn get() -> Result<&'static Self> {
        static API: LazyLock<Result<LockstepApi>> = LazyLock::new(LockstepApi::load);
        API.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn load() -> Result<Self> {
        let library = &Api::get()?.library;
        // SAFETY: the types are those of the header, and the library is never unloaded.
        unsafe {
            Ok(Self {
                join_match: *library
                    .get("hawser_join_match")
                    .context("the library has no frame sync")?,
                generate_key: *library.get("hawser_generate_key")?,
                server_key: *library.get("hawser_server_key")?,
                write_pass: *library.get("hawser_write_pass")?,
                issue_token: *library.get("hawser_issue_token")?,
                send_input: *library.get("hawser_send_input")?,
                read_frame: *library.get("hawser_read_frame")?,
                set_link: *library.get("hawser_set_link")?,
                stats: *library.get("hawser_stats")?,
                lockstep_stats: *library.get("hawser_lockstep_stats")?,
            })
        }
    }
}

pub fn size<T>(value: &T) -> u32 {
    size_of_val(value) as u32
}
