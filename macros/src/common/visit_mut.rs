//! syn's `visit_mut`, with one copy of its walk for all visitors.
//!
//! syn's own is generic, and a copy for each visitor makes users wait for this crate to build.

use syn::Attribute;

/// Lets a provided method pass `self` on.
pub trait Erase {
    fn erased(&mut self) -> &mut dyn VisitMut;
}

impl<V: VisitMut> Erase for V {
    fn erased(&mut self) -> &mut dyn VisitMut {
        self
    }
}

/// Defines the nodes that a visitor can start at or stop at. Add a row to use another.
macro_rules! nodes {
    ($($visit:ident: $Node:ident,)*) => {
        pub trait VisitMut: Erase {
            $(fn $visit(&mut self, node: &mut syn::$Node) {
                $visit(self.erased(), node);
            })*

            fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
                for attribute in attributes {
                    self.visit_attribute_mut(attribute);
                }
            }
        }

        $(
            /// Visits the children of `node`.
            pub fn $visit(visitor: &mut dyn VisitMut, node: &mut syn::$Node) {
                syn::visit_mut::$visit(visitor, node);
            }
        )*

        impl syn::visit_mut::VisitMut for dyn VisitMut + '_ {
            $(fn $visit(&mut self, node: &mut syn::$Node) {
                VisitMut::$visit(self, node);
            })*

            fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
                VisitMut::visit_attributes_mut(self, attributes);
            }
        }
    };
}

nodes! {
    visit_attribute_mut: Attribute,
    visit_block_mut: Block,
    visit_const_param_mut: ConstParam,
    visit_derive_input_mut: DeriveInput,
    visit_expr_array_mut: ExprArray,
    visit_expr_binary_mut: ExprBinary,
    visit_expr_call_mut: ExprCall,
    visit_expr_closure_mut: ExprClosure,
    visit_expr_match_mut: ExprMatch,
    visit_expr_method_call_mut: ExprMethodCall,
    visit_expr_mut: Expr,
    visit_expr_struct_mut: ExprStruct,
    visit_expr_tuple_mut: ExprTuple,
    visit_field_value_mut: FieldValue,
    visit_fields_named_mut: FieldsNamed,
    visit_fields_unnamed_mut: FieldsUnnamed,
    visit_generics_mut: Generics,
    visit_impl_item_fn_mut: ImplItemFn,
    visit_item_enum_mut: ItemEnum,
    visit_item_fn_mut: ItemFn,
    visit_item_impl_mut: ItemImpl,
    visit_item_mod_mut: ItemMod,
    visit_item_mut: Item,
    visit_lifetime_mut: Lifetime,
    visit_local_init_mut: LocalInit,
    visit_local_mut: Local,
    visit_macro_mut: Macro,
    visit_meta_mut: Meta,
    visit_pat_mut: Pat,
    visit_pat_struct_mut: PatStruct,
    visit_path_mut: Path,
    visit_signature_mut: Signature,
    visit_stmt_macro_mut: StmtMacro,
    visit_stmt_mut: Stmt,
    visit_trait_bound_mut: TraitBound,
    visit_trait_item_fn_mut: TraitItemFn,
    visit_type_fn_ptr_mut: TypeFnPtr,
    visit_type_mut: Type,
    visit_type_path_mut: TypePath,
}
