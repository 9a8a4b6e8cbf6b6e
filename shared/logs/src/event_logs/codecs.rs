//! Undoes lz4 and snappy as Spark writes them. Its Java libraries use streams of blocks, not the standard frames.

use std::io::{self, BufReader, Cursor, ErrorKind, Read};

use twox_hash::XxHash32;
use yarn_error::{Error, Result};

const LZ4_MAGIC: &[u8] = b"LZ4Block";
const LZ4_HEADER_BYTES: usize = 21;
/// The high bits of a block's token, for a block that is stored without compression.
const LZ4_STORED: u8 = 0x10;
const LZ4_CHECKSUM_SEED: u32 = 0x9747_b28c;
const LZ4_CHECKSUM_MASK: u32 = 0x0fff_ffff;
const SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";
const SNAPPY_HEADER_BYTES: usize = 16;
const LZF_MAGIC: &[u8] = b"ZV";
/// The limit of lz4-java. Spark's blocks have 32 KiB by default.
const MAX_BLOCK_BYTES: usize = 32 << 20;

/// Returns the text of an event log. The codec is recognised by the first bytes, because a pipe has no file name.
pub fn decode<'a>(mut stream: impl Read + 'a, name: &str) -> Result<Box<dyn Read + 'a>> {
    let mut magic = Vec::new();
    let read_magic = stream.by_ref().take(LZ4_MAGIC.len() as u64).read_to_end(&mut magic);
    read_magic.map_err(|cause| Error::new(format!("cannot read {name}: {cause}")).help("check the file"))?;
    let stream = Cursor::new(magic.clone()).chain(stream);
    let read_block = match magic.as_slice() {
        LZ4_MAGIC => read_lz4_block,
        SNAPPY_MAGIC => read_snappy_block,
        _ if magic.starts_with(LZF_MAGIC) && magic.get(LZF_MAGIC.len()).is_some_and(|kind| *kind <= 1) => {
            return Err(Error::new(format!("{name} is compressed with lzf, which cannot be read"))
                .help("give the application's ID instead, or set spark.eventLog.compression.codec to zstd"));
        }
        _ => return Ok(Box::new(yarn_text_input::open(stream, name)?)),
    };
    Ok(Box::new(Blocks { stream: BufReader::new(stream), read_block, block: Cursor::default() }))
}

/// Reads one block and returns its text, which may be empty. It returns None at the end of the stream.
type ReadBlock = fn(&mut dyn Read) -> io::Result<Option<Vec<u8>>>;

struct Blocks<R> {
    stream: R,
    read_block: ReadBlock,
    block: Cursor<Vec<u8>>,
}

impl<R: Read> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 {
            let Some(block) = (self.read_block)(&mut self.stream)? else { return Ok(0) };
            self.block = Cursor::new(block);
        }
        self.block.read(buffer)
    }
}

/// A header has the magic, a token, and three little-endian numbers: the two lengths and a checksum.
fn read_lz4_block(stream: &mut dyn Read) -> io::Result<Option<Vec<u8>>> {
    let Some(header) = read_header::<LZ4_HEADER_BYTES>(stream)? else { return Ok(None) };
    let number =
        |start: usize| u32::from_le_bytes([header[start], header[start + 1], header[start + 2], header[start + 3]]);
    if !header.starts_with(LZ4_MAGIC) {
        return Err(damaged("an lz4 block has no header"));
    }
    let mut block = read_bytes(stream, number(9))?;
    if header[8] & 0xf0 != LZ4_STORED {
        let mut text = vec![0; checked_length(number(13) as usize)?];
        lz4_flex::block::decompress_into(&block, &mut text).map_err(|_| damaged("an lz4 block is invalid"))?;
        block = text;
    }
    // An empty block ends a file. Another file may follow it in a pipe.
    if !block.is_empty() && XxHash32::oneshot(LZ4_CHECKSUM_SEED, &block) & LZ4_CHECKSUM_MASK != number(17) {
        return Err(damaged("an lz4 block has a wrong checksum"));
    }
    Ok(Some(block))
}

/// Each block follows its big-endian length. Each file in a pipe starts with a header of its own.
fn read_snappy_block(stream: &mut dyn Read) -> io::Result<Option<Vec<u8>>> {
    let Some(length) = read_header::<4>(stream)? else { return Ok(None) };
    if SNAPPY_MAGIC.starts_with(&length) {
        read_bytes(stream, (SNAPPY_HEADER_BYTES - length.len()) as u32)?;
        return Ok(Some(Vec::new()));
    }
    let block = read_bytes(stream, u32::from_be_bytes(length))?;
    let invalid = |_| damaged("a snappy block is invalid");
    checked_length(snap::raw::decompress_len(&block).map_err(invalid)?)?;
    snap::raw::Decoder::new().decompress_vec(&block).map(Some).map_err(invalid)
}

/// Returns None if the stream ends before the first byte.
fn read_header<const LENGTH: usize>(stream: &mut dyn Read) -> io::Result<Option<[u8; LENGTH]>> {
    let mut header = Vec::new();
    if stream.take(LENGTH as u64).read_to_end(&mut header)? == 0 {
        return Ok(None);
    }
    header.try_into().map(Some).map_err(|_| ErrorKind::UnexpectedEof.into())
}

fn read_bytes(stream: &mut dyn Read, length: u32) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; checked_length(length as usize)?];
    stream.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn checked_length(length: usize) -> io::Result<usize> {
    if length > MAX_BLOCK_BYTES {
        return Err(io::Error::new(ErrorKind::FileTooLarge, "a compressed block is larger than 32 MiB"));
    }
    Ok(length)
}

fn damaged(reason: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn random_bytes_behind_a_magic_never_pass_for_text(bytes in prop::collection::vec(0..40_u8, 40..80)) {
            for magic in [LZ4_MAGIC, SNAPPY_MAGIC] {
                let input = [magic, &bytes].concat();
                prop_assert!(decode(input.as_slice(), "input").unwrap().read_to_end(&mut Vec::new()).is_err());
            }
        }
    }
}
