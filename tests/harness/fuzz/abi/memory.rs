//! The caller's memory: never aligned, sometimes null, and watched for writes past its end.

use std::cell::Cell;

use crate::testing::fuzz::script::Script;

const FENCE: [u8; 16] = [0xa5; 16];
/// Past the largest size that a struct may claim.
pub const MAX_STRUCT_SIZE: u32 = 5000;

/// As many bytes as it says, so any call may be given its pointer with its size.
pub struct Buffer {
    /// One byte to spoil the alignment, the contents, and the fence.
    cells: Vec<Cell<u8>>,
    pub size: u32,
    is_null: bool,
}

impl Buffer {
    pub fn exact(bytes: &[u8]) -> Self {
        let cells = [&[0], bytes, &FENCE].concat().into_iter().map(Cell::new).collect();
        Self { cells, size: bytes.len() as u32, is_null: false }
    }

    pub fn new(script: &mut Script<'_>, bytes: &[u8]) -> Self {
        let mut buffer = Self::exact(bytes);
        buffer.is_null = script.one_in(32);
        buffer
    }

    /// NUL-terminated, and now and then not UTF-8.
    pub fn text(script: &mut Script<'_>, text: &str) -> Self {
        let end: &[u8] = if script.one_in(32) { b"\xff\0" } else { b"\0" };
        Self::new(script, &[text.as_bytes(), end].concat())
    }

    /// Room for `count` values.
    pub fn array<T>(script: &mut Script<'_>, count: u32) -> Self {
        Self::new(script, &vec![0; count as usize * size_of::<T>()])
    }

    /// Room for a struct that is passed with its size, which may be that of no version of it.
    pub fn sized<T>(script: &mut Script<'_>) -> Self {
        let size = struct_size::<T>(script);
        Self::array::<u8>(script, size)
    }

    /// A struct of integers, cut or padded to `size`.
    pub fn holding<T: Copy>(script: &mut Script<'_>, value: T, size: u32) -> Self {
        let mut bytes =
            unsafe { std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>()) }
                .to_vec();
        bytes.resize(size as usize, 0);
        Self::new(script, &bytes)
    }

    pub fn pointer<T>(&self) -> *mut T {
        if self.is_null { std::ptr::null_mut() } else { self.cells[1..].as_ptr().cast_mut().cast() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.cells[1..=self.size as usize].iter().map(Cell::get).collect()
    }

    /// Reads an integer, or a struct of them.
    pub fn get<T: Copy>(&self, index: usize) -> T {
        let cells = &self.cells[1 + index * size_of::<T>()..][..size_of::<T>()];
        unsafe { cells.as_ptr().cast::<T>().read_unaligned() }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let fence = self.cells[1 + self.size as usize..].iter().map(Cell::get);
        let is_intact = self.cells[0].get() == 0 && fence.eq(FENCE);
        // A second panic would abort, and hide the first.
        assert!(is_intact || std::thread::panicking(), "a call wrote outside its buffer");
    }
}

pub fn struct_size<T>(script: &mut Script<'_>) -> u32 {
    script.near32(size_of::<T>() as u32) % MAX_STRUCT_SIZE
}

/// Now and then overwrites a few words of a struct of integers.
pub fn tamper<T: Copy>(script: &mut Script<'_>, mut value: T) -> T {
    for _ in 0..script.pick(&[0, 0, 0, 0, 0, 1, 1, 3]) {
        let word = script.below(size_of::<T>() / size_of::<u32>());
        unsafe { (&raw mut value).cast::<u32>().add(word).write_unaligned(script.number() as u32) };
    }
    value
}
