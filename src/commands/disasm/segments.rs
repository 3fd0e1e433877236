//! Lists all that is not code. The comment on each line is its address.

use std::io::{self, Write};

use qvmkit_vm::{Image, STACK_SIZE};

const WORDS_PER_LINE: usize = 8;
const TEXT_PER_LINE: usize = 80;

/// The assembler supplies the first word of data and the stack, so they are left out.
pub(super) fn list(out: &mut impl Write, image: &Image) -> io::Result<()> {
    writeln!(out, "\ndata")?;
    let words = image.data.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word));
    let words: Vec<i32> = words.skip(1).collect();
    for (line, words) in words.chunks(WORDS_PER_LINE).enumerate() {
        writeln!(out, "    words {}  ; {}", spaced(words), 4 + line * WORDS_PER_LINE * 4)?;
    }

    writeln!(out, "\nlit")?;
    let mut address = image.data.len();
    let strings = image.lit.split_inclusive(|&byte| byte == 0);
    for text in strings.flat_map(|string| string.chunks(TEXT_PER_LINE)) {
        writeln!(out, "    text \"{}\"  ; {address}", text.escape_ascii())?;
        address += text.len();
    }

    writeln!(out, "\nbss\n    skip {}  ; {address}\n", image.bss_len.saturating_sub(STACK_SIZE))?;
    let mut lines = image.jump_targets.chunks(WORDS_PER_LINE);
    lines.try_for_each(|targets| writeln!(out, "targets {}", spaced(targets)))
}

fn spaced(numbers: &[impl ToString]) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
