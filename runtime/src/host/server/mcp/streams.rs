//! Takes the process's standard input and output, so that only the protocol uses them.
//!
//! Anything else that prints, in this process or in a child, then reaches standard error, and
//! anything that reads finds the input empty.

use std::fs::File;
use std::io::{self, stderr, stdin, stdout};

/// Gives the real input and output, which children do not inherit.
#[cfg(unix)]
pub(super) fn take() -> io::Result<[File; 2]> {
    use std::os::fd::AsFd as _;

    let real = [stdin().as_fd().try_clone_to_owned()?, stdout().as_fd().try_clone_to_owned()?];
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(stderr())?;
    Ok(real.map(File::from))
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "std cannot change a standard handle")]
pub(super) fn take() -> io::Result<[File; 2]> {
    use std::os::windows::io::{AsHandle as _, AsRawHandle as _, IntoRawHandle as _, RawHandle};

    const STD_INPUT_HANDLE: u32 = -10_i32 as u32;
    const STD_OUTPUT_HANDLE: u32 = -11_i32 as u32;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetStdHandle(which: u32, handle: RawHandle) -> i32;
    }

    let real =
        [stdin().as_handle().try_clone_to_owned()?, stdout().as_handle().try_clone_to_owned()?];
    let empty = File::open("NUL")?.into_raw_handle();
    for (which, handle) in
        [(STD_INPUT_HANDLE, empty), (STD_OUTPUT_HANDLE, stderr().as_raw_handle())]
    {
        // SAFETY: both handles stay open for as long as the process runs.
        if unsafe { SetStdHandle(which, handle) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(real.map(File::from))
}
