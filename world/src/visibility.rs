//! What can be seen from where, were all doors open.

/// A group of leaves that see the same things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cluster(pub u32);

/// A part of the map that doors can close off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Area(pub u32);

/// A convex piece of space. Inside walls and outside the map it has neither cluster nor area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// See [`Map::sees`](crate::Map::sees).
    pub cluster: Option<Cluster>,
    /// See [`AreaPortals`](crate::AreaPortals).
    pub area: Option<Area>,
}

pub(crate) enum Visibility {
    /// The map was compiled without visibility.
    Everything,
    /// For each cluster a row, with a bit for each cluster. `row_bytes` is not zero.
    Table { rows: Box<[u8]>, row_bytes: usize },
}

impl Visibility {
    pub(crate) fn sees(&self, from: Option<Cluster>, Cluster(to): Cluster) -> bool {
        let Visibility::Table { rows, row_bytes } = self else { return true };
        let row = |index: u32| rows.chunks_exact(*row_bytes).nth(index as usize);
        from.and_then(|Cluster(from)| row(from))
            .or_else(|| row(0))
            .and_then(|row| row.get(to as usize / 8))
            .is_some_and(|byte| byte & (1 << (to % 8)) != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_eye_outside_the_table_uses_its_first_row() {
        let table = Visibility::Table { rows: [0b01, 0b10].into(), row_bytes: 1 };
        assert!(table.sees(Some(Cluster(1)), Cluster(1)));
        assert!(!table.sees(Some(Cluster(1)), Cluster(0)));
        assert!(table.sees(None, Cluster(0)) && table.sees(Some(Cluster(9)), Cluster(0)));
        assert!(!table.sees(None, Cluster(99)));
    }
}
