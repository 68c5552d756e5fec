//! Packs and indexes the built-in rules, so that neither is done at start-up.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

// The product's own modules, under the names by which they know each other.
#[path = "src/cite"]
#[allow(dead_code, reason = "only the product uses some of it")]
mod cite {
    mod entity;
    mod source_map;
    pub use entity::entity_at;
    pub use source_map::{BREAK, CUT, WRAP};
}
#[path = "src/rules"]
#[allow(dead_code, reason = "only the product uses some of it")]
mod rules {
    pub mod catalogue {
        mod files;
        mod format;
        pub mod packing;
        pub use format::*;
    }
    pub mod matching {
        pub mod index;
        mod pieces;
        mod prefilter;
        mod squeezed;
    }
    mod packed;
}
#[path = "src/model/stage.rs"]
mod model;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammars/causes");
    let mut set = rules::catalogue::RuleSet::read(Path::new("grammars/causes"))?;
    set.settle();
    let index = rules::matching::index::Index::new(&set.rules, &set.phrases);
    let examples: BTreeMap<_, _> =
        set.rules.iter_mut().map(|rule| (rule.cause.clone(), std::mem::take(&mut rule.example))).collect();
    let packed = rules::catalogue::packing::PackedRules::new(&set);
    let out = Path::new(&std::env::var("OUT_DIR")?).to_owned();
    std::fs::write(out.join("rules.bin"), postcard::to_stdvec(&packed)?)?;
    std::fs::write(out.join("index.bin"), postcard::to_stdvec(&index)?)?;
    std::fs::write(out.join("examples.bin"), postcard::to_stdvec(&examples)?)?;
    Ok(())
}
