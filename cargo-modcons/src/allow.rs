//! The recursion that the user has listed as shallow.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Metadata, Package};
use serde::Deserialize;

use crate::graph::Graph;
use crate::marks::Marks;

pub struct Allowed(Vec<Entry>);

pub struct Entry {
    pub name: String,
    /// The table and the manifest that it is in.
    pub origin: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a list `allow`")]
struct Settings {
    #[serde(default)]
    allow: Vec<String>,
}

impl Allowed {
    pub fn read(metadata: &Metadata, packages: &[&Package]) -> Result<Self> {
        let own = packages
            .iter()
            .map(|package| ("package", package.manifest_path.clone(), &package.metadata));
        let shared =
            ("workspace", metadata.workspace_root.join("Cargo.toml"), &metadata.workspace_metadata);
        let mut entries = Vec::new();
        for (section, manifest, tables) in own.chain([shared]) {
            let Some(table) = tables.get("modcons") else { continue };
            let origin = format!("`[{section}.metadata.modcons]` in {manifest}");
            let settings = Settings::deserialize(table)
                .with_context(|| format!("{origin} must hold only `allow`, a list of names"))?;
            for name in settings.allow {
                ensure!(!name.trim().is_empty(), "`allow` has an empty name, under {origin}");
                entries.push(Entry { name, origin: origin.clone() });
            }
        }
        Ok(Self(entries))
    }

    /// Breaks each cycle through an allowed item. Gives the entries that name none.
    pub fn remove_from(&self, graph: &mut Graph, marks: &Marks) -> Vec<&Entry> {
        let (mut nodes, mut unmatched) = (HashSet::new(), Vec::new());
        for entry in &self.0 {
            let named = marks.all.iter().flat_map(|mark| {
                let is_named =
                    |way| mark.names.contains(&entry.name) || mark.name_of(way) == entry.name;
                mark.nodes.iter().filter(move |node| {
                    marks.of(**node).is_some_and(|member| is_named(&member.way))
                })
            });
            let named: Vec<_> = named.copied().collect();
            if named.is_empty() {
                unmatched.push(entry);
            }
            nodes.extend(named);
        }
        graph.disconnect(&nodes);
        unmatched
    }
}
