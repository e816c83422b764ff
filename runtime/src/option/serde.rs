//! Serde, in the format of `Option`.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{InlineOption, Sentinel};

impl<T: Sentinel + Serialize> Serialize for InlineOption<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_ref().serialize(serializer)
    }
}

/// A [reserved](InlineOption::is_reserved) value is an error, not a panic.
impl<'de, T: Sentinel + Deserialize<'de>> Deserialize<'de> for InlineOption<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::try_from_option(Option::deserialize(deserializer)?).map_err(|_| {
            D::Error::custom("this value stands for `InlineOption::NONE`, and cannot be stored")
        })
    }
}
