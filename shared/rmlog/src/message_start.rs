//! Finds where the message starts if the layout has fields that look like any text, such as a thread name without
//! brackets.
//!
//! One line alone does not show that. But the messages that report events are known, and their position shows where
//! the other messages start.

use memchr::{memchr, memmem};

use super::layout::{Header, Level};
use super::messages;
use super::messages::Message;

/// No layout puts the message further into the line.
const MAX_MESSAGE_OFFSET: usize = 600;
/// After this many messages at the same position, the messages before them no longer count.
const MAX_VOTES: i32 = 8;

#[derive(Default)]
pub struct MessageFinder {
    /// This is positive if known messages start where the header ends, and negative if they start elsewhere.
    votes: i32,
    /// The two bytes before the last message that started elsewhere, if they begin with punctuation.
    separator: Option<[u8; 2]>,
}

impl MessageFinder {
    /// Returns the parsed message if it reports an event, and corrects `header.message`.
    #[inline]
    pub fn parse<'a>(&mut self, header: &mut Header<'a>, line: &'a [u8]) -> Option<Message<'a>> {
        let message = messages::parse(header.message);
        if message.as_ref().is_some_and(|message| self.votes > 0 || !has_field_in_node(message)) {
            self.votes = MAX_VOTES.min(self.votes + 1);
            return message;
        }
        // Thousands of DEBUG entries may come before the first event, and the search is slow.
        if self.votes > 0 || (self.votes == 0 && header.level < Level::Info) {
            return None;
        }
        self.search(header, line)
    }

    /// Call this when the daemon starts, because its layout may have changed.
    pub fn restart(&mut self) {
        self.votes = self.votes.min(0);
    }

    /// Tries to parse a known message at the start of each word.
    fn search<'a>(&mut self, header: &mut Header<'a>, line: &'a [u8]) -> Option<Message<'a>> {
        let starts_word =
            |&start: &usize| line[start].is_ascii_alphanumeric() && !line[start - 1].is_ascii_alphanumeric();
        for start in (2..line.len().min(MAX_MESSAGE_OFFSET)).filter(starts_word) {
            let mut text = &line[start..];
            if line[start - 1] == b'"' {
                text = &text[..memchr(b'"', text).unwrap_or(text.len())];
            }
            let Some(message) = messages::parse(text) else { continue };
            if has_field_in_node(&message) {
                continue;
            }
            self.votes = (self.votes - 1).max(-MAX_VOTES);
            self.separator = line[start - 2].is_ascii_punctuation().then_some([line[start - 2], line[start - 1]]);
            header.message = text;
            return Some(message);
        }
        if let Some(end) = self.separator.and_then(|separator| memmem::find(header.message, &separator)) {
            header.message = &header.message[end + 2..];
        }
        None
    }
}

/// Returns whether the node's name seems to include a field of the layout. Some messages start with a node's name, so
/// this happens if no space separates the field from the message.
fn has_field_in_node(message: &Message) -> bool {
    let is_ipv6 = message.node.bytes().all(|byte| byte.is_ascii_hexdigit() || b"[:]".contains(&byte));
    !is_ipv6 && (message.node.contains(['|', '"', '=', ']', ')', ';']) || message.node.matches(':').count() > 1)
}
