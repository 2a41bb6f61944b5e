//! Order-preserving parallel maps on the current rayon pool.
//!
//! Rayon instantiates about 20 kB of scheduling code for each parallel iterator type. These
//! functions erase the closure type and share one instance, which shortens the build. Each item is
//! a separate task, so it should take at least a few microseconds.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Result;

pub fn map_parallel<Item: Send, Output: Send>(
    items: impl IntoIterator<Item = Item>,
    map: impl Fn(Item) -> Output + Sync,
) -> Vec<Output> {
    try_map_parallel(items, |item| Ok(map(item))).expect("`map` is infallible")
}

/// Returns one of the errors if `map` fails. Items that have not started may then be skipped.
pub fn try_map_parallel<Item: Send, Output: Send>(
    items: impl IntoIterator<Item = Item>,
    map: impl Fn(Item) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    let create_slot = |item| Mutex::new(Slot { item: Some(item), output: None });
    let slots: Vec<_> = items.into_iter().map(create_slot).collect();
    try_for_each_index(slots.len(), &|index| {
        // Each slot is locked once, so the lock is never contended.
        let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        slot.output = slot.item.take().map(&map).transpose()?;
        Ok(())
    })?;
    Ok(slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.output).collect())
}

struct Slot<Item, Output> {
    item: Option<Item>,
    output: Option<Output>,
}

#[inline(never)]
fn try_for_each_index(count: usize, run: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    (0..count).into_par_iter().with_max_len(1).try_for_each(run)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn outputs_keep_the_order_of_the_items() {
        let expected: Vec<usize> = (0..1000).map(|item| item * item).collect();
        assert_eq!(map_parallel(0..1000, |item| item * item), expected);
    }

    #[test]
    fn failing_item_returns_its_error() {
        let error = Error::invalid("item 7");
        let map = |item| if item == 7 { Err(error.clone()) } else { Ok(item) };
        assert_eq!(try_map_parallel(0..100, map), Err(error.clone()));
    }
}
