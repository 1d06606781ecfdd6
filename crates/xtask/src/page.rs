//! Builds and serves the static page.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Response, Server};
use wasm_bindgen_cli_support::Bindgen;

use crate::install::{self, WASM};
use crate::shell::{command, finish, root};

const FOLDERS: [&str; 3] = ["", "app/", "views/"];
const TYPES: [(&str, &str); 5] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript"),
    (".css", "text/css"),
    (".svg", "image/svg+xml"),
    (".wasm", "application/wasm"),
];

pub fn default_folder() -> PathBuf {
    root().join("target/page")
}

fn content_type(name: &str) -> Option<&'static str> {
    TYPES.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, kind)| *kind)
}

/// Writes the page, and gives its files' names.
pub fn build(out: &Path) -> Result<Vec<String>> {
    install::wasm_target()?;
    let target = root().join("target");
    // Panic messages would otherwise publish the builder's folders. These flags replace those of .cargo/config.toml.
    let home = std::env::home_dir().unwrap_or_else(root);
    let flags = format!("-Ctarget-feature=+simd128\x1f--remap-path-prefix={}=~", home.display());
    let mut cargo =
        command(&format!("cargo build --locked --package weldscope-web --profile web --target {WASM} --target-dir"));
    finish(cargo.arg(&target).env("CARGO_ENCODED_RUSTFLAGS", flags))?;
    let wasm = target.join(WASM).join("web/weldscope_web.wasm");
    Bindgen::new()
        .remove_name_section(true)
        .input_path(wasm)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .generate(out.join("pkg"))?;

    let mut names = vec!["pkg/weldscope_web.js".to_owned(), "pkg/weldscope_web_bg.wasm".to_owned()];
    for folder in FOLDERS {
        fs::create_dir_all(out.join(folder))?;
        for entry in fs::read_dir(root().join("www").join(folder))? {
            let (path, name) = entry.map(|entry| (entry.path(), format!("{folder}{}", entry.file_name().display())))?;
            if content_type(&name).is_some() {
                fs::write(out.join(&name), fs::read(path)?).with_context(|| out.join(&name).display().to_string())?;
                names.push(name);
            }
        }
    }
    eprintln!("The page is in {}", out.display());
    Ok(names)
}

pub fn serve(port: u16) -> Result<()> {
    let folder = default_folder();
    let read = |name: String| Ok((format!("/{name}"), fs::read(folder.join(name))?));
    let files: HashMap<String, Vec<u8>> = build(&folder)?.into_iter().map(read).collect::<Result<_>>()?;
    let server =
        Server::http(("127.0.0.1", port)).map_err(|error| anyhow!("port {port}: {error}. Try another with --port"))?;
    eprintln!("Open http://{}/ and stop with Ctrl-C", server.server_addr());
    for request in server.incoming_requests() {
        let path = request.url().split('?').next().filter(|path| *path != "/").unwrap_or("/index.html");
        let header = content_type(path).and_then(|kind| Header::from_bytes("Content-Type", kind).ok());
        let response = match files.get(path).zip(header) {
            Some((bytes, header)) => Response::from_data(bytes.clone()).with_header(header),
            None => Response::from_string("not found").with_status_code(404),
        };
        // A browser that has gone away needs no answer.
        let _ = request.respond(response);
    }
    Ok(())
}
