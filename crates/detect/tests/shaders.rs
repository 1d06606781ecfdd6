//! Holds the shaders to what every back end's compiler accepts, with no adapter.

use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Expression, Function, Module, Statement, TypeInner};
use weldscope_shaders::{STAGES, WORKGROUP};

fn compile(name: &str, source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).expect(name);
    (module, info)
}

/// The statements of a block, and of all blocks within it.
fn statements(block: &Block) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in block {
        all.push(statement);
        let inner = match statement {
            Statement::Block(block) => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        };
        all.extend(inner.into_iter().flat_map(statements));
    }
    all
}

fn stores_to_dynamic_component(module: &Module, function: &Function, info: &FunctionInfo) -> bool {
    statements(&function.body).into_iter().any(|statement| {
        let Statement::Store { pointer, .. } = statement else { return false };
        // A constant index makes an `AccessIndex`.
        let Expression::Access { base, .. } = function.expressions[*pointer] else { return false };
        match *info[base].ty.inner_with(&module.types) {
            TypeInner::Pointer { base, .. } => matches!(module.types[base].inner, TypeInner::Vector { .. }),
            TypeInner::ValuePointer { size, .. } => size.is_some(),
            _ => false,
        }
    })
}

/// The names of the functions that store to a vector's component by a dynamic index.
fn dynamic_component_stores(name: &str, source: &str) -> Vec<String> {
    let (module, info) = compile(name, source);
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate().map(|(at, entry)| (&entry.function, info.get_entry_point(at)));
    let found = helpers.chain(entries).filter(|(function, info)| stores_to_dynamic_component(&module, function, info));
    found.map(|(function, _)| format!("{name}: {}", function.name.as_deref().unwrap_or_default())).collect()
}

#[test]
fn every_stage_is_valid_without_optional_capabilities() {
    for stage in STAGES {
        let (module, _) = compile(stage.name, stage.source);
        assert_eq!(module.entry_points[0].workgroup_size, [WORKGROUP, 1, 1]);
    }
}

/// FXC rejects such a store, and DX12 compiles with it where there is no DXC.
#[test]
fn no_stage_stores_to_a_vector_component_by_a_dynamic_index() {
    let found = Vec::from_iter(STAGES.iter().flat_map(|stage| dynamic_component_stores(stage.name, stage.source)));
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn dynamic_stores_to_vectors_are_told_from_harmless_ones() {
    let source = "
        fn in_loop() { var v = vec4(0); for (var i = 0; i < 4; i++) { if i > 1 { v[i] = 1; } } }
        fn in_matrix(i: i32) { var m = mat2x2f(); m[0][i] += 1.0; }
        fn harmless(i: i32) { var v = vec4(0); var a = array(0, 0); a[i] = v[i]; v[1] = 1; v.x = 1; }
    ";
    assert_eq!(dynamic_component_stores("case", source), ["case: in_loop", "case: in_matrix"]);
}
