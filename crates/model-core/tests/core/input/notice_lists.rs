//! The full lists behind notices.

use phylocast_core::dataset::{Dataset, File, ReferenceTree};
use phylocast_core::io::notices::format_notices_tsv;
use phylocast_core::storage::Stored;
use phylocast_core::{Notice, NoticeCode};

use super::{TABLE, upload_table};

#[test]
fn lists_are_stored_but_omitted_from_json() {
    let extra_ids: Vec<String> = (0..9).map(|number| format!("extra{number}")).collect();
    let metadata = format!("id,x\ns1,a\ns2,a\ns3,a\n{},a\n", extra_ids.join(",a\n"));
    let dataset = upload_table(TABLE).metadata(metadata).build();
    let dataset = Dataset::from_bytes(&dataset.to_bytes()).unwrap();
    assert_eq!(dataset.provenance.notices[0].items, extra_ids);
    let summary = serde_json::to_string(&dataset.summarize().notices).unwrap();
    assert!(summary.contains("extra4") && !summary.contains("extra5"), "{summary}");

    let tree = ReferenceTree::from_file(&File::unnamed("((a:1,b):1,c:1);"), None).unwrap();
    assert_eq!(ReferenceTree::from_bytes(&tree.to_bytes()).unwrap().notices[0].items, ["b"]);
}

#[test]
fn tsv_has_one_row_per_item_and_escapes_formulas() {
    let notices = [
        Notice::new(NoticeCode::EmptySamples, "two").with_items(["=1+1", "a\tb"]),
        Notice::new(NoticeCode::RankChosen, "genus"),
    ];
    assert_eq!(
        format_notices_tsv(&notices),
        "code\titem\tmessage\nempty_samples\t\"'=1+1\"\ttwo\nempty_samples\t\"a\tb\"\t\n\
         rank_chosen\t\tgenus\n"
    );
}
