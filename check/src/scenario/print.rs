//! A script as TOML, in the layout that a person would give it.

use std::fmt::{self, Display, Formatter};

use toml::{Table, Value};

use super::Script;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Display for Script {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (key, value) in Table::try_from(self).expect("a script is a table") {
            match tables(&value) {
                Some(tables) => tables.into_iter().try_for_each(|table| section(f, &key, table))?,
                None => writeln!(f, "{key} = {value}")?,
            }
        }
        Ok(())
    }
}

fn section(f: &mut Formatter<'_>, name: &str, table: &Table) -> fmt::Result {
    writeln!(f, "\n[[{name}]]")?;
    for (key, value) in table {
        match value.as_array().filter(|_| tables(value).is_some_and(|rows| rows.len() > 1)) {
            Some(rows) => {
                writeln!(f, "{key} = [")?;
                rows.iter().try_for_each(|row| writeln!(f, "    {row},"))?;
                writeln!(f, "]")?;
            }
            None => writeln!(f, "{key} = {value}")?,
        }
    }
    Ok(())
}

/// Those of an array that has nothing else.
fn tables(value: &Value) -> Option<Vec<&Table>> {
    value.as_array().filter(|items| !items.is_empty())?.iter().map(Value::as_table).collect()
}
