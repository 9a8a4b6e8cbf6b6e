//! Passes every item, and every text in the manifest, through the scrubber.

use yarn_client::bundle::{Item, Manifest, StoredError, key};
use yarn_error::Result;
use yarn_redact::anonymize::Replacement;

use super::scrubber::{Scanner, Scrubber};
use crate::chunks::line_chunks;
use crate::progress::ProgressReporter;
use crate::staging::StagingFile;

/// Writes a scrubbed copy of each item from `raw` to `scrubbed`, and updates the manifest to describe the copies.
///
/// Returns the names that were replaced.
pub fn scrub_bundle(
    manifest: &mut Manifest,
    raw: &StagingFile,
    scrubbed: &StagingFile,
    progress: &dyn ProgressReporter,
) -> Result<Vec<Replacement>> {
    let scrubber = scan(manifest, raw)?.into_scrubber();
    let total_bytes = manifest.files().map(|file| file.bytes).sum();
    let mut done_bytes = 0;
    for item in &manifest.items {
        let copy = scrub_metadata(&scrubber, item);
        match &item.file {
            None => scrubbed.add_without_file(copy),
            Some(file) if key::is_text(&item.key) => {
                let chunks = line_chunks(raw.reader(file)).map(|chunk| {
                    let chunk = chunk?;
                    done_bytes += chunk.len() as u64;
                    progress.set_progress(done_bytes, total_bytes);
                    Ok(scrubber.scrub_bytes(&chunk))
                });
                scrubbed.add_chunks(copy, chunks)?;
            }
            Some(file) => scrubbed.add(copy, &scrubber.scrub_document(&raw.read_all(file)?))?,
        }
    }
    manifest.items = scrubbed.items();
    manifest.caller.user = scrubber.scrub_user(&manifest.caller.user);
    let groups = manifest.caller.groups.iter_mut().flatten();
    for text in groups.chain(&mut manifest.notes).chain([&mut manifest.source]) {
        *text = scrubber.scrub_text(text);
    }
    Ok(scrubber.into_replacements())
}

/// Returns a copy of the item without its file, and with its key, source and error scrubbed.
fn scrub_metadata(scrubber: &Scrubber, item: &Item) -> Item {
    let scrub = |text: &String| scrubber.scrub_text(text);
    let error = item.error.as_ref().map(|error| StoredError {
        message: scrub(&error.message),
        help: error.help.as_ref().map(scrub),
        location: error.location.as_ref().map(scrub),
        reply: scrub(&error.reply),
        ..*error
    });
    Item { key: scrubber.scrub_key(&item.key), source: scrub(&item.source), error, file: None, ..item.clone() }
}

fn scan(manifest: &Manifest, raw: &StagingFile) -> Result<Scanner> {
    let mut scanner = Scanner::new(manifest.anonymized);
    scanner.add_caller(&manifest.caller.user, &manifest.source);
    // The list of nodes is scanned first, so that the cluster's other hosts can be recognised by their domain.
    let (nodes, others): (Vec<_>, Vec<_>) = manifest.items.iter().partition(|item| item.key == "nodes");
    for item in nodes.into_iter().chain(others) {
        scan_item(&mut scanner, item, raw)?;
    }
    Ok(scanner)
}

fn scan_item(scanner: &mut Scanner, item: &Item, raw: &StagingFile) -> Result<()> {
    if let Some(log_key) = key::parse_container_log(&item.key) {
        scanner.add_node(log_key.host);
    }
    if let Some(error) = &item.error {
        for text in [&error.message, &error.reply].into_iter().chain(&error.location).chain(&error.help) {
            scanner.scan_text(text.as_bytes());
        }
    }
    scanner.scan_text(item.source.as_bytes());

    let Some(file) = &item.file else { return Ok(()) };
    if key::is_text(&item.key) {
        for chunk in line_chunks(raw.reader(file)) {
            scanner.scan_text(&chunk?);
        }
    } else if item.key.starts_with("file/") && item.key.ends_with(".json") {
        scanner.scan_mapping_rules(&raw.read_all(file)?);
    } else {
        scanner.scan_document(&raw.read_all(file)?);
    }
    Ok(())
}
