//! Fetching pinned sources with the package managers' own clients.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::tool::{self, Run};

/// Has Cargo download the crates of a manifest in `corpus/`, and returns where one of them is. `package` is a folder for
/// Cargo to work in.
pub fn crate_folder(manifest: &str, name: &str, package: &Path) -> Result<PathBuf> {
    fs::create_dir_all(package.join("src"))?;
    fs::write(package.join("src/lib.rs"), "")?;
    fs::copy(tool::workspace_root().join("corpus").join(manifest), package.join("Cargo.toml"))?;
    let metadata = tool::cargo().args(["metadata", "--format-version=1"]).current_dir(package).stdout_text()?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let found = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let folder = found.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    Ok(folder.with_context(|| format!("cargo did not fetch {name}"))?.to_owned())
}

/// Unpacks the upstream sources of `NAME=VERSION` in a release of Debian into `folder`. It uses the machine's mirror with
/// lists of its own, so it needs no root and no `deb-src` line.
pub fn debian_source(package: &str, release: &str, folder: &Path) -> Result<()> {
    let mut mirrors = tool::find("apt-get", "apt")?;
    let mirrors = mirrors.args(["indextargets", "--format=$(REPO_URI)", "Label: Debian"]).stdout_text()?;
    let mirror = mirrors.lines().next().context("apt knows no mirror of Debian: run `apt-get update`")?;

    let scratch = tempfile::tempdir()?;
    let (state, keyring) = (scratch.path(), "/usr/share/keyrings/debian-archive-keyring.gpg");
    fs::create_dir_all(state.join("lists/partial"))?;
    fs::write(state.join("sources.list"), format!("deb-src [signed-by={keyring}] {mirror} {release} main\n"))?;
    let apt = |arguments: &[&str]| {
        let mut apt = Command::new("apt-get");
        let places = [("Etc::SourceList", "sources.list"), ("Etc::SourceParts", "none"), ("State::Lists", "lists")];
        for (option, name) in places.into_iter().chain([("Cache", "")]) {
            apt.arg(format!("-oDir::{option}={}", state.join(name).display()));
        }
        apt.args(arguments).current_dir(state).succeed()
    };
    apt(&["update"])?;
    apt(&["source", "--download-only", package])?;

    let mut files = state.read_dir()?.flatten().map(|entry| entry.path());
    let archive = files.find(|path| path.to_string_lossy().contains(".orig.tar.")).context("apt fetched no archive")?;
    fs::create_dir_all(folder)?;
    Command::new("tar").args(["--strip-components=1", "-xf"]).arg(archive).arg("-C").arg(folder).succeed().map(drop)
}
