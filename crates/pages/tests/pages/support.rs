use phylocast_pages::report::{Document, ReportHeader};
use serde_json::{Value, json};

/// A name that must be escaped in the output.
pub const HTML_SPECIAL_TEXT: &str = "<i>&\"";

pub fn create_header() -> ReportHeader {
    ReportHeader { title: "gut@1".into(), subtitle: "made for a test".into() }
}

pub fn to_json_bytes(json: &Value) -> Vec<u8> {
    json.to_string().into()
}

/// Returns the plot names. Asserts that each plot is well-formed SVG embedded in the page, and that
/// the page has no scripts or external references.
pub fn validate_and_list_plots(document: &Document) -> Vec<&str> {
    let html = document.render_html();
    for plot in &document.plots {
        let svg = roxmltree::Document::parse(&plot.svg).expect(plot.name);
        let allowed_tags = ["svg", "rect", "line", "polyline", "polygon", "circle", "text"];
        let mut elements = svg.descendants().filter(|node| node.is_element());
        assert!(elements.all(|element| allowed_tags.contains(&element.tag_name().name())));
        assert!(html.contains(&plot.svg));
    }
    for forbidden in ["<i>", "<script", "src=", "href=", "url("] {
        assert!(!html.contains(forbidden), "{forbidden}");
    }
    document.plots.iter().map(|plot| plot.name).collect()
}

/// Returns the content and `[x, y]` position of each `<text>` element in the plot `name`.
pub fn extract_plot_texts(document: &Document, name: &str) -> Vec<(String, [i32; 2])> {
    let plot = document.plots.iter().find(|plot| plot.name == name).expect(name);
    let svg = roxmltree::Document::parse(&plot.svg).unwrap();
    let text_nodes = svg.descendants().filter(|node| node.has_tag_name("text"));
    let parse_text_node = |node: roxmltree::Node| {
        let position = ["x", "y"].map(|axis| node.attribute(axis).unwrap().parse().unwrap());
        (node.text().unwrap().trim().into(), position)
    };
    text_nodes.map(parse_text_node).collect()
}

/// Returns copies of `json`, each with one value replaced by an extreme or empty one. In an array,
/// or an object of more than 25 members, only the first and last entries are mutated.
pub fn generate_mutations(json: &Value) -> impl Iterator<Item = Value> {
    let mut pointers = Vec::new();
    let mut stack = vec![(String::new(), json)];
    while let Some((pointer, value)) = stack.pop() {
        let mut children: Vec<(String, &Value)> = match value {
            Value::Array(items) => (0..).map(|i: usize| i.to_string()).zip(items).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, child)| (key.clone(), child)).collect()
            }
            _ => Vec::new(),
        };
        if children.len() > 2 && (value.is_array() || children.len() > 25) {
            children.drain(1..children.len() - 1);
        }
        stack.extend(children.into_iter().map(|(key, child)| (format!("{pointer}/{key}"), child)));
        pointers.push((pointer, value));
    }
    pointers.into_iter().flat_map(move |(pointer, value)| {
        let replacements = match value {
            Value::Number(number) if number.is_u64() => vec![json!(0), json!(u64::MAX)],
            Value::Number(_) => vec![json!(-1.7e308), json!(1e300)],
            Value::String(_) => vec![json!(format!("\u{1}{HTML_SPECIAL_TEXT}é").repeat(100))],
            Value::Array(_) => vec![json!([])],
            Value::Object(_) => vec![json!({})],
            _ => Vec::new(),
        };
        replacements.into_iter().map(move |value| {
            let mut mutated = json.clone();
            *mutated.pointer_mut(&pointer).unwrap() = value;
            mutated
        })
    })
}
