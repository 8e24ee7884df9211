//! Random l-values and pointers.

use super::Generator;
use super::types::{Content, Integer, Kind, Pointer, Space, TypeId};

/// How deeply the scope of an object is nested. What outlives the current function is at level 0.
pub(super) type Level = usize;

/// What is known of some memory.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub space: Space,
    pub align: usize,
    pub writable: bool,
    /// The memory lasts at least as long as this level.
    pub level: Level,
    /// So do the targets of the pointers in it.
    pub targets: Level,
    /// It was reached without a pointer, so that `targets` is also all that a pointer stored in it needs.
    pub direct: bool,
}

/// An l-value.
#[derive(Clone)]
pub(super) struct Place {
    pub text: String,
    pub ty: TypeId,
    pub facts: Facts,
}

/// A pointer that is not null, and the elements that it reaches.
#[derive(Clone)]
pub(super) struct Span {
    pub text: String,
    pub element: TypeId,
    pub count: usize,
    pub facts: Facts,
}

fn align_at(align: usize, offset: usize) -> usize {
    1 << (align | offset).trailing_zeros()
}

impl Generator {
    /// Adds a variable to the scope.
    pub(super) fn declare(&mut self, text: &str, ty: TypeId, space: Space, writable: bool) {
        let level = if space == Space::Private { self.body.level } else { 0 };
        let facts = Facts { space, align: self.ty(ty).align, writable, level, targets: level, direct: true };
        self.variables.push(Place { text: text.to_owned(), ty, facts });
    }

    /// An integer below `count`.
    pub(super) fn index(&mut self, count: usize, depth: usize) -> String {
        if count == 1 || depth == 0 || self.random.chance(45) {
            return self.random.below(count).to_string();
        }
        let value = self.integer(Integer::UINT, depth - 1);
        match count.is_power_of_two() {
            true => format!("({value} & {})", count - 1),
            false => format!("({value} % {count})"),
        }
    }

    /// An l-value that `accept` likes, reached from a variable through members, elements, pointers and casts.
    pub(super) fn place(&mut self, depth: usize, accept: &dyn Fn(&Self, &Place) -> bool) -> Option<Place> {
        self.persist(10, &mut |it| {
            let mut place = it.random_variable()?;
            let mut best = None;
            for _ in 0..6 {
                if accept(it, &place) {
                    best = Some(place.clone());
                    if it.random.chance(65) {
                        break;
                    }
                }
                let Some(inner) = it.step(&place, depth) else { break };
                place = inner;
            }
            best
        })
    }

    fn random_variable(&mut self) -> Option<Place> {
        // The later of two draws, which favours inner scopes.
        let index = self.random.below(self.variables.len()).max(self.random.below(self.variables.len()) * 3 / 4);
        self.variables.get(index).cloned()
    }

    fn step(&mut self, place: &Place, depth: usize) -> Option<Place> {
        let reinterpret = self.mix.casts && self.random.chance(14);
        let Place { text, facts, .. } = place;
        match self.ty(place.ty).kind.clone() {
            Kind::Record { members, .. } if !reinterpret => {
                let index = self.random.below(members.len());
                let (ty, offset) = members[index];
                let text = match text.strip_prefix("(*").and_then(|rest| rest.strip_suffix(')')) {
                    Some(pointer) if pointer.chars().all(char::is_alphanumeric) => format!("{pointer}->m{index}"),
                    _ => format!("{text}.m{index}"),
                };
                let align = align_at(facts.align, offset).min(if self.ty(place.ty).raw {
                    usize::MAX
                } else {
                    self.ty(ty).align
                });
                Some(Place { text, ty, facts: Facts { align, ..*facts } })
            }
            Kind::Array(element, count) if !reinterpret => {
                Some(self.element(&Span { text: text.clone(), element, count, facts: *facts }, depth))
            }
            Kind::Pointer(_) if !reinterpret => {
                let span = self.span_of(place, true, depth)?;
                Some(self.element(&span, depth))
            }
            _ if reinterpret => {
                let inner = self.random.chance(60);
                let (span, ty) = (self.span_of(place, inner, depth)?, self.random_type(Content::Plain, 1));
                let span = self.reinterpret(&span, ty, depth)?;
                Some(self.element(&span, depth))
            }
            _ => None,
        }
    }

    pub(super) fn element(&mut self, span: &Span, depth: usize) -> Place {
        let (pointer, index) = (&span.text, self.index(span.count, depth));
        let text = match self.random.below(8) {
            0..4 if index == "0" => format!("(*{pointer})"),
            0 => format!("(*({pointer} + {index}))"),
            _ => format!("{pointer}[{index}]"),
        };
        Place { text, ty: span.element, facts: self.moved(span, &index) }
    }

    /// The facts of a span after `index` elements.
    fn moved(&self, span: &Span, index: &str) -> Facts {
        let element = self.ty(span.element);
        // Sizes that depend on the width of a pointer say nothing about alignment.
        let stride = if element.raw { element.size() } else { element.align };
        Facts { align: align_at(span.facts.align, index.parse().unwrap_or(1) * stride), ..span.facts }
    }

    /// The address of a place, or with `inner` the elements that it holds or points to.
    fn span_of(&mut self, place: &Place, inner: bool, depth: usize) -> Option<Span> {
        let Place { text, facts, .. } = place.clone();
        if facts.align < self.ty(place.ty).align {
            return None;
        }
        let indirect = Facts { direct: false, ..facts };
        Some(match self.ty(place.ty).kind {
            Kind::Array(element, count) if inner => Span { text, element, count, facts: indirect },
            Kind::Pointer(pointer) if inner => {
                let text = match pointer.nullable {
                    true if depth == 0 => return None,
                    true => {
                        let other = self.pointer(Pointer { nullable: false, ..pointer }, facts.targets, depth - 1)?;
                        format!("({text} ? {text} : {other})")
                    }
                    false => text,
                };
                self.span_behind(text, pointer, facts.targets)
            }
            _ => Span { text: format!("(&{text})"), element: place.ty, count: 1, facts: indirect },
        })
    }

    /// The elements that a pointer's type promises, when its targets last as long as `level`.
    pub(super) fn span_behind(&self, text: String, pointer: Pointer, level: Level) -> Span {
        let Pointer { element, count, space, writable, .. } = pointer;
        let level = if space.is_mortal() { level } else { 0 };
        let writable = writable && !self.body.pure;
        let facts = Facts { space, align: self.ty(element).align, writable, level, targets: level, direct: false };
        Span { text, element, count, facts }
    }

    pub(super) fn random_span(&mut self, depth: usize) -> Option<Span> {
        let place = self.place(depth, &|_, _| true)?;
        let inner = self.random.chance(85);
        self.span_of(&place, inner, depth)
    }

    fn cast(&self, text: &str, element: TypeId, facts: Facts) -> String {
        let Facts { space, writable, .. } = facts;
        let pointer = Pointer { element, count: 1, space, writable, volatile: false, nullable: false };
        format!("(({}){text})", self.pointer_name(pointer))
    }

    /// The same memory, perhaps from a later byte on, as elements of another type.
    fn reinterpret(&mut self, span: &Span, ty: TypeId, depth: usize) -> Option<Span> {
        let (from, to) = (self.ty(span.element), self.ty(ty));
        let (mut bytes, size, align) = (from.size() * span.count, to.size(), to.align);
        if !from.is_plain() || !to.is_plain() || span.facts.align < align || bytes < size {
            return None;
        }
        let (mut text, mut facts) = (span.text.clone(), span.facts);
        let steps = (bytes - size) / align;
        if steps > 0 && self.random.chance(30) {
            let most = self.random.between(1, steps);
            let (byte, offset) = (self.intern(Kind::Integer(Integer::UCHAR)), self.index(most + 1, depth));
            text = match self.mix.integer_pointers && self.random.chance(50) {
                true => format!("((uintptr_t){text} + {offset} * {align})"),
                false => format!("({} + {offset} * {align})", self.cast(&text, byte, facts)),
            };
            (bytes, facts.align) = (bytes - most * align, align);
        }
        Some(Span { text: self.cast(&text, ty, facts), element: ty, count: bytes / size, facts })
    }

    /// A pointer type that something in scope can satisfy.
    pub(super) fn random_pointer(&mut self) -> Option<Pointer> {
        let mut span = self.random_span(0)?;
        if self.mix.casts && self.random.chance(35) {
            let ty = self.random_type(Content::Plain, 1);
            span = self.reinterpret(&span, ty, 0).unwrap_or(span);
        }
        let generic = self.mix.generic && span.facts.space != Space::Constant && self.random.chance(60);
        Some(Pointer {
            element: span.element,
            count: self.random.between(1, span.count.min(4)),
            space: if generic { Space::Generic } else { span.facts.space },
            writable: span.facts.writable && self.random.chance(85),
            volatile: self.mix.volatile && self.random.chance(40),
            nullable: self.random.chance(12),
        })
    }

    /// A value of a pointer type whose target lasts as long as `level`.
    pub(super) fn pointer(&mut self, wanted: Pointer, level: Level, depth: usize) -> Option<String> {
        let name = self.pointer_name(wanted);
        match self.random.below(12) {
            0..5 if wanted.nullable => return Some(format!("(({name})0)")),
            5..8 if depth > 0 => {
                let (yes, no) = (self.pointer(wanted, level, depth - 1)?, self.pointer(wanted, level, depth - 1)?);
                return Some(format!("({} ? {yes} : {no})", self.condition(depth - 1)));
            }
            8 if depth > 0 && self.mix.integer_pointers => {
                return Some(format!("(({name})(uintptr_t){})", self.pointer(wanted, level, depth - 1)?));
            }
            9 if depth > 0 && self.mix.generic && !matches!(wanted.space, Space::Constant | Space::Generic) => {
                let generic = self.pointer_name(Pointer { space: Space::Generic, ..wanted });
                return Some(format!("(({name})({generic}){})", self.pointer(wanted, level, depth - 1)?));
            }
            10.. if depth > 0 => {
                let ty = self.intern(Kind::Pointer(wanted));
                if let Some(call) = self.pure_call(ty, level, depth - 1) {
                    return Some(call);
                }
            }
            _ => {}
        }
        let span = self.span_for(wanted, level, depth)?;
        let text = match self.index(span.count - wanted.count + 1, depth) {
            offset if offset == "0" => span.text,
            offset if self.random.chance(50) => format!("&{}[{offset}]", span.text),
            offset => format!("({} + {offset})", span.text),
        };
        Some(format!("(({name}){text})"))
    }

    fn span_for(&mut self, wanted: Pointer, level: Level, depth: usize) -> Option<Span> {
        let converts = |space| space == wanted.space || (wanted.space == Space::Generic && space != Space::Constant);
        // The search is without subexpressions, which would be made and thrown away many times over.
        let mut depths = [depth.min(1), depth.min(1)].into_iter();
        self.persist(40, &mut |it| {
            let span = it.random_span(depths.next().unwrap_or(0))?;
            let facts = span.facts;
            if !converts(facts.space) || facts.level.max(facts.targets) > level || (wanted.writable && !facts.writable)
            {
                return None;
            }
            let span = match span.element == wanted.element {
                true => span,
                false if it.mix.casts => it.reinterpret(&span, wanted.element, depth)?,
                false => return None,
            };
            (span.count >= wanted.count && span.facts.align >= it.ty(wanted.element).align).then_some(span)
        })
    }
}
