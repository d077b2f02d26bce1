//! `nofpclass`: the classes of float that a value is never in.

use ascribe_arith::{FloatClasses, Number};
use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Attribute, Constant, Ir, Term, Type, Val, ValueAttributes};

use crate::flow::{Propagate, ValueDomain};
use crate::{AbstractAttribute, Checks, Edits, Facts, Options};

rules! {
    /// Deduces `nofpclass`.
    pub struct NoFpClass;
    given ir: Ir;
    include Propagate<classes>;

    /// The classes that the float may be in.
    pub lattice classes(Val): FloatClasses;

    /// It is computed from this.
    classes[v] := FloatClasses::apply(&operation, &[*a]) <--
        unary(v, operation, x), if ir[v].ty.is_float(), a = classes[x];
    /// It is computed from these.
    classes[v] := FloatClasses::apply(&operation, &[*a, *b]) <--
        binary(v, operation, x, y), if ir[v].ty.is_float(), a = classes[x], b = classes[y];
}

impl ValueDomain for classes {
    fn tracks(ty: Type) -> bool {
        ty.is_float()
    }

    fn of_constant(stated: &Constant, _: Type, _: &Ir, _: &Options) -> FloatClasses {
        if let Constant::Number(Number::Float(float)) = stated { FloatClasses::of(float) } else { FloatClasses::all() }
    }

    fn of_declared(_: Val, declared: &ValueAttributes, _: &Ir, _: &Options) -> FloatClasses {
        declared.float_classes
    }
}

impl AbstractAttribute for NoFpClass {
    const NAME: &'static str = "nofpclass";
    const SUMMARY: &'static str = "the classes of float, such as NaN or negative zero, that a value is never in";
    type Shown = classes;

    fn manifest(_: &Facts, edits: &mut Edits<'_>) {
        edits.annotate::<classes>(|&found| (!found.is_all()).then_some(Attribute::FloatClasses(found)));
    }

    fn checks(_: &Facts, checks: &mut Checks<'_>) {
        checks.values::<classes>(|found, ty| {
            let Type::Float(format) = ty else { return None };
            Some(Term::any(found.encodings(format).map(|(first, last)| Term::value().within(&first, &last))))
        });
    }
}
