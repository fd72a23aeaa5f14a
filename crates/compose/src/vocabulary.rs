use neural::Token;
use rustc_hash::FxHashMap;
use task::{Error, Result};
use tokenizers::Tokenizer;

/// A model's tokens, and the bytes that each stands for.
pub struct Vocabulary {
    tokenizer: Tokenizer,
    /// Empty for special tokens, which are never written.
    pieces: Vec<Vec<u8>>,
    newline: Token,
    /// What the model expects before a text.
    start: Vec<Token>,
}

/// Reads a `tokenizer.json` so that it takes all text as text, and neither pads nor cuts it.
pub(crate) fn tokenizer(json: &[u8]) -> Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_bytes(json).map_err(unreadable)?;
    tokenizer.with_padding(None).with_truncation(None).map_err(unreadable)?;
    tokenizer.set_encode_special_tokens(true);
    Ok(tokenizer)
}

pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::malformed(
        format!("tokenizer.json cannot be used: {cause}"),
        "use the file that was published with the weights",
    )
}

/// The printable character that byte-level tokenizers write for each byte.
fn byte_characters() -> impl Iterator<Item = (char, u8)> {
    let mut spare = '\u{100}'..;
    (0..=u8::MAX).map(move |byte| match byte {
        b'!'..=b'~' | 0xA1..=0xAC | 0xAE.. => (char::from(byte), byte),
        _ => (spare.next().expect("the range is endless"), byte),
    })
}

impl Vocabulary {
    /// Reads the `tokenizer.json` of a model with `len` tokens.
    pub fn parse(json: &[u8], len: usize) -> Result<Self> {
        let tokenizer = tokenizer(json)?;
        if tokenizer.get_vocab_size(false) > len {
            return Err(unreadable("it has more tokens than the model"));
        }
        let bytes: FxHashMap<char, u8> = byte_characters().collect();
        // The other kind is SentencePiece's, which writes a space as ▁ and a raw byte as <0x0A>.
        let byte_level = tokenizer.token_to_id("Ġ").is_some() && tokenizer.token_to_id("<0x0A>").is_none();
        let added = tokenizer.get_added_tokens_decoder();
        let piece = |token: Token| {
            let text = tokenizer.id_to_token(token).filter(|_| !added.contains_key(&token)).unwrap_or_default();
            let raw = text.strip_prefix("<0x").and_then(|hex| u8::from_str_radix(hex.strip_suffix('>')?, 16).ok());
            match raw {
                _ if byte_level => text.chars().filter_map(|c| bytes.get(&c).copied()).collect(),
                Some(byte) => vec![byte],
                None => text.replace('▁', " ").into_bytes(),
            }
        };
        let pieces: Vec<Vec<u8>> = (0..len as Token).map(piece).collect();
        let newline = pieces
            .iter()
            .position(|piece| piece == b"\n")
            .ok_or_else(|| unreadable("it has no token for a line end"))?;
        let start = tokenizer.encode_fast("", true).map_err(unreadable)?.get_ids().to_vec();
        Ok(Self { tokenizer, pieces, newline: newline as Token, start })
    }

    /// A `tokenizer.json` of 256 bytes and then `words`, each with and without a space before it. For tests.
    pub fn generated(words: &[&str]) -> String {
        let words = words.iter().flat_map(|word| [format!("Ġ{word}"), (*word).to_owned()]);
        let mut vocab = serde_json::Map::new();
        for piece in byte_characters().map(|(c, _)| c.to_string()).chain(words) {
            let token = vocab.len();
            vocab.entry(piece).or_insert(token.into());
        }
        let bytes = serde_json::json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true});
        let model = serde_json::json!({"type": "BPE", "vocab": vocab, "merges": [], "ignore_merges": true});
        serde_json::json!({"pre_tokenizer": bytes, "decoder": bytes, "model": model}).to_string()
    }

    /// The tokens of a whole text.
    pub fn encode(&self, text: &str) -> Vec<Token> {
        [self.start.clone(), self.encode_within(text)].concat()
    }

    /// The tokens of a text that continues another.
    pub fn encode_within(&self, text: &str) -> Vec<Token> {
        let tokens =
            self.tokenizer.encode_fast(text, false).map(|encoding| encoding.get_ids().to_vec()).unwrap_or_default();
        let mut tokens: Vec<_> = tokens.into_iter().filter(|&token| (token as usize) < self.pieces.len()).collect();
        // SentencePiece puts a space before every text.
        if tokens.first().is_some_and(|&first| self.piece(first) == b" ") && self.bytes(&tokens).len() > text.len() {
            tokens.remove(0);
        }
        tokens
    }

    pub fn piece(&self, token: Token) -> &[u8] {
        &self.pieces[token as usize]
    }

    pub(crate) fn bytes(&self, tokens: &[Token]) -> Vec<u8> {
        tokens.iter().flat_map(|&token| self.piece(token)).copied().collect()
    }

    pub(crate) fn newline(&self) -> Token {
        self.newline
    }

    /// The tokens that are a space and a whole word in lower case, with that word.
    pub(crate) fn whole_words(&self) -> impl Iterator<Item = (Token, &'static str)> {
        (0..).zip(&self.pieces).filter_map(|(token, piece)| {
            let entry = verse::sound::Lexicon::english().entry(std::str::from_utf8(piece.strip_prefix(b" ")?).ok()?)?;
            entry.common.then_some((token, entry.word))
        })
    }
}
