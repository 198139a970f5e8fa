//! Compiles the work that every side shares.

fn main() {
    println!("cargo::rerun-if-changed=work.c");
    println!("cargo::rerun-if-changed=work.h");
    cc::Build::new().file("work.c").compile("work");
}
