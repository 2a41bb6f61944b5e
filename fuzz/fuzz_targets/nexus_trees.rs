#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| phylocast_fuzz::fuzz_tree(b"#NEXUS\n", bytes));
