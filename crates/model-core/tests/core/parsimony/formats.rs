use itertools::Itertools;
use phylocast_core::parsimony::formats::{self, MatrixFormat, write_matrix};
use phylocast_core::parsimony::matrix::{CharacterMatrix, DataType};
use phylocast_core::storage::Stored;
use proptest::prelude::*;

use super::{build_nexus, get_notice_codes, parse_matrix};
use crate::support::build_proptest_config;

const MORPHOLOGY: &str = ">Big_cat\n01?2\n>Dog\n1{01}-0\n>Eel\n0111\n";
const MORPHOLOGY_ENCODINGS: [&str; 16] = [
    "#NEXUS\nbegin dat; dim nt=3 nch=4; form data=stand miss=* sym=\"012\" inter=n;\n\
     matrix\nBig_cat 01*2\nDog 1{01}-0\nEel 0111\n; end; begin paup; opt gapm=miss deft=unord; end;",
    "#NEXUS\nbegin taxa; title one; dimensions ntax=3; taxlabels Big_cat Dog Eel; end;\n\
     begin taxa; title two; dimensions ntax=1; taxlabels Flea; end;\nbegin characters;\n\
     link taxa=ONE; dimensions nchar=4; matrix\n1 01?2\n2 1{01}-0\n3 0111\n; end;",
    "taxonomy=; xread 4 3\nBig_cat_@Felidae_Felis 01?2\nDog@Canidae 1[01]-0 Eel 0111\n;",
    "taxon,a,Notes,b,c,d\nBig_cat,0,see text,1,Unknown,2\nDog,1,,0/1,inapplicable,0\nEel,0,new,1,1,1\n",
    "#NEXUS\nbegin data; dimensions nchar=4; matrix Big_cat 01?2 Dog 1{01} -0 Eel 0111; end;\n\
     begin assumptions; TYPESET * UNTITLED (CHARACTERS = 'a b') = unord: 1 - 4; end;",
    "#NEXUS [a [nested] comment; really]\nBEGIN TAXA; DIMENSIONS NTAX=3;\n\
     TAXLABELS 'Big cat' Dog Eel; END;\nBEGIN CHARACTERS; DIMENSIONS NCHAR = 4;\n\
     FORMAT SYMBOLS=\"0~2\" MISSING=* GAP=- MATCHCHAR=.;\nMATRIX\n\
     Big_cat 01*2\nDog 1(0,1) [it's odd] -0\n3 ..11;\nENDBLOCK;",
    "#nexus\r\nbegin data;\r\ndimensions ntax=3 nchar=4; format interleave equate=\"P={0 1}\" \
     symbols=\"012\";\r\nmatrix\r\nBig_cat 01\r\nDog 1P\r\nEel 01\r\n\r\nBig_cat ?2\r\nEel 11\r\n\
     Dog -0\r\n;\r\nend;\r\n",
    "\u{feff}#NEXUS\rbegin data; dimensions nchar=4;\rmatrix\rBig_cat\r01\r?2\rDog 1 {0 1} - 0\r\
     Eel\t0111\r;\rend;",
    "3 4\nBig_cat 01?2\nDog 1{01}-0\nEel 0111\n",
    " 3 4\nBig_cat   01\n?2\nDog       1{01}\n-0\nEel       01\n11\n",
    "nstates 8;\nxread 'a title; with a semicolon' 4 3\nBig_cat 01?2\nDog 1[01]-0\nEel 0111\n;\nproc/;",
    "xread\n4 3\n&[num]\nBig_cat 01\nDog 1[01]\nEel 01\n&[num]\nEel 11\nDog -0\nBig_cat ?2\n;",
    "taxon,a,b,c,d\nBig_cat,0,1,?,2\nDog,1,0/1,-,0\nEel,0,1,1,1\n",
    "My matrix;;;;\n\n;a;b;c;d\n\"Big_cat\"; 0;1;NA;2.0\nDog;1;{01};-;0.0\n;;;;\nEel;0;1;1;1.0\n",
    "a\tb\tc\td\nBig_cat\t0\t1\t\t2\nDog\t1\t0&1\t-\t0\nEel\t0\t1\t1\t1\n",
    ",name,a,b,c,d\n0,Big_cat,0,1,?,2\n1,Dog,1,\"(0,1)\",-,0\n2,Eel,0,1,1,1\n",
];

fn convert_to_fasta(text: &str) -> String {
    write_matrix(&parse_matrix(text), MatrixFormat::Fasta).unwrap()
}

fn collect_notice_codes(text: &str) -> String {
    let mut notices = Vec::new();
    formats::read_matrix(text.as_bytes(), &mut notices).unwrap();
    get_notice_codes(&notices).iter().join(" ")
}

#[test]
fn all_encodings_parse_to_the_same_matrix() {
    for text in MORPHOLOGY_ENCODINGS {
        assert_eq!(convert_to_fasta(text), MORPHOLOGY, "{text}");
    }
    assert_eq!(collect_notice_codes(MORPHOLOGY), "gaps_as_missing polymorphism_as_uncertainty");
}

#[test]
fn infers_sequence_data_type() {
    let expected = ">Long namedACGT\n>b\nAR?T\n>c\nT-GT\n".replace("named", "named\n");
    for text in [
        ">Long named\nac\ngu\n\n>b\nARNT\n>c\nT-GT",
        "3 4\nLong namedAC\nb         AR\nc         T-\n\nGT\nN.\nGT\n",
        "name,1,2,3,4\nLong named,a,c,g,t\nb,a,r,n,t\nc,t,-,g,t\n",
    ] {
        assert_eq!(convert_to_fasta(text), expected, "{text}");
    }
    let data_type = |text| parse_matrix(text).characters()[0].data_type;
    assert_eq!(data_type(">a\nMKVLX\n>b\nMKILE\n>c\nMRVLE\n"), DataType::Protein);
    assert_eq!(data_type(">a\nABAC\n>b\nABBA\n>c\nCADA\n"), DataType::Standard);
    assert_eq!(convert_to_fasta("3 2\na 0P\nb 1B\nc 10\n"), ">a\n0{01}\n>b\n1{01}\n>c\n10\n");
}

#[test]
fn csv_states_may_be_words() {
    let matrix = parse_matrix("taxon,colour,wings\na,red,N\nb,Blue,Y\nc,RED/blue,N\n");
    assert_eq!(matrix.characters()[0].label, "colour");
    assert_eq!(matrix.characters()[0].states, ["Blue", "red"]);
    assert_eq!(matrix.characters()[1].states, ["N", "Y"]);
    assert_eq!(collect_notice_codes("t,colour\na,red\nb,red.\nc,rde\n"), "states_of_one_taxon");
    assert_eq!(parse_matrix("a,0,0,1\nb,0,1,1\nc,1,1,0\n").taxon_count(), 3);
}

#[test]
fn ccode_orders_weights_and_excludes() {
    let matrix = parse_matrix(
        "xread 4 3\na 0000\nb 1111\nc 2222\n;\ncc + 0.1 * /3 1 * ] 2;\ncnames {3 tail;;",
    );
    let settings = matrix.characters().iter().map(|c| (c.number, c.is_ordered, c.weight));
    assert_eq!(settings.collect::<Vec<_>>(), [(1, true, 1), (2, true, 3), (4, false, 1)]);
    assert_eq!(matrix.characters()[2].label, "tail");
}

#[test]
fn reports_ignored_commands() {
    let rows = ["00", "11", "22"];
    assert_eq!(
        collect_notice_codes(&build_nexus(&rows, "wtset spare = 2: 1;")),
        "commands_not_applied"
    );
    assert_eq!(
        collect_notice_codes(&build_nexus(&rows, "end; begin paup; delete t0;")),
        "commands_not_applied"
    );
    assert_eq!(
        collect_notice_codes(&build_nexus(&rows, "end; begin mrbayes; ctype ordered: 1;")),
        "ordered_characters"
    );
    let undeclared = build_nexus(&rows, "").replace("standard", "standard symbols=\"01\"");
    assert_eq!(collect_notice_codes(&undeclared), "undeclared_states");
    assert_eq!(collect_notice_codes("piwe=3; xread 1 3\na 0\nb 1\nc 1\n;"), "commands_not_applied");
}

#[test]
fn parse_errors_include_cause_and_position() {
    let valid_nexus = build_nexus(&["00", "11", "22"], "");
    let build_with_assumptions = |assumptions| build_nexus(&["00", "11", "22"], assumptions);
    let many_states: Vec<String> = ('0'..='9').chain('A'..='W').map(String::from).collect();
    let cases: &[(&str, &str)] = &[
        ("", "the file is empty"),
        ("((a,b),c);", "not a character matrix"),
        (
            &valid_nexus.replace("t1 11", "t1 1"),
            "line 5, column 1: taxon 't1' has 1 characters, not 2",
        ),
        (
            &valid_nexus.replace("t1 11", "t1 1%"),
            "line 5, column 5: taxon 't1' has '%' for character 2",
        ),
        (&valid_nexus.replace("t1 11", "t0 11"), "line 5, column 1: taxon 't0' appears twice"),
        (&valid_nexus.replace("nchar", "ntax=4 nchar"), "NTAX is 4, but the matrix has 3"),
        (&valid_nexus.replace("nchar=2", "nchar=99999999999"), "limit of 200000 characters"),
        (&valid_nexus.replace("standard", "continuous"), "DATATYPE 'continuous' is not supported"),
        (&valid_nexus.replace("standard", "standard transpose"), "'TRANSPOSE' is not supported"),
        (
            &valid_nexus[..valid_nexus.find("t2").unwrap()],
            "the file ends before the ';' that ends 'matrix'",
        ),
        (&valid_nexus.repeat(2), "a second matrix"),
        (&build_with_assumptions("typeset * t = dollo: 1;"), "'dollo' is not supported"),
        (&build_with_assumptions("wtset * w = 0.5: 1;"), "the weight '0.5' is not an integer"),
        (&build_with_assumptions("exset * e = 3;"), "characters from 1 to 2"),
        (&build_with_assumptions("charset a = a; exset * e = a;"), "circular"),
        (&build_with_assumptions("options gapmode=newstate;"), "gaps as a state are not supported"),
        (&build_nexus(&many_states, ""), "character 1 has more than 32 states"),
        (">a\nACGT\n>b\nACG\n>c\nACGT\n", "line 3, column 1: taxon 'b' has 3 characters, not 4"),
        (">a\nACGT\n>b\nACGT\n", "at least 3 taxa"),
        ("4 2\na 01\nb 01\nc 11\n", "declares 4 taxa, but 3 follow"),
        ("3 2\na 01\nb 011\nc 11\n", "taxon 'b' has 3 characters, not 2"),
        ("xread 1 3\n&[cont]\na 0.5\nb 1\nc 1\n;", "continuous"),
        ("xread 1 3\na 0\nb 1\nc 1\n; ccode (0;", "Sankoff"),
        ("t,x,y\n\na,0,1\nb,1.5,1\nc,1,1\n", "line 4, column 2: '1.5' is not a discrete state"),
        (
            "t,x,y\na,0,1\nb,#DIV/0!,1\nc,1,1\n",
            "line 3, column 2: '#DIV/0!' is text in a numeric column",
        ),
        ("t,x,y\na,0,1\nb,1,1\nc,1,1\nTotal,2,3\n", "line 5, column 1: 'Total' is a summary"),
        ("t,x,y\na,0,1\nb,1\nc,1,1\n", "line 3: the row has 2 cells, but most have 3"),
    ];
    for (text, expected) in cases {
        let error = formats::read_matrix(text.as_bytes(), &mut Vec::new()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}\n{text}");
    }
}

#[test]
fn written_matrix_round_trips() {
    let unweighted_matrix = parse_matrix(MORPHOLOGY);
    for format in [MatrixFormat::Nexus, MatrixFormat::Phylip, MatrixFormat::Tnt, MatrixFormat::Csv]
    {
        assert_eq!(
            convert_to_fasta(&write_matrix(&unweighted_matrix, format).unwrap()),
            MORPHOLOGY,
            "{format:?}"
        );
    }
    let assumptions = "typeset * t = ord: 1; wtset * w = 4: 2-3;";
    let mixed = build_nexus(&["01AR", "2{01}CN", "3-T-"], assumptions)
        .replace("standard", "mixed(standard:1-2,dna:3-4)");
    let convert_to_nexus =
        |text: &str| write_matrix(&parse_matrix(text), MatrixFormat::Nexus).unwrap();
    assert!(convert_to_nexus(&mixed).contains("2{01}C?"));
    for format in [MatrixFormat::Nexus, MatrixFormat::Tnt] {
        assert_eq!(
            convert_to_nexus(&write_matrix(&parse_matrix(&mixed), format).unwrap()),
            convert_to_nexus(&mixed)
        );
    }
    assert!(
        write_matrix(&parse_matrix(&mixed), MatrixFormat::Phylip)
            .unwrap_err()
            .cause
            .contains("weights")
    );
    let bytes = parse_matrix(&mixed).to_bytes();
    assert_eq!(CharacterMatrix::from_bytes(&bytes).unwrap(), parse_matrix(&mixed));
}

#[test]
fn csv_output_escapes_formulas() {
    let csv =
        write_matrix(&parse_matrix(">=1+1\n0\n>a,\"b\n1\n>c\n1\n"), MatrixFormat::Csv).unwrap();
    assert_eq!(csv, "taxon,character_1\n\"'=1+1\",0\n\"a,\"\"b\",1\nc,1\n");
}

proptest! {
    #![proptest_config(build_proptest_config(20_000))]

    #[test]
    fn corrupted_input_is_rejected_or_round_trips(
        sample in prop::sample::select(&MORPHOLOGY_ENCODINGS[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, "[-09é \n;,'\"=~&#*.(){}\\[\\]]{0,2}"), 1..4),
    ) {
        let mut text: Vec<char> = sample.chars().collect();
        for (position, removed_count, inserted) in edits {
            let start = position.index(text.len() + 1);
            text.splice(start..text.len().min(start + removed_count), inserted.chars());
        }
        if let Ok(matrix) = formats::read_matrix(String::from_iter(text).as_bytes(), &mut Vec::new()) {
            let reparsed = parse_matrix(&write_matrix(&matrix, MatrixFormat::Nexus).unwrap());
            prop_assert_eq!((reparsed.taxa(), reparsed.character_count()), (matrix.taxa(), matrix.character_count()));
        }
    }
}
