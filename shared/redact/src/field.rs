//! The location of a string in a JSON or XML document.

#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// The value of a JSON member, or of an XML element or attribute.
    Member { parent: &'a str, name: &'a str },
    /// The name of a configuration property.
    SettingName,
    /// The value of the configuration property of this name.
    Setting(&'a str),
}
