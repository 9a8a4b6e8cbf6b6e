//! Bindings to the GSS-API functions (RFC 2744) that create an initial token.
//!
//! The library is loaded on first use, so that the commands build and run without it.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use libloading::Library;

use crate::environment::env_var;

/// The libraries of MIT Kerberos and of Heimdal, in the order in which they are tried.
const LIBRARIES: [&str; 2] = ["libgssapi_krb5.so.2", "libgssapi.so.3"];

// Object identifiers, in DER.
pub const SPNEGO: &[u8] = b"\x2b\x06\x01\x05\x05\x02";
pub const KERBEROS: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02";
const HOST_BASED_SERVICE: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x01\x04";

const ERROR_BITS: u32 = 0xffff_0000;
const MUTUAL_AND_SEQUENCE: u32 = 2 | 8;
const GSS_CODE: c_int = 1;
const MECHANISM_CODE: c_int = 2;

#[repr(C)]
struct Oid {
    length: u32,
    elements: *const u8,
}

#[repr(C)]
struct Buffer {
    length: usize,
    value: *const u8,
}

const EMPTY: Buffer = Buffer { length: 0, value: null() };

type Handle = *mut c_void;
type InitContext = unsafe extern "C" fn(
    minor: *mut u32,
    credential: Handle,
    context: *mut Handle,
    target: Handle,
    mechanism: *const Oid,
    flags: u32,
    lifetime: u32,
    bindings: *const c_void,
    input: *const Buffer,
    actual_mechanism: *mut *const Oid,
    output: *mut Buffer,
    actual_flags: *mut u32,
    actual_lifetime: *mut u32,
) -> u32;

pub struct Gssapi {
    import_name: unsafe extern "C" fn(*mut u32, *const Buffer, *const Oid, *mut Handle) -> u32,
    init_sec_context: InitContext,
    inquire_cred: unsafe extern "C" fn(*mut u32, Handle, *mut Handle, *mut u32, *mut c_int, *mut Handle) -> u32,
    display_name: unsafe extern "C" fn(*mut u32, Handle, *mut Buffer, *mut *const Oid) -> u32,
    display_status: unsafe extern "C" fn(*mut u32, u32, c_int, *const Oid, *mut u32, *mut Buffer) -> u32,
    delete_sec_context: unsafe extern "C" fn(*mut u32, *mut Handle, *mut Buffer) -> u32,
    release_name: unsafe extern "C" fn(*mut u32, *mut Handle) -> u32,
    release_buffer: unsafe extern "C" fn(*mut u32, *mut Buffer) -> u32,
    /// Keeps the functions above valid.
    _library: Library,
}

pub struct GssError {
    pub major: u32,
    pub minor: u32,
    /// The library's error message.
    pub text: String,
}

impl Gssapi {
    /// Loads the library once. The error is the list of the libraries that were tried.
    pub fn get() -> Result<&'static Self, &'static String> {
        static LOADED: OnceLock<Result<Gssapi, String>> = OnceLock::new();
        let load = || {
            let names = match env_var("YARN_GSSAPI_LIBRARY") {
                Some(name) => vec![name],
                None => LIBRARIES.map(str::to_owned).to_vec(),
            };
            names.iter().find_map(|name| Self::load(name).ok()).ok_or_else(|| names.join(" or "))
        };
        LOADED.get_or_init(load).as_ref()
    }

    fn load(name: &str) -> Result<Self, libloading::Error> {
        // SAFETY: the fields' types are those of the standard C bindings, and the library lives as long as they do.
        unsafe {
            let library = Library::new(name)?;
            Ok(Self {
                import_name: *library.get("gss_import_name")?,
                init_sec_context: *library.get("gss_init_sec_context")?,
                inquire_cred: *library.get("gss_inquire_cred")?,
                display_name: *library.get("gss_display_name")?,
                display_status: *library.get("gss_display_status")?,
                delete_sec_context: *library.get("gss_delete_sec_context")?,
                release_name: *library.get("gss_release_name")?,
                release_buffer: *library.get("gss_release_buffer")?,
                _library: library,
            })
        }
    }

    /// Creates a token for `service`, written as `HTTP@host`, from the default ticket cache. It may contact the KDC.
    pub fn token(&self, service: &str, mechanism: &'static [u8]) -> Result<Vec<u8>, GssError> {
        let service = Buffer { length: service.len(), value: service.as_ptr() };
        let mechanism = oid(mechanism);
        let mut minor = 0;
        let mut name = null_mut();
        let mut context = null_mut();
        let mut token = EMPTY;
        // SAFETY: each pointer is to a live local or is null where the API allows that, and each handle is
        // released once.
        unsafe {
            let mut major = (self.import_name)(&mut minor, &service, &oid(HOST_BASED_SERVICE), &mut name);
            if major & ERROR_BITS == 0 {
                major = (self.init_sec_context)(
                    &mut minor,
                    null_mut(),
                    &mut context,
                    name,
                    &mechanism,
                    MUTUAL_AND_SEQUENCE,
                    0,
                    null(),
                    null(),
                    null_mut(),
                    &mut token,
                    null_mut(),
                    null_mut(),
                );
            }
            let failure = (major & ERROR_BITS != 0).then(|| {
                let (code, kind) = if minor == 0 { (major, GSS_CODE) } else { (minor, MECHANISM_CODE) };
                let mut message = EMPTY;
                (self.display_status)(&mut 0, code, kind, &mechanism, &mut 0, &mut message);
                GssError { major, minor, text: to_text(&self.copy_and_release(message)) }
            });
            let token = self.copy_and_release(token);
            if !context.is_null() {
                (self.delete_sec_context)(&mut 0, &mut context, null_mut());
            }
            if !name.is_null() {
                (self.release_name)(&mut 0, &mut name);
            }
            failure.map_or(Ok(token), Err)
        }
    }

    /// Returns the principal of the ticket in the default cache.
    pub fn principal(&self) -> Option<String> {
        let mut name = null_mut();
        let mut text = EMPTY;
        // SAFETY: as in `token`.
        unsafe {
            (self.inquire_cred)(&mut 0, null_mut(), &mut name, null_mut(), null_mut(), null_mut());
            if name.is_null() {
                return None;
            }
            (self.display_name)(&mut 0, name, &mut text, null_mut());
            (self.release_name)(&mut 0, &mut name);
            Some(to_text(&self.copy_and_release(text))).filter(|principal| !principal.is_empty())
        }
    }

    /// Copies the bytes of a buffer, and releases it.
    ///
    /// # Safety
    /// The buffer must be empty, or filled by the library and not yet released.
    unsafe fn copy_and_release(&self, mut buffer: Buffer) -> Vec<u8> {
        if buffer.value.is_null() {
            return Vec::new();
        }
        // SAFETY: the caller guarantees that the library filled the buffer.
        unsafe {
            let bytes = std::slice::from_raw_parts(buffer.value, buffer.length).to_vec();
            (self.release_buffer)(&mut 0, &mut buffer);
            bytes
        }
    }
}

fn oid(der: &'static [u8]) -> Oid {
    Oid { length: der.len() as u32, elements: der.as_ptr() }
}

fn to_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(['\0', ' ']).to_owned()
}
