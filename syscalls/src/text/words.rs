//! Splits a command into the words that `trap_Argv` gives.

use super::cut;

const MAX_WORDS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Words(Vec<Vec<u8>>);

impl Words {
    /// Blanks and quotes part words, quotes group them, and comments are left out.
    pub(crate) fn split(mut line: &[u8]) -> Self {
        let mut words = Vec::new();
        while words.len() < MAX_WORDS {
            line = match line {
                [] | [b'/', b'/', ..] => break,
                [..=b' ', rest @ ..] => rest,
                [b'/', b'*', ..] => cut(&line[1..], b"*/").1,
                [b'"', rest @ ..] => {
                    let (word, rest) = cut(rest, b"\"");
                    words.push(word.to_vec());
                    rest
                }
                _ => {
                    let ends_word = |&at: &usize| {
                        matches!(line[at..], [..=b' ' | b'"', ..] | [b'/', b'/' | b'*', ..])
                    };
                    let (word, rest) =
                        line.split_at((0..line.len()).find(ends_word).unwrap_or(line.len()));
                    words.push(word.to_vec());
                    rest
                }
            };
        }
        Self(words)
    }

    /// Makes a client's arguments safe for the game to put in a command or a cvar of its own.
    pub(crate) fn defused(mut self) -> Self {
        const MAX_ARGUMENT: usize = 255;
        for word in self.0.iter_mut().skip(1) {
            word.truncate(MAX_ARGUMENT);
            word.iter_mut().filter(|byte| b";\r\n".contains(byte)).for_each(|byte| *byte = b' ');
        }
        self
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Empty past the end.
    pub(crate) fn get(&self, index: usize) -> &[u8] {
        self.0.get(index).map_or(&[], Vec::as_slice)
    }

    /// The first word, in lower case.
    pub(crate) fn verb(&self) -> Vec<u8> {
        self.get(0).to_ascii_lowercase()
    }

    pub(crate) fn join_from(&self, index: usize) -> Vec<u8> {
        self.0.get(index..).unwrap_or_default().join(&b' ')
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clients_arguments_are_short_and_start_no_command() {
        let words =
            Words::split(format!("say \"a;b\nc\" {}", "x".repeat(300)).as_bytes()).defused();
        assert_eq!((words.get(1), words.get(2).len()), (&b"a b c"[..], 255));
    }

    #[test]
    fn commands_split_as_in_the_engine() {
        let cases: [(&str, &[&str]); 6] = [
            ("  one \t two ", &["one", "two"]),
            (r#""a b" "" c"d e"f"#, &["a b", "", "c", "d e", "f"]),
            ("a//b c", &["a"]),
            (r#"a/* b */c "x//y""#, &["a", "c", "x//y"]),
            (r#"a;b "open"#, &["a;b", "open"]),
            ("a /* open", &["a"]),
        ];
        for (line, words) in cases {
            let words: Vec<_> = words.iter().map(|word| word.as_bytes()).collect();
            assert_eq!(Words::split(line.as_bytes()).0, words, "{line}");
        }
    }
}
