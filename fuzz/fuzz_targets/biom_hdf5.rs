#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| phylocast_fuzz::fuzz_table(b"\x89HDF\r\n\x1a\n", bytes));
