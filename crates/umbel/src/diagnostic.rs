//! A message about a place in a text, and how it is shown.

use crate::position::{LineIndex, Locator, Position, char_start};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use umbel_engine::BOM;

/// The most bytes of a line that are kept on each side of the place.
const CONTEXT_BYTES: usize = 100;

/// A message, usually with a place in an input or a grammar.
///
/// `Display` gives one line; [`Diagnostic::render`] also shows the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    path: Option<PathBuf>,
    place: Option<Place>,
    /// Another place that explains it.
    note: Option<Box<(&'static str, Place)>>,
    is_warning: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    span: Range<usize>,
    position: Position,
    /// The line, clipped.
    excerpt: String,
    /// The part of `excerpt` to mark.
    marked: Range<usize>,
}

impl Place {
    fn new(text: &[u8], span: Range<usize>, position: Position) -> Self {
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let first = char_start(text, span.start.saturating_sub(CONTEXT_BYTES));
        let last = char_start(text, text.len().min(span.start + CONTEXT_BYTES));
        let before = &text[first..span.start];
        let line_start = before.rsplit(is_break).next().unwrap_or_default();
        let line_end = text[span.start..last].split(is_break).next().unwrap_or_default();
        let (marked, after) = line_end.split_at(span.len().min(line_end.len()));

        let mut excerpt =
            String::from(if first > 0 && line_start.len() == before.len() { "..." } else { "" });
        excerpt += &shown(line_start.strip_prefix(BOM).unwrap_or(line_start));
        let marked_start = excerpt.len();
        excerpt += &shown(marked);
        let marked = marked_start..excerpt.len();
        excerpt += &shown(after);
        if last < text.len() && span.start + line_end.len() == last {
            excerpt += "...";
        }
        Self { span, position, excerpt, marked }
    }

    fn mark(&self, kind: AnnotationKind) -> Annotation<'_> {
        kind.span(self.marked.clone())
    }

    fn snippet<'s>(&'s self, path: &'s str) -> Snippet<'s, Annotation<'s>> {
        Snippet::source(&self.excerpt).path(path).line_start(self.position.line as usize)
    }

    /// The renderer counts the column within the excerpt, which may be clipped or escaped.
    fn correct_column(&self, rendered: &str, path: &str) -> String {
        let place = |column| format!("{path}:{}:{column}\n", self.position.line);
        let counted = self.excerpt[..self.marked.start].chars().count() as u32 + 1;
        rendered.replacen(&place(counted), &place(self.position.column), 1)
    }
}

impl Diagnostic {
    pub(crate) fn new(message: String, text: &[u8], span: Range<usize>) -> Self {
        let position = Locator::new(text).advance(text, span.start);
        Self::at(message, text, span, position)
    }

    pub(crate) fn at(message: String, text: &[u8], span: Range<usize>, position: Position) -> Self {
        Self { place: Some(Place::new(text, span, position)), ..message.into() }
    }

    pub(crate) fn with_note(
        self,
        note: &'static str,
        text: &[u8],
        span: Range<usize>,
        lines: &LineIndex,
    ) -> Self {
        let position = lines.position(text, span.start);
        Self { note: Some((note, Place::new(text, span, position)).into()), ..self }
    }

    pub(crate) fn with_note_of(self, other: Self) -> Self {
        Self { note: other.note, ..self }
    }

    /// Another place that explains it, such as a bracket that is not closed.
    pub fn note(&self) -> Option<(&str, Position)> {
        self.note.as_ref().map(|note| (note.0, note.1.position))
    }

    pub(crate) fn of_grammar(problem: umbel_grammar::Problem) -> Self {
        match problem.span {
            Some(span) => Self::new(problem.message, span.source.text.as_bytes(), span.range)
                .with_path(&span.source.path),
            None => problem.message.into(),
        }
    }

    /// The same diagnostic, naming the file that it is about.
    #[must_use]
    pub fn with_path(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    pub(crate) fn into_warning(self) -> Self {
        Self { is_warning: true, ..self }
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line and column.
    pub fn position(&self) -> Option<Position> {
        self.place.as_ref().map(|place| place.position)
    }

    /// The byte offsets.
    pub fn span(&self) -> Option<Range<usize>> {
        self.place.as_ref().map(|place| place.span.clone())
    }

    /// The message, the place and the source line in rustc's style, with ANSI colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let title = Group::with_title(level.primary_title(shown(self.message.as_bytes())));
        let Some(place) = &self.place else { return renderer.render(&[title]) };
        let path = self
            .path
            .as_ref()
            .map_or("<input>".into(), |path| shown(path.as_os_str().as_encoded_bytes()));
        let mut snippets =
            vec![place.snippet(&path).annotation(place.mark(AnnotationKind::Primary))];
        if let Some((note, other)) = self.note.as_deref() {
            let is_same_line =
                (other.position.line, &other.excerpt) == (place.position.line, &place.excerpt);
            let snippet = snippets.pop_if(|_| is_same_line).unwrap_or_else(|| other.snippet(&path));
            snippets.push(snippet.annotation(other.mark(AnnotationKind::Context).label(*note)));
        }
        let places = [place].into_iter().chain(self.note.as_ref().map(|note| &note.1));
        places.fold(renderer.render(&[title.elements(snippets)]), |text, it| {
            it.correct_column(&text, &path)
        })
    }
}

/// Text that is safe to show: control characters but the tab are spelled out.
pub(crate) fn shown(bytes: &[u8]) -> String {
    let mut text = String::new();
    for c in String::from_utf8_lossy(bytes).chars() {
        if c.is_control() && c != '\t' { text.extend(c.escape_debug()) } else { text.push(c) }
    }
    text
}

impl From<String> for Diagnostic {
    /// A message with no place.
    fn from(message: String) -> Self {
        Self { message, path: None, place: None, note: None, is_warning: false }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}:", path.display())?;
        }
        if let Some(Position { line, column }) = self.position() {
            write!(f, "{line}:{column}: ")?;
        }
        f.write_str(&self.message)
    }
}
