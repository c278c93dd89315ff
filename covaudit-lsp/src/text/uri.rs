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
    let path = uri.path().trim_start_matches('/');
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    if let Some((drive, ":" | "%3A" | "%3a")) = first.split_at_checked(1)
        && drive.starts_with(|letter: char| letter.is_ascii_alphabetic())
    {
        plain.set_path(&format!("/{}:/{rest}", drive.to_ascii_uppercase()));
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
    fn a_drive_may_be_the_whole_folder() {
        assert_eq!(path("file:///x%3A").unwrap(), path("file:///X:/").unwrap());
    }

    #[cfg(windows)]
    #[test]
    fn drives_and_shares_lead_there_and_back() {
        for (uri, expected) in [
            ("file:///c%3A/cr%C3%A2te%20%231/a.rs", r"C:\crâte #1\a.rs"),
            ("file://localhost/d:/a.rs", r"D:\a.rs"),
            ("file://server/share/a.rs", r"\\server\share\a.rs"),
            ("file://wsl%24/Debian/a.rs", r"\\wsl$\Debian\a.rs"),
        ] {
            let found = path(uri).unwrap();
            assert_eq!(found.as_os_str(), expected);
            assert_eq!(path_of(&Url::from_file_path(&found).unwrap()), Some(found));
        }
        let verbatim = Url::from_file_path(r"\\?\C:\a.rs").unwrap();
        assert_eq!(path_of(&verbatim).unwrap().as_os_str(), r"C:\a.rs");
    }

    #[test]
    fn other_schemes_have_no_path() {
        assert_eq!(path("untitled:Untitled-1"), None);
        assert_eq!(path("git:/crate/src/lib.rs"), None);
    }
}
