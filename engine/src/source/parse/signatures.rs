//! Lowers what a function takes and returns.

use super::exact;
use super::outline::Outline;
use crate::source::ast::{Binding, Ident, Param, Pat, Path, Receiver, Signature, Type};

impl Outline<'_> {
    pub fn signature(&self, sig: &syn::Signature) -> Signature {
        let close = self.index(sig.paren_token.span.close());
        let params = sig.inputs.pairs().map(|pair| {
            self.param(pair.value(), pair.punct().map_or(close, |comma| self.index(comma.span)))
        });
        Signature {
            receiver: sig.receiver().map(|receiver| self.receiver(receiver)),
            params: exact(params),
            output: self.output(&sig.output),
        }
    }

    fn receiver(&self, receiver: &syn::Receiver) -> Receiver {
        match &receiver.kind {
            syn::ReceiverKind::Reference(_, _, Some(_)) => Receiver::Mutable,
            syn::ReceiverKind::Reference(..) => Receiver::Shared,
            syn::ReceiverKind::Typed(_, ty) => match self.ty(ty) {
                Type::Ref { mutable: true, .. } => Receiver::Mutable,
                Type::Ref { .. } => Receiver::Shared,
                Type::Path(path) if path.last().ident.name == "Pin" => Receiver::Mutable,
                _ => Receiver::Value,
            },
            _ => Receiver::Value,
        }
    }

    /// `end` is the index of the token after the parameter.
    fn param(&self, param: &syn::FnArg, end: usize) -> Param {
        match param {
            syn::FnArg::Typed(param) => {
                let start = self.index(param.colon_token.span) + 1;
                Param {
                    attrs: self.attrs(&param.attrs),
                    pat: self.pat(&param.pat),
                    ty: self.ty(&param.ty),
                    type_tokens: self.tokens.slice(start.min(end)..end),
                }
            }
            syn::FnArg::Receiver(receiver) => {
                let span = self.span(receiver.self_token.span);
                let ident = Ident { name: "self".into(), span };
                let mutable = receiver.mutability.is_some();

                Param {
                    attrs: Vec::new(),
                    pat: Pat::Bind(Binding { ident, mutable, by_ref: false, inner: None }),
                    ty: Type::Path(Path::of(Ident { name: "Self".into(), span })),
                    type_tokens: self.tokens.slice(0..0),
                }
            }
        }
    }
}
