//! `${NAME}` in a value.

/// `$${` stands for a literal `${`, and a `$` before anything else is itself.
pub(super) fn expand(mut text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            expanded.extend([before, "${"]);
            text = after;
            continue;
        }
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (name, rest) = after
            .split_once('}')
            .filter(|(name, _)| is_name(name))
            .ok_or("`${` must be followed by a variable's name and `}`; write `$${` for a literal")?;
        let value = variable(name).filter(|value| !value.is_empty());
        expanded.extend([
            before,
            &value.ok_or_else(|| format!("the environment variable {name} is unset or empty"))?,
        ]);
        text = rest;
    }
    Ok(expanded + text)
}

/// The text that [`expand`] turns into `text`.
pub(super) fn quote(text: &str) -> String {
    text.replace("${", "$${")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Result<String, String> {
        expand(text, |name| Some(name.strip_prefix("SET")?.replace("_NESTED", "${SET1}")))
    }

    #[test]
    fn variables_are_expanded_once() {
        assert_eq!(expanded("a${SET1}-${SET_NESTED} ^b$ $${SET1}").unwrap(), "a1-${SET1} ^b$ ${SET1}");
        assert_eq!(expanded(&quote("$${a} ${b}")).unwrap(), "$${a} ${b}");
    }

    #[test]
    fn an_unset_empty_or_malformed_variable_is_an_error() {
        assert!(expanded("${OTHER}").unwrap_err().contains("OTHER is unset or empty"));
        assert!(expanded("${SET}").unwrap_err().contains("SET is unset or empty"));
        assert!(expanded("${SET1:-x}").is_err() && expanded("${SET1").is_err());
    }
}
