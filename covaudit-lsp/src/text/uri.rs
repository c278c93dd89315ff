//! File URIs as paths. Clients spell one file in several ways, so everything is keyed by path.

use std::path::PathBuf;

use tower_lsp::lsp_types::Url;

/// `None` for what is no file, such as an untitled buffer.
pub fn path_of(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != "file" {
        return None;
    }
    with_plain_drive(uri).to_file_path().ok()
}

/// VS Code writes `/c%3A/`, where other editors and cargo write `/C:/`.
fn with_plain_drive(uri: &Url) -> Url {
    let mut plain = uri.clone();
    if let Some((drive, rest)) = uri.path().split_at_checked(2)
        && drive.ends_with(|letter: char| letter.is_ascii_alphabetic())
        && let Some(rest) = [":/", "%3A/", "%3a/"].iter().find_map(|end| rest.strip_prefix(end))
    {
        plain.set_path(&format!("{}:/{rest}", drive.to_ascii_uppercase()));
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(uri: &str) -> Option<PathBuf> {
        path_of(&uri.parse().unwrap())
    }

    #[test]
    fn the_spellings_of_a_windows_file_are_one_path() {
        let plain = path("file:///C:/My%20Crate/a+b.rs").unwrap();
        assert!(plain.ends_with("My Crate/a+b.rs"));
        for uri in ["file:///c%3A/My%20Crate/a%2Bb.rs", "file:///c:/My Crate/a+b.rs"] {
            assert_eq!(path(uri).unwrap(), plain);
        }
    }

    #[test]
    fn other_schemes_have_no_path() {
        assert_eq!(path("untitled:Untitled-1"), None);
        assert_eq!(path("git:/crate/src/lib.rs"), None);
    }
}
