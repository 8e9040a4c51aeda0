//! Finds the name that a misspelled one was meant to be.

/// Bounds that keep the work for one error constant, however large the shader.
const MOST_CANDIDATES: usize = 4000;
const LONGEST_NAME: usize = 80;

/// The first of the candidates that are closest to `wrong`, if it is close enough to be a slip.
pub fn nearest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if wrong.len() > LONGEST_NAME {
        return None;
    }
    let (mut best, mut bound) = (None, (wrong.len() / 3).min(4) + 1);
    for candidate in candidates.into_iter().take(MOST_CANDIDATES) {
        if candidate != wrong && candidate.len().abs_diff(wrong.len()) < bound {
            let distance = distance(wrong.as_bytes(), candidate.as_bytes());
            if distance < bound {
                (best, bound) = (Some(candidate), distance);
            }
        }
    }
    best
}

/// Insertions, deletions, replacements and swaps of neighbours. A change of case is free.
fn distance(from: &[u8], to: &[u8]) -> usize {
    let mut rows = [vec![0; to.len() + 1], (0..=to.len()).collect(), vec![0; to.len() + 1]];
    for (i, a) in from.iter().enumerate() {
        let [older, previous, current] = &mut rows;
        current[0] = i + 1;
        for (j, b) in to.iter().enumerate() {
            let replaced = previous[j] + usize::from(!a.eq_ignore_ascii_case(b));
            let swapped = (i > 0 && j > 0 && *a == to[j - 1] && from[i - 1] == *b).then(|| older[j - 1] + 1);
            current[j + 1] = replaced.min(previous[j + 1] + 1).min(current[j] + 1).min(swapped.unwrap_or(usize::MAX));
        }
        rows.rotate_left(1);
    }
    rows[1][to.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_names() {
        let names = ["position", "normal", "uv", "Color"];
        assert_eq!(nearest("postion", names), Some("position"));
        assert_eq!(nearest("nromal", names), Some("normal"));
        assert_eq!(nearest("color", names), Some("Color"));
        assert_eq!(nearest("tangent", names), None);
        assert_eq!(nearest("u", names), None);
    }
}
