//! Input that exceeds a limit is rejected before it is loaded into memory.

use phylocast_core::ErrorKind;
use serde_json::json;

use super::containers::build_biom_json;
use super::{TABLE, UploadBuilder, build_qza, compress_gzip, upload_table};

#[track_caller]
fn assert_limit_exceeded(request: UploadBuilder, unit: &str) {
    assert_eq!(request.assert_rejected(unit).kind, ErrorKind::LimitExceeded);
}

/// Concatenates gzip members, which is a cheap way to build a file of `mebibytes` decompressed
/// size.
fn build_gzip_bomb(pattern: &str, mebibytes: usize) -> Vec<u8> {
    compress_gzip(pattern.repeat((1 << 20) / pattern.len()).as_bytes()).repeat(mebibytes)
}

#[test]
fn rejects_decompression_bomb() {
    assert_limit_exceeded(upload_table(build_gzip_bomb("0", 8000)), "bytes in a line");
    assert_limit_exceeded(
        upload_table([compress_gzip(TABLE.as_bytes()), build_gzip_bomb("\n", 8000)].concat()),
        "lines",
    );
    assert_limit_exceeded(
        upload_table(TABLE).tree(build_gzip_bomb("(", 8000)),
        "decompressed bytes",
    );
    assert_limit_exceeded(upload_table(TABLE).tree(build_gzip_bomb("(", 6)), "nodes in a tree");
}

#[test]
fn rejects_archive_with_oversized_declared_entry() {
    let mut archive = build_qza("FeatureTable[Frequency]", "feature-table.biom", TABLE.as_bytes());
    let last_entry = memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap();
    archive[last_entry + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_limit_exceeded(upload_table(archive), "decompressed bytes");
}

#[test]
fn rejects_oversized_declared_dimensions() {
    assert_limit_exceeded(
        upload_table(build_biom_json(json!({"shape": [4_000_000_000u64, 3]}))),
        "rows or columns",
    );
    assert_limit_exceeded(
        upload_table(include_bytes!("fixtures/over-limit.biom.gz")),
        "non-zero abundances",
    );
    upload_table(include_bytes!("fixtures/hollow.biom.gz")).assert_rejected("read limit");
}

#[test]
fn rejects_too_many_columns_and_overlong_ids() {
    assert_limit_exceeded(
        upload_table(format!("OTU{}\n", "\ts".repeat(2_000_001))),
        "rows or columns",
    );
    assert_limit_exceeded(
        upload_table(TABLE).metadata(format!("id{}\n", "\tx".repeat(10_001))),
        "metadata columns",
    );
    assert_limit_exceeded(
        upload_table(TABLE.replace("f2", &"A".repeat(10_001))),
        "line 3, column 1",
    );
    assert_eq!(
        upload_table(TABLE.replace("f2", &"A".repeat(10_000))).build().summarize().n_features,
        3
    );
}
