//! CEL conditions over one object, for a team's custom resources.

use cel::{Context, ExecutionError, Program, Value};

use super::Values;
use super::format::Rule;
use crate::Confidence;
use crate::cite::Quote;
use crate::model::{Key, Object};
use crate::parse::tree::Node;

/// The parser recurses, so an expression is bounded before it gets there.
const LONGEST_EXPRESSION: usize = 4000;

#[derive(Default)]
pub struct Conditions {
    compiled: Vec<Compiled>,
    /// The kinds that some condition reads.
    pub kinds: Vec<String>,
}

struct Compiled {
    cause: String,
    index: usize,
    kind: String,
    when: Program,
    holes: Vec<(String, Program)>,
    confidence: Confidence,
}

#[derive(Debug, Clone)]
pub struct Met {
    pub cause: String,
    /// Which of the rule's conditions.
    pub index: usize,
    pub values: Values,
    pub confidence: Confidence,
}

/// A condition, and the object that met it.
#[derive(Debug, Clone)]
pub struct MetCondition {
    pub met: Met,
    pub object: Key,
    pub quote: Quote,
}

impl Met {
    pub fn by(self, object: &Object) -> MetCondition {
        MetCondition { met: self, object: object.key.clone(), quote: object.quote.clone() }
    }
}

fn compile(expression: &str) -> Result<Program, String> {
    if expression.len() > LONGEST_EXPRESSION {
        return Err(format!("longer than {LONGEST_EXPRESSION} characters"));
    }
    Program::compile(expression).map_err(|errors| errors.to_string().lines().next().unwrap_or_default().to_owned())
}

/// Refuses an expression that does not compile, or names something that does not exist and so could never be true.
pub fn check(expression: &str) -> Result<(), String> {
    let program = compile(expression)?;
    let references = program.references();
    // Operators have names such as `_==_` and `@in`.
    let named = references.functions().into_iter().filter(|name| name.starts_with(char::is_alphabetic));
    if let Some(name) = named.filter(|name| !is_function(name)).min() {
        return Err(format!("there is no function {name}"));
    }
    let named = references.variables().into_iter().filter(|name| name.starts_with(char::is_alphabetic));
    let unknown = named.filter(|name| !is_variable(name, expression)).min();
    unknown.map_or(Ok(()), |name| Err(format!("there is no variable {name}; a condition reads `object`")))
}

/// The object, one that a macro binds, as in `all(c, c.ready)`, or the name of a type.
fn is_variable(name: &str, expression: &str) -> bool {
    let squeezed: String = expression.split_whitespace().collect();
    matches!(name, "object" | "optional")
        || ['(', ','].iter().any(|before| squeezed.contains(&format!("{before}{name},")))
        || Program::compile(name).is_ok_and(|program| program.execute(&Context::default()).is_ok())
}

/// The library tells only when it runs a call: it then finds either no such name, or the wrong arguments.
fn is_function(name: &str) -> bool {
    let context = Context::default();
    let is_declared = |call: &String| {
        Program::compile(call)
            .is_ok_and(|call| !matches!(call.execute(&context), Err(ExecutionError::UndeclaredReference(_))))
    };
    [format!("{name}(1)"), format!("''.{name}(1)"), format!("optional.{name}(1)")].iter().any(is_declared)
}

impl Conditions {
    pub fn new<'r>(rules: impl Iterator<Item = &'r Rule>) -> Self {
        let objects = rules.flat_map(|rule| rule.object.iter().enumerate().map(move |each| (rule, each)));
        let compiled: Vec<_> = objects
            .filter_map(|(rule, (index, object))| {
                let holes = object.holes.iter().filter_map(|(name, text)| Some((name.clone(), compile(text).ok()?)));
                Some(Compiled {
                    cause: rule.cause.clone(),
                    index,
                    kind: object.kind.clone(),
                    when: compile(&object.when).ok()?,
                    holes: holes.collect(),
                    confidence: super::confidence(object.confidence),
                })
            })
            .collect();
        Self { kinds: compiled.iter().map(|each| each.kind.clone()).collect(), compiled }
    }

    pub fn met_by(&self, object: &Node<'_>) -> Vec<Met> {
        if self.compiled.is_empty() {
            return Vec::new();
        }
        let kind = object.get("kind").text().unwrap_or_default();
        let mut fitting = self.compiled.iter().filter(|each| each.kind == kind || each.kind == "*").peekable();
        if fitting.peek().is_none() {
            return Vec::new();
        }
        let mut context = Context::default();
        if context.add_variable("object", object.to_json()).is_err() {
            return Vec::new();
        }
        let met = fitting.filter(|each| each.when.execute(&context).is_ok_and(|value| value == Value::Bool(true)));
        met.map(|each| {
            let mut values = Values::default();
            for (name, program) in &each.holes {
                match program.execute(&context) {
                    Ok(Value::String(text)) => values.set(name, text.as_str()),
                    Ok(Value::Int(number)) => values.set(name, number.to_string()),
                    Ok(Value::UInt(number)) => values.set(name, number.to_string()),
                    Ok(Value::Bool(truth)) => values.set(name, truth.to_string()),
                    _ => {}
                }
            }
            Met { cause: each.cause.clone(), index: each.index, values, confidence: each.confidence }
        })
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn only_an_unknown_function_or_variable_is_refused() {
        let known = "has(object.a) && size(object.a) > 1 && object.b.exists(x, x.startsWith('a') || x.matches('b')) \
                     && int(object.c) in [1] && string(object.d).size() == 1 && !object.e[0].contains('c')";
        assert_eq!(check(known), Ok(()));
        assert_eq!(check("object.a.beginsWith('x')"), Err("there is no function beginsWith".into()));
        assert_eq!(check("object.a.all(x, length(x) > 1)"), Err("there is no function length".into()));
        assert_eq!(check("type(object.a) == string && object.b.map(each, each.c).size() > 1"), Ok(()));
        assert!(check("objet.a == 1").unwrap_err().starts_with("there is no variable objet"));
    }
}
