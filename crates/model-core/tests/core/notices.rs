use std::collections::BTreeSet;

use phylocast_core::NoticeCode;
use utoipa::PartialSchema;

#[test]
fn manual_lists_every_notice_code_and_no_other() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/notices.md");
    let manual = std::fs::read_to_string(path).unwrap();
    let rows = manual.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
    let documented: BTreeSet<String> = rows.map(|(code, _)| code.into()).collect();
    let variants = serde_json::json!(NoticeCode::schema())["enum"].take();
    assert_eq!(documented, serde_json::from_value(variants).unwrap());
}
