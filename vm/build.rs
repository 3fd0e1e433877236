//! Tells the interpreter whether it can count on the optimiser to turn its tail calls into jumps.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    let var = |name| std::env::var(name).unwrap_or_default();
    let optimised = matches!(&*var("OPT_LEVEL"), "2" | "3");
    let known_target = matches!(&*var("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64");
    let instrumented = std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some()
        || !var("CARGO_CFG_SANITIZE").is_empty()
        || var("CARGO_ENCODED_RUSTFLAGS").contains("instrument-coverage");
    if optimised && known_target && !instrumented {
        println!("cargo::rustc-cfg=tail_calls");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
