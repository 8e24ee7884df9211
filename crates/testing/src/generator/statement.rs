//! Random statements that do not branch. Each takes one line.

use super::Generator;
use super::memory::{Level, Place};
use super::types::{Content, Integer, Kind, Space};

/// How deeply expressions nest.
pub(super) const DEPTH: usize = 2;

impl Generator {
    pub(super) fn simple_statement(&mut self) {
        let statement = self.persist(8, &mut |it| match it.random.below(20) {
            0..8 => it.assignment(),
            8..11 => it.update(),
            11..13 => it.copy(),
            13..16 => it.call_statement(),
            16 if it.mix.vectors => it.vector_store(),
            17 => it.guarded_effect(),
            _ => Some(it.observation()),
        });
        let statement = statement.unwrap_or_else(|| self.observation());
        self.line(&format!("{statement};"));
    }

    /// Makes the result depend on a value.
    pub(super) fn observation(&mut self) -> String {
        let value = self.read(1).filter(|_| self.random.chance(70));
        format!("sum = sum * 31 + (uint){}", value.unwrap_or_else(|| self.integer(Integer::UINT, DEPTH)))
    }

    fn writable(&mut self, accept: &dyn Fn(&Kind) -> bool) -> Option<Place> {
        self.place(DEPTH, &|it, place| {
            let ty = it.ty(place.ty);
            place.facts.writable && (place.facts.direct || it.body.is_kernel() || !ty.holds_mortal) && accept(&ty.kind)
        })
    }

    /// The level as long as which the pointers in a value must last, to be stored in a place.
    fn level_for(&self, place: &Place) -> Level {
        match self.ty(place.ty).holds_mortal {
            true if place.facts.direct => place.facts.targets,
            // Whatever the place is, the kernel's outermost variables outlive it.
            true => 1,
            false => self.body.level,
        }
    }

    fn assignment(&mut self) -> Option<String> {
        let mut target = self.writable(&|kind| !matches!(kind, Kind::Array(..) | Kind::Record { .. }))?;
        if let Kind::Vector(element, lanes) = self.ty(target.ty).kind
            && self.random.chance(50)
        {
            let count = self.random.pick(&[1, 1, 2, 3, 4, 8]).min(lanes);
            target.text += &self.swizzle(lanes, count, true);
            target.ty = self.intern(if count == 1 { Kind::Integer(element) } else { Kind::Vector(element, count) });
        }
        let value = self.value(target.ty, self.level_for(&target), DEPTH)?;
        Some(self.store(&target, &value))
    }

    /// Storing a value that overlaps its target in part is undefined, so a copy of the value is made first.
    fn store(&mut self, target: &Place, value: &str) -> String {
        let ty = self.ty(target.ty);
        let may_overlap = self.mix.casts || self.mix.unions;
        match may_overlap && matches!(ty.kind, Kind::Record { .. }) && ty.is_plain() {
            true => format!("{{ {} copy = {value}; {} = copy; }}", ty.name, target.text),
            false => format!("{} = {value}", target.text),
        }
    }

    fn copy(&mut self) -> Option<String> {
        let target = self.writable(&|kind| matches!(kind, Kind::Record { .. } | Kind::Pointer(_)))?;
        let value = self.value(target.ty, self.level_for(&target), DEPTH)?;
        Some(self.store(&target, &value))
    }

    fn update(&mut self) -> Option<String> {
        let target = self.writable(&|kind| matches!(kind, Kind::Integer(_) | Kind::Vector(..)))?;
        let wraps = match self.ty(target.ty).kind {
            Kind::Integer(integer) => !integer.signed || integer.size < 4,
            Kind::Vector(element, _) => !element.signed,
            _ => false,
        };
        if wraps && self.random.chance(20) {
            let operator = self.random.pick(&["++", "--"]);
            return Some(
                self.random.pick(&[format!("{}{operator}", target.text), format!("{operator}{}", target.text)]),
            );
        }
        let operator = self.random.pick(&["^=", "|=", "&=", ">>=", "+=", "-=", "+="][..if wraps { 7 } else { 4 }]);
        Some(format!("{} {operator} {}", target.text, self.value(target.ty, 0, DEPTH)?))
    }

    fn vector_store(&mut self) -> Option<String> {
        let (element, lanes) = (self.random_integer(), self.random_lanes());
        let at = self.vector_memory(element, lanes, true, 1)?;
        Some(format!("vstore{lanes}({}, {at})", self.vector(element, lanes, DEPTH)))
    }

    /// Side effects under the operators that order them.
    fn guarded_effect(&mut self) -> Option<String> {
        let mut effect = || self.update().map(|effect| format!("({effect}, {})", self.condition(0)));
        let (first, second) = (effect()?, effect()?);
        Some(match self.random.below(3) {
            0 => format!("sum += {first} && {second}"),
            1 => format!("sum += {first} || {second}"),
            _ => format!("sum += {} ? {first} : {second}", self.condition(1)),
        })
    }

    fn call_statement(&mut self) -> Option<String> {
        let function = self.random.below(self.functions.len());
        let callee = self.functions.get(function).filter(|callee| callee.pure || !self.body.pure)?;
        let Some(result) = callee.result else { return self.call(function, self.body.level, 1) };
        // The call may change what a target's indices depend on, so they are constant.
        let is_target = |_: &Self, place: &Place| place.ty == result && place.facts.writable && place.facts.direct;
        match self.place(0, &is_target).filter(|_| self.random.chance(80)) {
            Some(target) => {
                let call = self.call(function, self.level_for(&target), 1)?;
                Some(format!("{} = {call}", target.text))
            }
            None if self.ty(result).kind == Kind::Integer(Integer::UINT) => {
                Some(format!("sum ^= {}", self.call(function, self.body.level, 1)?))
            }
            None => self.call(function, self.body.level, 1),
        }
    }

    /// Declares a private variable, unless nothing in scope can initialize its pointers.
    pub(super) fn declaration(&mut self) -> Option<()> {
        let ty = match self.random.below(10) {
            0..4 => self.random_pointer().map(|pointer| self.intern(Kind::Pointer(pointer)))?,
            _ => self.random_type(Content::Pointers, 2),
        };
        let (value, name) = (self.initializer(ty, self.body.level, Some(1))?, self.name("v"));
        self.line(&format!("{} {name} = {value};", self.ty(ty).name));
        self.declare(&name, ty, Space::Private, true);
        Some(())
    }
}
