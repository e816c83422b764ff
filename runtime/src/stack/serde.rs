//! serde under the guard.

use super::Deep;
use super::guard::guarded;

impl<P: serde::Serialize> serde::Serialize for Deep<P> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        guarded(move || P::serialize(self, serializer))
    }
}

impl<'de, P: serde::Deserialize<'de>> serde::Deserialize<'de> for Deep<P> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        guarded(move || P::deserialize(deserializer)).map(Self::new)
    }
}
