//! Finds bytes in text.
//!
//! On x86-64, `memchr`'s plain functions first ask the processor for its features, which takes 30 µs in a virtual
//! machine. Every such processor has SSE2, and most of our searches end within its width.

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub use memchr::{memchr, memchr2, memchr3, memrchr};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub use sse2::*;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2 {
    use memchr::arch::x86_64::sse2::memchr::{One, Three, Two};

    pub fn memchr(a: u8, text: &[u8]) -> Option<usize> {
        One::new(a)?.find(text)
    }

    pub fn memchr2(a: u8, b: u8, text: &[u8]) -> Option<usize> {
        Two::new(a, b)?.find(text)
    }

    pub fn memchr3(a: u8, b: u8, c: u8, text: &[u8]) -> Option<usize> {
        Three::new(a, b, c)?.find(text)
    }

    pub fn memrchr(a: u8, text: &[u8]) -> Option<usize> {
        One::new(a)?.rfind(text)
    }
}
