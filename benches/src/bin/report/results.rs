//! The measured times, as criterion stores them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use walkdir::WalkDir;

/// Nanoseconds, by group, size and contender.
pub struct Results(BTreeMap<(String, String), BTreeMap<String, f64>>);

impl Results {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut results = Self(BTreeMap::new());
        for entry in WalkDir::new(folder) {
            let path = entry?.into_path();
            if !path.ends_with("new/benchmark.json") {
                continue;
            }
            let read =
                |path: &Path| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
            let (id, estimates) = (read(&path)?, read(&path.with_file_name("estimates.json"))?);
            let part = |name: &str| {
                id[name]
                    .as_str()
                    .map(str::to_owned)
                    .with_context(|| format!("no {name} in {path:?}"))
            };
            let time = estimates["median"]["point_estimate"].as_f64().context("no median")?;
            results
                .0
                .entry((part("group_id")?, part("value_str")?))
                .or_default()
                .insert(part("function_id")?, time);
        }
        Ok(results)
    }

    /// Stores a time that criterion did not take, in its form.
    pub fn write(
        folder: &Path,
        [group, contender, size]: [&str; 3],
        nanoseconds: f64,
    ) -> Result<()> {
        let folder = folder.join(group).join(contender).join(size).join("new");
        fs::create_dir_all(&folder)?;
        let id = json!({ "group_id": group, "function_id": contender, "value_str": size });
        fs::write(folder.join("benchmark.json"), id.to_string())?;
        let estimates = json!({ "median": { "point_estimate": nanoseconds } });
        Ok(fs::write(folder.join("estimates.json"), estimates.to_string())?)
    }

    /// The size and the times of each measurement in a group. A `*` in its name stands for anything.
    pub fn of<'a>(
        &'a self,
        group: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a BTreeMap<String, f64>)> {
        let is_named = move |name: &str| match group.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == group,
        };
        self.0
            .iter()
            .filter(move |((name, _), _)| is_named(name))
            .map(|((_, size), times)| (size.as_str(), times))
    }
}
