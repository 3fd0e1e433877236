//! How the C library is linked, and how near its math is. `testdata/c/library.c` tests the rest.

use qvmkit_compiler::{Compiler, MemoryFiles, Options, Target};

use crate::{build, call, run};

#[test]
fn a_module_gets_only_what_it_uses_and_lacks() {
    let source = "#include <string.h>\n#include <stdlib.h>
        static char room[9];
        void *malloc(size_t size) { return room; }
        int vmMain(void) { return strdup(\"abc\") == room; }";
    let linked = build(source).unwrap();
    assert_eq!(run(&linked).unwrap(), 1);
    let has = |name: &str| linked.map_file().contains(&format!(" {name}\n"));
    assert_eq!(["strdup", "strlen", "strtok", "heap"].map(has), [true, true, false, false]);
}

#[test]
fn the_heap_has_the_size_that_is_asked_for() {
    let source =
        "#include <stdlib.h>\nint vmMain(void) { int n = 0; while (malloc(1000)) n++; return n; }";
    assert_eq!(run(&build(source).unwrap()).unwrap(), 1040);
    let target = Target::new(["a.c"]).with_options(&Options::new().define("QVM_HEAP_SIZE=4096"));
    let small = Compiler::new().build(&MemoryFiles::from_iter([("a.c", source)]), &target);
    assert_eq!(run(&small.unwrap()).unwrap(), 4);
}

#[test]
fn a_mods_own_declarations_count_before_and_after_our_headers() {
    let own = "typedef int size_t; typedef long int32_t; char *strlen(char *);
        #define isdigit(c) ((c) == '7')\n#define INT_MAX 2147483647\n";
    let ours =
        "#include <ctype.h>\n#include <limits.h>\n#include <stdint.h>\n#include <string.h>\n";
    let main = "int vmMain(void) { return ((size_t)-1 < 0) + isdigit('1') + (int)strlen(\"ab\"); }";
    for source in [[own, ours, main], [ours, own, main]] {
        let linked = build(source.concat()).unwrap();
        assert_eq!((run(&linked).unwrap(), linked.warnings().to_string()), (3, String::new()));
    }
}

#[test]
fn long_long_is_wide_only_on_request() {
    let source = "int vmMain(void) { return sizeof(long long) * 10 + sizeof 3000000000; }";
    let narrow = build(source).unwrap();
    assert!(narrow.warnings().to_string().contains("--wide-long-long"));
    let target = Target::new(["a.c"]).with_options(&Options::new().wide_long_long());
    let wide = Compiler::new().build(&MemoryFiles::from_iter([("a.c", source)]), &target).unwrap();
    assert_eq!([&narrow, &wide].map(|linked| run(linked).unwrap()), [44, 88]);
}

#[test]
fn math_is_within_its_stated_error() {
    const EXACT: f64 = 0.0;
    const NEAR: f64 = 1e-6;
    type Case = (&'static str, fn(f64, f64) -> f64, f64);
    let cases: [Case; 27] = [
        ("floor(x)", |x, _| x.floor(), EXACT),
        ("ceil(x)", |x, _| x.ceil(), EXACT),
        ("round(x)", |x, _| x.round(), EXACT),
        ("modf(x, &y) - y", |x, _| x.fract() - x.trunc(), EXACT),
        ("sqrt(x)", |x, _| x.sqrt(), EXACT),
        ("fmod(x, y)", |x, y| x % y, EXACT),
        ("fmin(x, y)", f64::min, EXACT),
        ("fmax(x, y)", f64::max, EXACT),
        ("sin(x)", |x, _| x.sin(), NEAR),
        ("cos(x)", |x, _| x.cos(), NEAR),
        ("tan(x)", |x, _| x.tan(), NEAR),
        ("asin(x)", |x, _| x.asin(), NEAR),
        ("acos(x)", |x, _| x.acos(), NEAR),
        ("atan(x)", |x, _| x.atan(), NEAR),
        ("atan2(x, y)", f64::atan2, NEAR),
        ("exp(x)", |x, _| x.exp(), NEAR),
        ("exp2(x)", |x, _| x.exp2(), NEAR),
        ("log(x)", |x, _| x.ln(), NEAR),
        ("log2(x)", |x, _| x.log2(), NEAR),
        ("log10(x)", |x, _| x.log10(), NEAR),
        ("sinh(x)", |x, _| x.sinh(), NEAR),
        ("cosh(x)", |x, _| x.cosh(), NEAR),
        ("tanh(x)", |x, _| x.tanh(), NEAR),
        ("cbrt(x)", |x, _| x.cbrt(), NEAR),
        ("hypot(x, y)", f64::hypot, NEAR),
        ("pow(x, y)", f64::powf, 20.0 * NEAR),
        ("pow(2, floor(x))", |x, _| x.floor().exp2(), EXACT),
    ];
    let sizes = (-40..=40).map(|step| 1.3f32.powi(step)).chain([0.0, 0.5, 2.0, 2.5, 3.0, 1000.0]);
    let values = Vec::from_iter(sizes.flat_map(|size| [size, -size]));
    for (text, truth, error) in cases {
        let source =
            format!("#include <math.h>\ndouble vmMain(double x, double y) {{ return {text}; }}");
        let mut function = call(&build(source).unwrap());
        let seconds = if text.contains(", y") { &values[..] } else { &[0.0] };
        for (x, y) in values.iter().flat_map(|&x| seconds.iter().map(move |&y| (x, y))) {
            let bits = function(&[x, y].map(|value| value.to_bits().cast_signed())).unwrap();
            let (ours, right) =
                (f32::from_bits(bits.cast_unsigned()), truth(x.into(), y.into()) as f32);
            let room = error * f64::from(right.abs()) + f64::from(f32::MIN_POSITIVE);
            let is_near = right.is_finite() && f64::from((ours - right).abs()) <= room;
            let is_right = ours == right || (ours.is_nan() && right.is_nan()) || is_near;
            assert!(is_right, "{text} is {ours}, not {right}, for {x} and {y}");
        }
    }
}
