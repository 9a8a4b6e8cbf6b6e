//! Advice that is specific to one failure.

#[derive(Clone, Debug)]
pub struct Advice {
    pub text: String,
    /// The numbers that the text mentions, each with its JSON key.
    pub numbers: Vec<(&'static str, i64)>,
    /// If false, the cause's general advice is shown after this text.
    pub replaces_general_advice: bool,
}

impl Advice {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), numbers: Vec::new(), replaces_general_advice: false }
    }

    pub fn with_number(mut self, key: &'static str, number: i64) -> Self {
        self.numbers.push((key, number));
        self
    }

    pub fn replacing_general_advice(self) -> Self {
        Self { replaces_general_advice: true, ..self }
    }
}
