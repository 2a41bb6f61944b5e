//! Property: a table that is written in any tool's layout reads back to the same abundances.

use itertools::Itertools;
use phylocast_core::dataset::File;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{create_named_file, to_dense, upload_tables};
use crate::support::build_proptest_config;

const RANK_NAMES: [&str; 7] =
    ["superkingdom", "phylum", "class", "order", "family", "genus", "species"];
const RANK_LETTERS: [char; 7] = ['d', 'p', 'c', 'o', 'f', 'g', 's'];

/// A row of a taxonomy in preorder.
struct Taxon {
    taxid: usize,
    names: Vec<String>,
    /// Per sample, the reads of the whole clade.
    reads: Vec<u32>,
}

impl Taxon {
    fn get_depth(&self) -> usize {
        self.names.len() - 1
    }

    fn get_name(&self) -> &str {
        &self.names[self.get_depth()]
    }

    /// `underscores` follow each rank's letter; without them there are no prefixes.
    fn format_lineage(&self, separator: &str, underscores: &str) -> String {
        let format_name = |(name, letter): (&String, char)| match underscores {
            "" => name.clone(),
            _ => format!("{letter}{underscores}{name}"),
        };
        self.names.iter().zip(RANK_LETTERS).map(format_name).join(separator)
    }
}

#[derive(Debug)]
struct Study {
    /// Per species and sample.
    counts: Vec<Vec<u32>>,
    /// Per sample.
    unclassified: Vec<u32>,
}

impl Study {
    fn build_taxa(&self) -> Vec<Taxon> {
        let mut taxa: Vec<Taxon> = Vec::new();
        for (species, counts) in self.counts.iter().enumerate() {
            let mut names = vec!["Bacteria".to_owned()];
            names.extend((1..5).map(|depth| format!("T{depth}n{}", species / 4)));
            names.extend([format!("G{}", species / 2), format!("G{} sp{species}", species / 2)]);
            for depth in 0..names.len() {
                match taxa.iter_mut().find(|taxon| taxon.names == names[..=depth]) {
                    Some(taxon) => taxon.reads.iter_mut().zip(counts).for_each(|(a, b)| *a += b),
                    None => {
                        let names = names[..=depth].to_vec();
                        taxa.push(Taxon { taxid: taxa.len() + 2, names, reads: counts.clone() });
                    }
                }
            }
        }
        taxa
    }

    /// One file with a column per sample. `format_row` returns the cells before the abundances.
    fn write_wide(
        &self,
        headings: &str,
        unclassified_cells: &str,
        format_row: impl Fn(&Taxon) -> Option<String>,
    ) -> Vec<File> {
        let samples = (0..self.unclassified.len()).map(|sample| format!("s{sample}")).join("\t");
        let unclassified = self.unclassified.iter().join("\t");
        let mut text = format!("{headings}\t{samples}\n{unclassified_cells}\t{unclassified}\n");
        for taxon in self.build_taxa() {
            let reads = taxon.reads.iter().join("\t");
            text.extend(format_row(&taxon).map(|cells| format!("{cells}\t{reads}\n")));
        }
        vec![File::unnamed(text)]
    }

    /// One file per sample. In the templates, `{n}` is the reads, `{total}` the classified reads
    /// and `{sample}` the sample id.
    fn write_profiles(
        &self,
        start: &str,
        format_row: impl Fn(&Taxon) -> Option<String>,
    ) -> Vec<File> {
        let taxa = self.build_taxa();
        let write_sample = |(sample, unclassified): (usize, &u32)| {
            let mut text = start.replace("{n}", &unclassified.to_string());
            for taxon in &taxa {
                let reads = taxon.reads[sample].to_string();
                text.extend(format_row(taxon).map(|row| row.replace("{n}", &reads) + "\n"));
            }
            let text = text.replace("{total}", &taxa[0].reads[sample].to_string());
            create_named_file(
                &format!("s{sample}.txt"),
                &text.replace("{sample}", &format!("s{sample}")),
            )
        };
        self.unclassified.iter().enumerate().map(write_sample).collect()
    }

    fn write_all_layouts(&self) -> Vec<(&'static str, Vec<File>)> {
        let if_species = |taxon: &Taxon, row: String| (taxon.get_depth() == 6).then_some(row);
        let indent = |taxon: &Taxon| "  ".repeat(taxon.names.len()) + taxon.get_name();
        let get_code = |taxon: &Taxon| RANK_LETTERS[taxon.get_depth()].to_ascii_uppercase();
        let get_rank = |taxon: &Taxon| RANK_NAMES[taxon.get_depth()];
        let write_lineages = |separator, underscores| {
            self.write_wide("clade_name", "UNCLASSIFIED", |t| {
                Some(t.format_lineage(separator, underscores))
            })
        };
        let write_taxpasta = |min_depth| {
            self.write_wide("taxonomy_id\tname\trank", "0\t\t", |t| {
                (t.get_depth() >= min_depth)
                    .then(|| format!("{}\t{}\t{}", t.taxid, t.get_name(), get_rank(t)))
            })
        };
        vec![
            ("MetaPhlAn merged", write_lineages("|", "__")),
            ("MetaPhlAn GTDB", write_lineages(";", "__")),
            ("single underscores", write_lineages("|", "_")),
            ("LEfSe", write_lineages("|", "")),
            ("taxpasta, species", write_taxpasta(6)),
            ("taxpasta, cumulative", write_taxpasta(0)),
            ("QIIME 2 collapsed", self.write_wide("#OTU ID", "Unassigned;__", |t| if_species(t, t.format_lineage(";", "__")))),
            ("mOTUs", self.write_wide("#mOTU\tconsensus_taxonomy\tNCBI_tax_id", "-1\t-1\tNA", |t| {
                if_species(t, format!("ref_mOTU_{0}\t{1}\t{0}", t.taxid, t.get_name()))
            })),
            ("ampliseq", self.write_wide("ID\tGenus\tSpecies_exact\tconfidence", "Unassigned\t\t\t0.5", |t| {
                if_species(t, format!("asv{}\t{}\t\t0.97", t.taxid, t.names[t.get_depth().min(5)]))
            })),
            ("HUMAnN", self.write_profiles("# Pathway\t{sample}\nUNMAPPED\t{n}\n", |t| {
                if_species(t, format!("PWY-{0}\t{{n}}\nPWY-{0}|g__A.s__A_b\t{{n}}", t.taxid))
            })),
            ("Kraken 2", self.write_profiles("1\t{n}\t{n}\tU\t0\tunclassified\n9\t{total}\t0\tR\t1\troot\n", |t| {
                Some(format!("1\t{{n}}\t0\t{}\t{}\t{}", get_code(t), t.taxid, indent(t)))
            })),
            ("Kraken 2, GTDB", self.write_profiles("1\t{n}\t{n}\tU\t0\tunclassified\n9\t{total}\t0\t\t1\troot\n", |t| {
                let name = format!("{}__{}", RANK_LETTERS[t.get_depth()], t.get_name());
                let depth = t.names.len();
                Some(format!("1\t{{n}}\t0\tR{depth}\t{}\t{}{name}", t.taxid, "  ".repeat(depth)))
            })),
            ("KrakenUniq", self.write_profiles(
                "%\treads\ttaxReads\tkmers\tdup\tcov\ttaxID\trank\ttaxName\n\
                 1\t{n}\t{n}\t5\t1\tNA\t0\tno rank\tunclassified\n9\t{total}\t0\t5\t1\tNA\t1\tno rank\troot\n",
                |t| Some(format!("1\t{{n}}\t0\t5\t1\t0.1\t{}\t{}\t{}", t.taxid, get_rank(t), indent(t))),
            )),
            ("Bracken", self.write_profiles(
                "name\ttaxonomy_id\ttaxonomy_lvl\tadded_reads\tnew_est_reads\nHomo sapiens\t9606\tS\t0\t{n}\n",
                |t| if_species(t, format!("{}\t{}\tS\t1\t{{n}}", t.get_name(), t.taxid)),
            )),
            ("Kaiju", self.write_profiles(
                "file\tpercent\treads\ttaxon_id\ttaxon_name\n{sample}\t1\t{n}\tNA\tunclassified\n\
                 {sample}\t0\t0\tNA\tcannot be assigned to a (non-viral) species\n",
                |t| if_species(t, format!("{{sample}}\t1.5\t{{n}}\t{}\t{}", t.taxid, t.get_name())),
            )),
            ("Emu", self.write_profiles("tax_id\tabundance\tlineage\testimated counts\nunmapped\t0.0\t\t{n}\n", |t| {
                if_species(t, format!("{}\t0.1\t{};\t{{n}}.0", t.taxid, t.format_lineage(";", "")))
            })),
            ("sylph", self.write_profiles(
                "Sample_file\tGenome_file\tTaxonomic_abundance\tSequence_abundance\tAdjusted_ANI\n\
                 {sample}\tunknown\t{n}\t1\t99\n",
                |t| if_species(t, format!("{{sample}}\tg{}.fa\t{{n}}\t2\t98.5", t.taxid)),
            )),
            ("sylph-tax", self.write_profiles(
                "#SampleID\t{sample}\tTaxonomies_used:x\nclade_name\trelative_abundance\tsequence_abundance\t\
                 ANI (if strain-level)\nNO_TAXONOMY\t{n}\t1\tNA\nNO_TAXONOMY|t__g.fa\t{n}\t1\t99\n",
                |t| Some(format!("{}\t{{n}}\t1\tNA", t.format_lineage("|", "__"))),
            )),
            ("MetaPhlAn with read statistics", self.write_profiles(
                "#mpa_v4\n#SampleID\t{sample}\n#estimated_reads_mapped_to_known_clades:9\n\
                 #clade_name\tclade_taxid\trelative_abundance\tcoverage\treads\nUNKNOWN\t-1\t{n}\t-\t1\n",
                |t| Some(format!("{}\t2|5\t{{n}}\t0.5\t7", t.format_lineage("|", "__"))),
            )),
        ]
    }
}

prop_compose! {
    /// The first species has reads in every sample.
    fn arbitrary_study()(sample_count in 1..5usize)(
        first_species in vec(1..5000u32, sample_count),
        other_species in vec(vec(prop_oneof![Just(0), 1..5000u32], sample_count), 1..9),
        unclassified in vec(0..5000u32, sample_count),
    ) -> Study {
        Study { counts: [vec![first_species], other_species].concat(), unclassified }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(16))]

    #[test]
    fn every_layout_reads_back_the_same_abundances(study in arbitrary_study()) {
        let sample_count = study.unclassified.len();
        let get_counts = |sample: usize| study.counts.iter().map(|row| f64::from(row[sample])).collect_vec();
        let expected = (0..sample_count).map(get_counts).collect_vec();
        let expected_unassigned = study.unclassified.iter().map(|&reads| f64::from(reads)).collect_vec();
        let expected_ids = (0..sample_count).map(|sample| format!("s{sample}")).collect_vec();
        for (layout, files) in study.write_all_layouts() {
            let result = upload_tables(files).try_build();
            let table = result.unwrap_or_else(|error| panic!("{layout}: {error}")).table;
            prop_assert_eq!(&table.sample_ids, &expected_ids, "{}", layout);
            prop_assert_eq!(&to_dense(&table), &expected, "{}", layout);
            prop_assert_eq!(&table.unassigned, &expected_unassigned, "{}", layout);
        }
    }
}
