#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| phylocast_fuzz::fuzz_table(
    b"100\t9\t0\tR\t1\troot\n",
    bytes
));
