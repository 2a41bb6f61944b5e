//! Checks the imports among the source files of the crate, excluding their unit tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The top-level modules. Each may import only itself and earlier ones.
const LAYERS: [&str; 20] = [
    "error",
    "notice",
    "progress",
    "numeric",
    "data",
    "io",
    "dataset",
    "metrics",
    "model_selection",
    "calibration",
    "engines",
    "learners",
    "preprocessing",
    "model",
    "training",
    "distance_job",
    "simulate",
    "parsimony",
    "allowlist",
    "storage",
];

/// The top-level modules whose files must have no import cycle.
const ACYCLIC_LAYERS: [&str; 6] =
    ["numeric", "io", "dataset", "model_selection", "engines", "learners"];

/// The segments of a path. An absolute path omits the leading `crate`.
type ItemPath = Vec<String>;

/// Maps each module to the modules that define the items it uses.
type ImportGraph = BTreeMap<ItemPath, BTreeSet<ItemPath>>;

#[derive(Default)]
struct SourceFile {
    /// The paths in `use` declarations and in code. A re-export counts only if the file also uses
    /// the item.
    imports: Vec<ItemPath>,
    re_exports: Vec<ItemPath>,
}

impl SourceFile {
    fn parse(source: &str) -> Self {
        let tokens = tokenize(source);
        let mut file = Self::default();
        let mut position = 0;
        let mut is_public = false;
        while let Some(&token) = tokens.get(position) {
            match tokens[position..] {
                ["pub", "(", ..] => {
                    position += tokens[position..].iter().take_while(|&&next| next != ")").count();
                }
                ["use", ..] if is_public => {
                    position += 1;
                    parse_path_tree(&tokens, &mut position, Vec::new(), &mut file.re_exports);
                }
                [_, ":", ":", ..] if is_identifier(token) => {
                    parse_path_tree(&tokens, &mut position, Vec::new(), &mut file.imports);
                    continue;
                }
                _ => {}
            }
            is_public = token == "pub";
            position += 1;
        }
        let is_used = |path: &&ItemPath| {
            tokens.iter().filter(|&&token| token == path[path.len() - 1]).count() > 1
        };
        file.imports.extend(file.re_exports.iter().filter(is_used).cloned());
        file
    }
}

fn is_identifier(token: &str) -> bool {
    token.starts_with(|character: char| character.is_alphanumeric() || character == '_')
}

/// Splits the code before the unit tests into identifiers and single characters. Skips comment
/// lines.
fn tokenize(source: &str) -> Vec<&str> {
    let code = source.split("#[cfg(test)]\nmod tests").next().unwrap();
    let mut tokens = Vec::new();
    for mut line in code.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
        while let Some(first) = line.chars().next() {
            let word_length = line.find(|c: char| !c.is_alphanumeric() && c != '_');
            let (token, rest) =
                line.split_at(word_length.unwrap_or(line.len()).max(first.len_utf8()));
            tokens.push(token);
            line = rest.trim_start();
        }
    }
    tokens
}

/// Parses a path such as `a::{b, c::d}` at `position`, and appends each of its leaves to `paths`.
fn parse_path_tree(
    tokens: &[&str],
    position: &mut usize,
    mut prefix: ItemPath,
    paths: &mut Vec<ItemPath>,
) {
    match tokens[*position..] {
        ["{", ..] => {
            *position += 1;
            while tokens[*position] != "}" {
                parse_path_tree(tokens, position, prefix.clone(), paths);
                while ![",", "}"].contains(&tokens[*position]) {
                    *position += 1;
                }
                *position += usize::from(tokens[*position] == ",");
            }
            *position += 1;
        }
        [segment, ":", ":", ..] => {
            prefix.push(segment.into());
            *position += 3;
            parse_path_tree(tokens, position, prefix, paths);
        }
        _ => {
            prefix.push(tokens[*position].into());
            *position += 1;
            paths.push(prefix);
        }
    }
}

/// Returns the module that defines the item at `path`, as written in `module`. Follows re-exports.
/// A path into another crate resolves to `module` itself.
fn resolve_module(
    files: &BTreeMap<ItemPath, SourceFile>,
    module: &[String],
    path: &[String],
) -> ItemPath {
    let Some((segment, rest)) = path.split_first() else { return module.to_vec() };
    let child = [module, std::slice::from_ref(segment)].concat();
    match segment.as_str() {
        "crate" => resolve_module(files, &[], rest),
        "self" => resolve_module(files, module, rest),
        "super" => resolve_module(files, &module[..module.len() - 1], rest),
        _ if files.contains_key(&child) => resolve_module(files, &child, rest),
        _ => match files[module].re_exports.iter().find(|path| path.last() == Some(segment)) {
            Some(re_export) => resolve_module(files, module, re_export),
            None => module.to_vec(),
        },
    }
}

fn build_import_graph(files: &BTreeMap<ItemPath, SourceFile>) -> ImportGraph {
    let resolve_imports = |(module, file): (&ItemPath, &SourceFile)| {
        let targets = file.imports.iter().map(|path| resolve_module(files, module, path));
        (module.clone(), targets.filter(|target| target != module).collect())
    };
    files.iter().map(resolve_imports).collect()
}

fn read_sources(directory: &Path, module: &[String], files: &mut BTreeMap<ItemPath, SourceFile>) {
    for entry in std::fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut entry_module = module.to_vec();
        entry_module.extend((!["lib", "mod"].contains(&name)).then(|| name.into()));
        if path.is_dir() {
            read_sources(&path, &entry_module, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.insert(entry_module, SourceFile::parse(&std::fs::read_to_string(&path).unwrap()));
        }
    }
}

/// The crate root only declares and re-exports, so it is omitted.
fn read_import_graph() -> ImportGraph {
    let mut files = BTreeMap::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut files);
    build_import_graph(&files).into_iter().filter(|(module, _)| !module.is_empty()).collect()
}

fn format_import(module: &[String], target: &[String]) -> String {
    format!("{} -> {}", module.join("::"), target.join("::"))
}

fn list_layer_violations(graph: &ImportGraph) -> Vec<String> {
    let get_layer_index = |module: &ItemPath| {
        let index = LAYERS.iter().position(|&layer| layer == module[0]);
        index.unwrap_or_else(|| panic!("module `{}` is missing from `LAYERS`", module[0]))
    };
    let mut violations = Vec::new();
    for (module, targets) in graph {
        let layer_index = get_layer_index(module);
        let later_targets = targets.iter().filter(|target| get_layer_index(target) > layer_index);
        violations.extend(later_targets.map(|target| format_import(module, target)));
    }
    violations
}

fn is_reachable(graph: &ImportGraph, start: &ItemPath, goal: &ItemPath) -> bool {
    let mut visited = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(module) = pending.pop() {
        pending.extend(graph[module].iter().filter(|&target| visited.insert(target)));
    }
    visited.contains(goal)
}

/// Lists the imports within `ACYCLIC_LAYERS` that are part of a cycle.
fn list_cyclic_imports(graph: &ImportGraph) -> Vec<String> {
    let mut imports = Vec::new();
    for (module, targets) in graph {
        if ACYCLIC_LAYERS.contains(&module[0].as_str()) {
            let cyclic_targets =
                targets.iter().filter(|target| is_reachable(graph, target, module));
            imports.extend(cyclic_targets.map(|target| format_import(module, target)));
        }
    }
    imports
}

#[test]
fn modules_import_only_earlier_layers() {
    let violations = list_layer_violations(&read_import_graph());
    assert!(violations.is_empty(), "imports of later layers: {violations:#?}");
}

#[test]
fn files_have_no_import_cycles() {
    let imports = list_cyclic_imports(&read_import_graph());
    assert!(imports.is_empty(), "imports in a cycle: {imports:#?}");
}

#[test]
fn checks_detect_violations_through_groups_re_exports_and_inline_paths() {
    let sources = [
        ("", ""),
        ("data", "use crate::{io::{self as input, Row}};"),
        ("io", "mod a; mod b; pub use a::Row; pub(crate) use b::parse;"),
        ("io a", "fn read() { super::parse(); }"),
        ("io b", "use super::Row;\n// use crate::model::Model;"),
        ("model", "#[cfg(test)]\nmod tests { use crate::storage::encode; }"),
        ("storage", ""),
    ];
    let files = sources.map(|(module, source)| {
        (module.split_whitespace().map(String::from).collect(), SourceFile::parse(source))
    });
    let mut graph = build_import_graph(&files.into());
    graph.remove(&Vec::new());
    assert_eq!(list_layer_violations(&graph), ["data -> io", "data -> io::a"]);
    assert_eq!(list_cyclic_imports(&graph), ["io::a -> io::b", "io::b -> io::a"]);
}
