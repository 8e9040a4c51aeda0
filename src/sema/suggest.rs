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
            // A change of case is free.
            let distance = strsim::osa_distance(&wrong.to_ascii_lowercase(), &candidate.to_ascii_lowercase());
            if distance < bound {
                (best, bound) = (Some(candidate), distance);
            }
        }
    }
    best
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
