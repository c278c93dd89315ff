//! An editor in miniature: runs the real server, and keeps buffers and diagnostics as an editor does.
//!
//! It converts positions by itself, so that it checks the server's conversions. Nothing sleeps:
//! each status says how many of the client's changes it reflects.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    incoming: Receiver<Value>,
    requests: u64,
    changes: u64,
    utf8: bool,
    buffers: BTreeMap<PathBuf, (i64, String)>,
    /// The files that have any.
    pub diagnostics: BTreeMap<PathBuf, Vec<Value>>,
    pub status: Value,
    /// The server's notifications and requests.
    pub heard: Vec<Value>,
}

/// What VS Code says of itself, as far as the server cares.
pub fn introduction(folders: &[&Path]) -> Value {
    let folders: Vec<_> =
        folders.iter().map(|path| json!({ "uri": uri(path), "name": "" })).collect();
    json!({
        "workspaceFolders": folders,
        "initializationOptions": { "status": true },
        "capabilities": {
            "workspace": {
                "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create"] },
                "didChangeWatchedFiles": { "dynamicRegistration": true },
                "inlayHint": { "refreshSupport": true },
                "codeLens": { "refreshSupport": true },
            },
            "textDocument": { "codeAction": { "resolveSupport": { "properties": ["edit"] } } },
        },
    })
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

pub fn path(uri: &Value) -> PathBuf {
    Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap()
}

impl Client {
    pub fn start(mut command: Command, introduction: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|next| sender.send(next))
        });
        let mut client = Self {
            server,
            incoming,
            requests: 0,
            changes: 0,
            utf8: false,
            buffers: BTreeMap::new(),
            diagnostics: BTreeMap::new(),
            status: Value::Null,
            heard: Vec::new(),
        };
        let reply = client.request("initialize", introduction);
        client.utf8 = reply["capabilities"]["positionEncoding"] == "utf-8";
        client.notify("initialized", json!({}));
        client
    }

    /// Sends a notification that the server counts as a change.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.changes += 1;
        self.send(json!({ "method": method, "params": params }));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }));
        loop {
            if let Some(mut reply) = self.receive().filter(|reply| reply["id"] == self.requests) {
                return reply.get("error").cloned().map_or_else(|| Ok(reply["result"].take()), Err);
            }
        }
    }

    /// Waits until the diagnostics reflect every change so far.
    pub fn settle(&mut self) {
        self.wait_until(|client| client.status["revision"] == client.changes);
    }

    pub fn wait_until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            self.receive();
        }
    }

    /// Says `exit`, or with `None` closes the server's input, and waits for the process to end.
    pub fn end(mut self, last_word: Option<&str>) -> ExitStatus {
        match last_word {
            Some(method) => self.send(json!({ "method": method })),
            None => drop(self.server.stdin.take()),
        }
        loop {
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(_) => {}
                Err(mpsc::RecvTimeoutError::Timeout) => panic!("the server lives on"),
                // `wait` closes the input, so it must not be what ends the server.
                Err(mpsc::RecvTimeoutError::Disconnected) => return self.server.wait().unwrap(),
            }
        }
    }

    /// The buffer, or else the file as an editor would load it.
    pub fn text(&self, file: &Path) -> String {
        match self.buffers.get(file) {
            Some((_, text)) => text.clone(),
            None => std::fs::read_to_string(file).unwrap().trim_start_matches('\u{feff}').into(),
        }
    }

    pub fn open(&mut self, file: &Path) {
        let text = self.text(file);
        let document = json!({ "uri": uri(file), "languageId": "", "version": 1, "text": text });
        self.buffers.insert(file.to_owned(), (1, text));
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, file: &Path) {
        self.buffers.remove(file);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri(file) } }));
    }

    pub fn edit(&mut self, file: &Path, bytes: Range<usize>, text: &str) {
        let change = json!({ "range": self.range(file, bytes.clone()), "text": text });
        let (version, buffer) = self.buffers.get_mut(file).expect("the file is open");
        *version += 1;
        buffer.replace_range(bytes, text);
        let document = json!({ "uri": uri(file), "version": version });
        let params = json!({ "textDocument": document, "contentChanges": [change] });
        self.notify("textDocument/didChange", params);
    }

    /// Applies a workspace edit, which must be made for the versions that are open.
    pub fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().expect("a versioned edit") {
            if change["kind"] == "create" {
                let file = path(&change["uri"]);
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::File::create_new(&file).unwrap();
                self.written(&file);
                continue;
            }
            let file = path(&change["textDocument"]["uri"]);
            let version = self.buffers.get(&file).map(|(version, _)| *version);
            assert_eq!(change["textDocument"]["version"].as_i64(), version);
            if version.is_none() {
                self.open(&file);
            }
            let parts = change["edits"].as_array().unwrap().iter();
            let mut parts: Vec<_> =
                parts.map(|part| (self.bytes(&file, &part["range"]), part)).collect();
            parts.sort_by_key(|(bytes, _)| bytes.start);
            for (bytes, part) in parts.into_iter().rev() {
                self.edit(&file, bytes, part["newText"].as_str().unwrap());
            }
        }
    }

    /// Reports that a file or folder changed, came or went on the disk.
    pub fn written(&mut self, file: &Path) {
        let change = json!({ "uri": uri(file), "type": if file.exists() { 2 } else { 3 } });
        self.notify("workspace/didChangeWatchedFiles", json!({ "changes": [change] }));
    }

    /// The parameters of any request about a position or a range.
    pub fn about(&self, file: &Path, bytes: Range<usize>) -> Value {
        let range = self.range(file, bytes);
        json!({
            "textDocument": { "uri": uri(file) },
            "position": range["start"],
            "range": range,
            "context": { "diagnostics": [], "triggerKind": 1 },
        })
    }

    pub fn range(&self, file: &Path, bytes: Range<usize>) -> Value {
        let text = self.text(file);
        let position = |offset: usize| {
            let column = text[..offset].rsplit('\n').next().unwrap().chars().map(|c| self.width(c));
            json!({ "line": text[..offset].matches('\n').count(), "character": column.sum::<usize>() })
        };
        json!({ "start": position(bytes.start), "end": position(bytes.end) })
    }

    pub fn bytes(&self, file: &Path, range: &Value) -> Range<usize> {
        let text = self.text(file);
        let offset = |position: &Value| {
            let [line, mut units] =
                ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
            let mut offset: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
            while units > 0 {
                let next = text[offset..].chars().next().filter(|c| !matches!(c, '\r' | '\n'));
                let next = next.expect("a position lies within its line");
                units =
                    units.checked_sub(self.width(next)).expect("a position splits no character");
                offset += next.len_utf8();
            }
            offset
        };
        offset(&range["start"])..offset(&range["end"])
    }

    fn width(&self, character: char) -> usize {
        if self.utf8 { character.len_utf8() } else { character.len_utf16() }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    /// Handles one message, and returns it if it is a response.
    fn receive(&mut self) -> Option<Value> {
        let message = self.incoming.recv_timeout(PATIENCE).expect("the server speaks");
        let Some(method) = message["method"].as_str() else { return Some(message) };
        let (params, mut result) = (&message["params"], Value::Null);
        match method {
            "covaudit/status" => self.status = params.clone(),
            "textDocument/publishDiagnostics" => {
                self.diagnostics
                    .insert(path(&params["uri"]), params["diagnostics"].as_array()?.clone());
                self.diagnostics.retain(|_, list| !list.is_empty());
            }
            "workspace/applyEdit" => {
                self.apply(&params["edit"]);
                result = json!({ "applied": true });
            }
            _ => {}
        }
        if let Some(id) = message.get("id") {
            self.send(json!({ "id": id, "result": result }));
        }
        self.heard.push(message);
        None
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length = header.lines().find_map(|line| line.strip_prefix("Content-Length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
