//! My worlds: what the user has worked on, kept without being asked for.
//!
//! Each item is a JSON file, which may name snapshots beside it. Several windows or tabs may share them. A window
//! replaces only the text that it last read or wrote, so where two go on from one item, the second gets a copy.

#[cfg(page)]
mod browser;
#[cfg(not(page))]
mod folder;
mod item;
#[cfg(any(page, test))]
pub mod last_world;
mod tidying;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

#[cfg(page)]
pub use self::browser::{Staged, Store};
#[cfg(not(page))]
pub use self::folder::{Staged, Store};
pub use self::item::{Content, Item, KeptRules, KeptSnapshot, KeptWorld, Position, Thumbnail};
pub use self::tidying::name_for_snapshot;
use crate::error::refuse;
use crate::sim::Id;
use crate::{Error, Result};

const ENDING: &str = ".world.json";

/// The name of an item's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub String);

/// An item as the gallery lists it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub key: Key,
    /// Or why it cannot be read.
    pub item: Result<Arc<Item>, String>,
    /// What this window has it open as, unless another has changed it since.
    pub holder: Option<Id>,
    text: Arc<str>,
}

pub struct MyWorlds {
    pub store: Store,
    listed: BTreeMap<Key, Listed>,
    /// What each of this window's worlds, matches and designs was last read or written as.
    held: HashMap<Id, Listed>,
}

impl Listed {
    fn new(key: Key, text: String) -> Self {
        let item = Item::from_json(&text).map(Arc::new).map_err(|error| error.to_string());
        Self { key, item, holder: None, text: text.into() }
    }

    pub fn readable(&self) -> Option<&Item> {
        self.item.as_deref().ok()
    }

    /// Whether the two differ at most in their names.
    fn is_same_work(&self, other: &Self) -> bool {
        let is_same = |(one, other): (&Item, &Item)| one.changed == other.changed && one.content == other.content;
        self.key == other.key && self.readable().zip(other.readable()).is_some_and(is_same)
    }
}

impl MyWorlds {
    pub fn new(store: Store) -> Self {
        Self { store, listed: BTreeMap::new(), held: HashMap::new() }
    }

    /// As of the last [`Self::refresh`] and this window's own changes. The latest comes first.
    pub fn list(&self) -> Vec<Listed> {
        let holder = |listed: &Listed| self.held.values().find(|held| held.is_same_work(listed))?.holder;
        let mut all = Vec::from_iter(self.listed.values().map(|it| Listed { holder: holder(it), ..it.clone() }));
        all.sort_by_key(|listed| std::cmp::Reverse(listed.readable().map(|item| item.changed)));
        all
    }

    pub async fn refresh(&mut self) -> Result<()> {
        let mut listed = BTreeMap::new();
        for key in self.store.names().await?.into_iter().filter(|name| name.ends_with(ENDING)).map(Key) {
            listed.extend(self.read(&key).await?.map(|found| (key, found)));
        }
        self.listed = listed;
        Ok(())
    }

    async fn read(&self, key: &Key) -> Result<Option<Listed>> {
        Ok(self.store.read(&key.0).await?.map(|text| Listed::new(key.clone(), text)))
    }

    /// Reads an item, which [`Self::keep`] then replaces under the id that is returned.
    pub async fn open(&mut self, key: &Key) -> Result<(Id, Arc<Item>)> {
        let Some(listed) = self.read(key).await? else { refuse!("it has been deleted from My worlds") };
        let (id, item) = (Id::fresh(), listed.item.clone().map_err(Error::input)?);
        // Undo may bring back this window's earlier holder. That one then gets a copy.
        self.held.retain(|_, held| held.key != *key);
        self.hold(id, listed);
        Ok((id, item))
    }

    fn hold(&mut self, id: Id, listed: Listed) {
        self.listed.insert(listed.key.clone(), listed.clone());
        self.held.insert(id, Listed { holder: Some(id), ..listed });
    }

    /// Replaces what was kept under `id`, but for its name.
    pub async fn keep(&mut self, id: Id, item: &Item) -> Result<()> {
        let (mut item, before) = (item.clone(), self.held.get(&id).cloned());
        let mut expected = before.clone();
        let written = loop {
            expected.iter().filter_map(Listed::readable).for_each(|stored| item.name.clone_from(&stored.name));
            let fresh = || Key(format!("{:016x}{ENDING}", rand::random::<u64>()));
            let key = expected.as_ref().map_or_else(fresh, |stored| stored.key.clone());
            let text = item.to_json()?;
            if self.store.swap(&key.0, expected.as_ref().map(|stored| &*stored.text), &text).await? {
                break Listed::new(key, text);
            }
            let was_only_renamed = |found: &Listed| {
                expected.as_ref().is_some_and(|stored| stored.is_same_work(found) && stored.text != found.text)
            };
            expected = self.read(&key).await?.filter(was_only_renamed);
        };
        self.hold(id, written);
        let snapshots_before = before.as_ref().and_then(Listed::readable).map(Item::snapshots);
        if snapshots_before != Some(item.snapshots()) {
            // The item is safe, and whatever is left now is tidied by a later call.
            let _ = self.tidy(snapshots_before.unwrap_or_default()).await;
        }
        Ok(())
    }

    pub async fn rename(&mut self, key: &Key, name: &str) -> Result<()> {
        let Some(listed) = self.read(key).await? else { refuse!("it has been deleted from My worlds") };
        let mut item = Item::clone(&*listed.item.map_err(Error::input)?);
        name.trim().clone_into(&mut item.name);
        if !self.store.swap(&key.0, Some(&listed.text), &item.to_json()?).await? {
            refuse!("another window was changing it just then. Try again");
        }
        self.refresh().await
    }

    pub async fn delete(&mut self, key: &Key) -> Result<()> {
        let listed = self.read(key).await?;
        self.store.remove(&key.0).await?;
        self.held.retain(|_, held| held.key != *key);
        self.tidy(listed.as_ref().and_then(Listed::readable).map_or(&[], Item::snapshots)).await
    }

    /// Removes what is surplus, and those of the `released` snapshots that no item names.
    async fn tidy(&mut self, released: &[KeptSnapshot]) -> Result<()> {
        self.refresh().await?;
        let (all, files) = (self.list(), self.store.names().await?);
        let (keys, items): (Vec<&Key>, Vec<&Item>) =
            all.iter().filter_map(|it| Some((&it.key, it.readable()?))).unzip();
        let mut released = released.to_vec();
        for position in tidying::surplus_items(&items) {
            self.store.remove(&keys[position].0).await?;
            self.listed.remove(keys[position]);
            released.extend_from_slice(items[position].snapshots());
        }
        let surplus = tidying::surplus_snapshots(&items, &files, Store::ROOM);
        for file in &files {
            // The text is searched, so that an item of a later version keeps its snapshots too.
            let is_named = || self.listed.values().any(|listed| listed.text.contains(file));
            let is_left = (released.iter().any(|it| it.file == *file) || tidying::is_orphan(file)) && !is_named();
            if is_left || surplus.contains(&file.as_str()) {
                self.store.remove(file).await?;
            }
        }
        Ok(())
    }
}
