use diagnostics::{Request, RequestOwned, RequestRef, RequestTag};

fn allowed(request: &Request) -> bool {
    matches!(request.view(), RequestRef::Put { key: 1, .. })
        || request.is_put()
        || request.tag() == RequestTag::Ping
        || Request::Get(1).as_get().is_some()
}

fn main() {
    let _ = Request::Ping;
    let _ = Request::Put(1);
    let _ = Request::Batch(1, Request::Get(1));
    let _ = RequestOwned::Put { key: 1 };
    let _ = Request::Get(1).as_put();
    let _ = matches!(Request::Get(1).view(), RequestRef::Put { key: _ });
    allowed(&Request::Get(1));
}
