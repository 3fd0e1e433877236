//! Tells the interpreter whether it can count on the optimiser to turn its tail calls into jumps.
//! Stable Rust does not promise that, so any doubt makes each handler return to a loop instead.

/// Parts of the compiler's flags that overrule the profile, or that add code to each function.
const DOUBTFUL: [&str; 10] = [
    "opt-level=0",
    "opt-level=1",
    "opt-level=s",
    "opt-level=z",
    "debug-assertions",
    "codegen-backend",
    "instrument",
    "passes",
    "profile-generate",
    "sanitize",
];

fn main() {
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    println!("cargo::rerun-if-changed=build.rs");
    let var = |name| std::env::var(name).unwrap_or_default();
    let optimised = matches!(&*var("OPT_LEVEL"), "2" | "3")
        && std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    let known_target = matches!(&*var("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64");
    let flags = var("CARGO_ENCODED_RUSTFLAGS").replace('_', "-");
    if optimised && known_target && !DOUBTFUL.iter().any(|flag| flags.contains(flag)) {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
