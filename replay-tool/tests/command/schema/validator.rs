//! The part of JSON Schema 2020-12 that the scene's schema uses. A keyword that is not here is a panic.

use serde_json::Value;

pub struct Schema(pub Value);

impl Schema {
    pub fn admits(&self, value: &Value) -> bool {
        self.holds(&self.0, value)
    }

    fn holds(&self, schema: &Value, value: &Value) -> bool {
        match schema {
            Value::Bool(verdict) => *verdict,
            _ => schema.as_object().unwrap().keys().all(|keyword| self.keyword_holds(schema, keyword, value)),
        }
    }

    fn keyword_holds(&self, schema: &Value, keyword: &str, value: &Value) -> bool {
        let rule = &schema[keyword];
        let list = || rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice).iter();
        let compare =
            |got: Option<f64>, test: fn(&f64, &f64) -> bool| got.is_none_or(|got| test(&got, &rule.as_f64().unwrap()));
        let length = value.as_array().map(|items| items.len() as f64);
        let mut entries = value.as_object().into_iter().flatten();
        match keyword {
            "$schema" | "$defs" | "title" | "description" | "default" | "then" | "else" => true,
            "$ref" => self.holds(self.0.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
            "type" => list().any(|name| is_a(name.as_str().unwrap(), value)),
            "enum" => list().any(|choice| choice == value || choice.is_number() && choice.as_f64() == value.as_f64()),
            "minimum" => compare(value.as_f64(), f64::ge),
            "exclusiveMinimum" => compare(value.as_f64(), f64::gt),
            "maximum" => compare(value.as_f64(), f64::le),
            "minItems" => compare(length, f64::ge),
            "maxItems" => compare(length, f64::le),
            "items" => value.as_array().into_iter().flatten().all(|item| self.holds(rule, item)),
            "required" => !value.is_object() || list().all(|key| value.get(key.as_str().unwrap()).is_some()),
            "properties" => entries.all(|(key, item)| rule.get(key).is_none_or(|rule| self.holds(rule, item))),
            "additionalProperties" => {
                entries.all(|(key, item)| schema["properties"].get(key).is_some() || self.holds(rule, item))
            }
            "allOf" => list().all(|rule| self.holds(rule, value)),
            "oneOf" => list().filter(|rule| self.holds(rule, value)).count() == 1,
            "not" => !self.holds(rule, value),
            "if" => {
                let branch = if self.holds(rule, value) { "then" } else { "else" };
                schema.get(branch).is_none_or(|rule| self.holds(rule, value))
            }
            other => panic!("the keyword {other} is not known here"),
        }
    }
}

fn is_a(name: &str, value: &Value) -> bool {
    match name {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        other => panic!("there is no type {other}"),
    }
}
