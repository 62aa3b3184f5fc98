//! The exports of the shared library that `HAWSER_LIBRARY` names.

use std::env;
use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use hawser::ffi::{
    HAWSER_ABI_VERSION, HAWSER_OK, HawserConfig, HawserEvent, HawserHandle, HawserMessage,
    HawserPeer, HawserStatus,
};
use libloading::Library;

type Status = HawserStatus;

pub struct Api {
    pub config_init: unsafe extern "C" fn(*mut HawserConfig, u32, u32) -> Status,
    pub create: unsafe extern "C" fn(*const HawserConfig, *mut HawserHandle) -> Status,
    pub listen: unsafe extern "C" fn(HawserHandle, *const c_char, u16, *mut u16) -> Status,
    pub connect: unsafe extern "C" fn(HawserHandle, *const c_char, u16, *mut HawserPeer) -> Status,
    pub send: unsafe extern "C" fn(HawserHandle, *const HawserMessage, *const u8, u32) -> Status,
    pub send_many: unsafe extern "C" fn(
        HawserHandle,
        *const HawserMessage,
        *const HawserPeer,
        u32,
        *const u8,
        u32,
        *mut Status,
    ) -> Status,
    pub flush: extern "C" fn(HawserHandle) -> Status,
    pub poll_received:
        unsafe extern "C" fn(HawserHandle, *mut HawserEvent, u32, *mut u8, u32, *mut u32) -> Status,
    pub destroy: extern "C" fn(HawserHandle) -> Status,
    last_error: unsafe extern "C" fn(*mut c_char, u32) -> u32,
    pub library: Library,
}

impl Api {
    pub fn get() -> Result<&'static Self> {
        static API: LazyLock<Result<Api>> = LazyLock::new(Api::load);
        API.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn load() -> Result<Self> {
        let path = env::var_os("HAWSER_LIBRARY").context(
            "set HAWSER_LIBRARY to the path of libhawser.so, or run `cargo xtask bench`",
        )?;
        // SAFETY: the user vouches that this is Hawser, and the types are those of its header.
        unsafe {
            let library =
                Library::new(&path).with_context(|| format!("cannot load {}", path.display()))?;
            let version = library.get::<extern "C" fn() -> u32>("hawser_abi_version")?();
            ensure!(version >= HAWSER_ABI_VERSION, "{} has an older ABI", path.display());
            Ok(Self {
                config_init: *library.get("hawser_config_init")?,
                create: *library.get("hawser_create")?,
                listen: *library.get("hawser_listen")?,
                connect: *library.get("hawser_connect")?,
                send: *library.get("hawser_send")?,
                send_many: *library.get("hawser_send_many")?,
                flush: *library.get("hawser_flush")?,
                poll_received: *library.get("hawser_poll_received")?,
                destroy: *library.get("hawser_destroy")?,
                last_error: *library.get("hawser_last_error")?,
                library,
            })
        }
    }

    pub fn check(&self, status: Status) -> Result<()> {
        if status == HAWSER_OK {
            return Ok(());
        }
        let mut text = [0u8; 512];
        // SAFETY: the buffer has the size given.
        unsafe { (self.last_error)(text.as_mut_ptr().cast(), text.len() as u32) };
        Err(anyhow!("{} (status {status})", CStr::from_bytes_until_nul(&text)?.to_string_lossy()))
    }
}
