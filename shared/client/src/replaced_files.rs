//! A source whose configuration directory is seen through a function.

use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use yarn_config::properties::Properties;
use yarn_error::Result;
use yarn_model::Caller;

use super::request::Request;
use super::route::Daemon;
use super::source::{ByteRange, FilePart, LocalFile, Source};

/// It passes on what a snapshot needs. Other requests should go to the inner source.
pub struct WithReplacedFiles<'a> {
    pub inner: &'a dyn Source,
    pub local_file: &'a (dyn Fn(&str) -> Result<LocalFile> + Sync),
}

impl Source for WithReplacedFiles<'_> {
    fn origin(&self) -> String {
        self.inner.origin()
    }

    fn describe(&self, request: &Request) -> String {
        self.inner.describe(request)
    }

    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        self.inner.fetch(request)
    }

    fn stream(&self, request: &Request, read: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> Result<()> {
        self.inner.stream(request, read)
    }

    fn offers_xml(&self) -> bool {
        self.inner.offers_xml()
    }

    fn read_log(&self, daemon: &Daemon, file: &str, range: ByteRange) -> Result<FilePart> {
        self.inner.read_log(daemon, file, range)
    }

    fn is_bundle(&self) -> bool {
        self.inner.is_bundle()
    }

    fn caller(&self) -> Caller {
        self.inner.caller()
    }

    fn now(&self) -> SystemTime {
        self.inner.now()
    }

    fn pause(&self, duration: Duration) {
        self.inner.pause(duration);
    }

    fn site(&self) -> Properties {
        self.inner.site()
    }

    fn local_file(&self, name: &str) -> Result<LocalFile> {
        (self.local_file)(name)
    }
}
