"""The languages whose grammars have a node for each kind of definition."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from codemoor.core.languages import facts as f
from codemoor.core.languages.others.forms import (
    GROUP,
    LEAD,
    TAIL,
    WRAPPER,
    Found,
    each,
    every,
    first,
    form,
    holder,
    marked,
    written,
)
from codemoor.core.languages.others.walker import Outline

_CSHARP_BODY = "body|accessors|value|arrow_expression_clause"
_CSHARP_FIELD = each(
    "variable",
    "variable_declaration/variable_declarator/name",
    "variable_declaration/variable_declarator/=",
)


def _csharp_spelled(node: Node) -> Iterable[Found]:
    """Operators and destructors, whose names are several tokens."""
    if at := first(node, "operator|~"):
        if node.type == "operator_declaration":
            name = f"operator{written(at)}"
        elif node.type == "destructor_declaration":
            name = f"~{written(first(node, 'name'))}"
        else:
            name = f"operator {written(first(node, 'type'))}"
        yield Found("method", at, name, first(node, _CSHARP_BODY))


CSHARP = Outline(
    {
        **marked(GROUP, "namespace_declaration file_scoped_namespace_declaration declaration_list"),
        **marked(GROUP, "preproc_if preproc_else preproc_elif global_statement"),
        "class_declaration": holder("class"),
        "record_declaration": holder("class", keywords={"struct": "struct"}),
        "record_struct_declaration": holder("struct"),
        "struct_declaration": holder("struct"),
        "interface_declaration": holder("interface"),
        "enum_declaration": holder("enum"),
        "enum_member_declaration": form("constant", body="="),
        "delegate_declaration": form("type"),
        "method_declaration": form("method"),
        "local_function_statement": form("function"),
        "constructor_declaration": form("method", body="constructor_initializer|body"),
        "destructor_declaration": _csharp_spelled,
        "operator_declaration": _csharp_spelled,
        "conversion_operator_declaration": _csharp_spelled,
        "property_declaration": form("property", body=_CSHARP_BODY),
        "indexer_declaration": form("property", "this", _CSHARP_BODY),
        "event_declaration": form("property", body=_CSHARP_BODY),
        "field_declaration": _CSHARP_FIELD,
        "event_field_declaration": _CSHARP_FIELD,
    },
    test=re.compile(rb"[\[,] *(?:Fact|Theory|Test(?:Case|Method|Class|Fixture)?) *[\](,]"),
)

_KOTLIN_BODY = "class_body|enum_class_body"
_kotlin_class = holder(
    "class", "type_identifier", _KOTLIN_BODY, keywords={"interface": "interface", "enum": "enum"}
)


def _kotlin_type(node: Node) -> Iterable[Found]:
    # Its members are also among its constructor's parameters.
    return [found._replace(members=node) for found in _kotlin_class(node)]


def _kotlin_parameter(node: Node) -> Iterable[Found]:
    is_property = first(node, "binding_pattern_kind")
    return form("property", "simple_identifier", "=")(node) if is_property else ()


KOTLIN = Outline(
    {
        **marked(GROUP, "companion_object class_body enum_class_body primary_constructor"),
        **marked(TAIL, "getter setter"),
        "class_declaration": _kotlin_type,
        "object_declaration": _kotlin_type,
        "class_parameter": _kotlin_parameter,
        "enum_entry": form("constant", "simple_identifier", "value_arguments|class_body"),
        "type_alias": form("type", "type_identifier"),
        "function_declaration": form("function", "simple_identifier", "function_body"),
        "secondary_constructor": form("method", "constructor", ":|{"),
        "property_declaration": each(
            "property", "variable_declaration/simple_identifier", "=|property_delegate|getter"
        ),
    },
    test=re.compile(rb"@(?:Parameterized)?Test\b"),
)

_swift_type = holder(
    "class", keywords={"struct": "struct", "enum": "enum", "extension": "extension"}
)
SWIFT = Outline(
    {
        "class_declaration": _swift_type,
        "protocol_declaration": holder("interface"),
        "typealias_declaration": form("type"),
        "associatedtype_declaration": form("type"),
        "enum_entry": each("constant", "name"),
        "function_declaration": form("function"),
        "protocol_function_declaration": form("method", flags=f.ABSTRACT),
        "init_declaration": form("method", "init"),
        "deinit_declaration": form("method", "deinit"),
        "subscript_declaration": form("method", "subscript", "computed_property"),
        "property_declaration": each(
            "property", "name/bound_identifier", "=|computed_value|willset_didset_block"
        ),
        "protocol_property_declaration": form(
            "property", "name/bound_identifier", "protocol_property_requirements"
        ),
    },
    test=re.compile(rb"@(?:Test|Suite)\b|: *XCTestCase\b|\bfunc test[A-Z_]\w*\(\)"),
)


def _scala_value(node: Node) -> Iterable[Found]:
    for pattern in every(node, "pattern|name"):
        for name in pattern.named_children if pattern.type == "identifiers" else [pattern]:
            if name.type == "identifier":
                yield Found("variable", name, body=first(node, "="))


SCALA = Outline(
    {
        **marked(GROUP, "package_clause package_object template_body extension_definition"),
        **marked(GROUP, "enum_case_definitions"),
        "class_definition": holder("class"),
        "object_definition": holder("class"),
        "trait_definition": holder("trait"),
        "enum_definition": holder("enum"),
        "simple_enum_case": form("constant"),
        "full_enum_case": form("class"),
        "type_definition": form("type"),
        "given_definition": form("variable"),
        "function_definition": form("function"),
        "function_declaration": form("function", flags=f.ABSTRACT),
        **dict.fromkeys(
            ("val_definition", "var_definition", "val_declaration", "var_declaration"), _scala_value
        ),
    },
    test=re.compile(rb"@Test\b|\bextends +[\w.]*(?:Suite|(?:Flat|Word|Fun|Free)Spec)\b"),
)

SHELL = Outline(
    {
        **marked(GROUP, "if_statement elif_clause else_clause list compound_statement"),
        **marked(WRAPPER, "declaration_command"),
        "function_definition": form("function"),
        "variable_assignment": form("variable", "variable_name", "=|+="),
    },
    reassigns=True,
)


def _dart_member(node: Node) -> Iterable[Found]:
    """The body, if there is one, is the next node."""
    words = [child for child in node.children if child.type in ("identifier", "operator")]
    if words:
        kind = "property" if node.type in ("getter_signature", "setter_signature") else "function"
        at = words[min(1, len(words) - 1)]  # a named constructor's is the second
        operator = first(node, "operator") and written(node).partition("operator")[2]
        name = operator and "operator" + operator.partition("(")[0].strip()
        yield Found(kind, at, name or "", flags=f.PRIVATE * written(at).startswith("_"))


_DART_SIGNATURES = """function getter setter operator constructor factory_constructor
    constant_constructor redirecting_factory_constructor"""
DART = Outline(
    {
        **marked(WRAPPER, "declaration method_signature"),
        **marked(LEAD, "annotation marker_annotation const_builtin final_builtin inferred_type"),
        **marked(LEAD, "type_identifier type_arguments nullable_type late external"),
        **marked(TAIL, "function_body initializers redirection"),
        **{f"{name}_signature": _dart_member for name in _DART_SIGNATURES.split()},
        "class_definition": holder("class"),
        "mixin_declaration": holder("trait", "identifier", "class_body"),
        "extension_declaration": holder("class"),
        "extension_type_declaration": holder("class"),
        "enum_declaration": holder("enum"),
        "enum_constant": form("constant", body="argument_part"),
        "type_alias": form("type", "type_identifier"),
        "static_final_declaration_list": each(
            "variable", "static_final_declaration/identifier", "static_final_declaration/="
        ),
        "initialized_identifier_list": each(
            "variable", "initialized_identifier/identifier", "initialized_identifier/="
        ),
    }
)

ERLANG = Outline(
    {
        **marked(LEAD, "spec"),
        "fun_decl": form("function", "clause/name", "clause/body"),
        "callback": form("function", "fun", flags=f.ABSTRACT),
        "record_decl": holder("struct", body="{"),
        "record_field": form("field", body="expr"),
        "type_alias": form("type", "name/name", "::"),
        "opaque": form("type", "name/name", "::"),
        "pp_define": form("constant", "lhs/name", "replacement"),
    },
    test=re.compile(rb"\A\w+_test_?\(\)"),
    has_clauses=True,
)


def _haskell_instance(node: Node) -> Iterable[Found]:
    """Its functions are listed under the type."""
    at = first(node, "patterns")
    if at and (name := re.search(r"[A-Z][\w']*", written(at))):
        yield Found("extension", at, name[0], members=first(node, "declarations"))


HASKELL = Outline(
    {
        **marked(GROUP, "declarations"),
        "signature": form("function"),
        "function": form("function", body="match"),
        "bind": form("function", body="match"),
        "data_type": form("struct", body="=|where"),
        "newtype": form("struct", body="="),
        "type_synomym": form("type"),  # so the grammar spells it
        "type_family": form("type", body="where"),
        "class": holder("interface", body="where", members="declarations"),
        "instance": _haskell_instance,
    },
    has_clauses=True,
)


def _ocaml_binding(node: Node) -> Iterable[Found]:
    is_function = first(node, "parameter|fun_expression|function_expression")
    name = "value_name|parenthesized_operator"
    return form("function" if is_function else "variable", name, "=")(node)


def _ocaml_value(node: Node) -> Iterable[Found]:
    kind = "function" if first(node, "function_type") else "variable"
    return form(kind, "value_name|parenthesized_operator", "=")(node)


OCAML = Outline(
    {
        **marked(WRAPPER, "value_definition type_definition module_definition class_definition"),
        **marked(GROUP, "structure signature"),
        "let_binding": _ocaml_binding,
        "value_specification": _ocaml_value,
        "external": _ocaml_value,
        "type_binding": form("type", body="="),
        "exception_definition": form("type", "constructor_declaration/constructor_name"),
        "module_binding": holder("module", "module_name", "signature|=", members="structure"),
        "module_type_definition": holder("module", "module_type_name", "="),
        "class_binding": holder("class", "class_name", "=", members="body"),
        "method_definition": form("method", "method_name", "="),
    }
)


def _powershell_property(node: Node) -> Iterable[Found]:
    if at := first(node, "variable"):
        yield Found("field", at, written(at).lstrip("$"), first(node, "="))


POWERSHELL = Outline(
    {
        **marked(GROUP, "statement_list"),
        "function_statement": form("function", "function_name", "{"),
        "class_statement": holder("class", "simple_name", "{"),
        "class_method_definition": form("method", "simple_name", "{"),
        "class_property_definition": _powershell_property,
        "enum_statement": holder("enum", "simple_name", "{"),
        "enum_member": form("constant", "simple_name", "="),
    }
)

SOLIDITY = Outline(
    {
        "contract_declaration": holder("class"),
        "library_declaration": holder("module"),
        "interface_declaration": holder("interface"),
        "struct_declaration": holder("struct"),
        "struct_member": form("field"),
        "enum_declaration": form("enum"),
        "event_definition": form("type"),
        "error_declaration": form("type"),
        "user_defined_type_definition": form("type"),
        "function_definition": form("function"),
        "modifier_definition": form("function"),
        "constructor_definition": form("method", "constructor"),
        "fallback_receive_definition": form("method", "receive|fallback|function"),
        "state_variable_declaration": form("variable", body="="),
        "constant_variable_declaration": form("constant", body="="),
    },
    test=re.compile(rb"\Afunction test[A-Z_]"),
)

PROTOBUF = Outline(
    {
        **marked(GROUP, "oneof"),
        "message": holder("struct", "message_name", "message_body"),
        "enum": holder("enum", "enum_name", "enum_body"),
        "service": holder("interface", "service_name", "{"),
        "rpc": form("method", "rpc_name", "{"),
        "enum_field": form("constant", "identifier", "["),
        **dict.fromkeys(("field", "map_field", "oneof_field"), form("field", "identifier", "[")),
    }
)

_GRAPHQL_BODY = "fields_definition|input_fields_definition|enum_values_definition"
_GRAPHQL_TYPES = {"object": "class", "interface": "interface", "input_object": "struct"}
GRAPHQL = Outline(
    {
        **marked(GROUP, "document definition type_system_definition type_definition"),
        **marked(GROUP, "executable_definition type_system_extension type_extension"),
        **{
            f"{name}_type_{how}": holder(
                kind if how == "definition" else how, body=_GRAPHQL_BODY, doc="description"
            )
            for name, kind in {**_GRAPHQL_TYPES, "enum": "enum"}.items()
            for how in ("definition", "extension")
        },
        "union_type_definition": form("type", doc="description"),
        "scalar_type_definition": form("type", doc="description"),
        "field_definition": form("field", doc="description"),
        "input_value_definition": form("field", body="default_value", doc="description"),
        "enum_value_definition": form("constant", "enum_value", doc="description"),
        "operation_definition": form("function", body="selection_set"),
        "fragment_definition": form("function", "fragment_name", "selection_set"),
    }
)
