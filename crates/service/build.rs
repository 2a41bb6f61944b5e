fn main() {
    // `sqlx::migrate!` embeds the directory, but cannot make cargo rebuild when a file is added.
    println!("cargo:rerun-if-changed=migrations");
}
