use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::{Dataset, Target, Weld};
use crate::{Error, Result};

/// Which welds are held out together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    fold_of_weld: Vec<usize>,
    count: usize,
}

impl Folds {
    /// Welds with equal keys share a fold. Folds are numbered in the keys' order.
    pub fn by_key<K: Ord>(keys: &[K]) -> Result<Self> {
        let mut distinct: Vec<&K> = keys.iter().collect();
        distinct.sort();
        distinct.dedup();
        if distinct.len() < 2 {
            return Err(Error::Data("there is only one fold, so no weld could be held out".into()));
        }
        let fold_of_weld = keys.iter().map(|key| distinct.partition_point(|other| *other < key)).collect();
        Ok(Self { fold_of_weld, count: distinct.len() })
    }

    /// Deals the welds into `count` folds at random, evenly for each combination of the failing defects.
    pub fn stratified(data: &Dataset, targets: &[Target], count: usize, seed: u64) -> Result<Self> {
        data.welds.iter().try_for_each(|weld| weld.check_sizes(targets.len()))?;
        let mut order: Vec<usize> = (0..data.welds.len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        order.sort_by_cached_key(|&weld| {
            let failing = targets.iter().enumerate().filter(|(_, target)| target.fails_weld);
            failing.map(|(defect, target)| target.is_present(data.welds[weld].worst(defect))).collect::<Vec<_>>()
        });
        let mut keys = vec![0; order.len()];
        for (turn, weld) in order.into_iter().enumerate() {
            keys[weld] = turn % count.max(1);
        }
        Self::by_key(&keys)
    }

    /// One fold for each pair of speed and power.
    pub fn by_process(data: &Dataset) -> Result<Self> {
        let key = |weld: &Weld| {
            let missing = || Error::Data(format!("process.csv has no speed and power for {}", weld.name));
            weld.process.map(|process| [process.power_w, process.speed_mm_s].map(f64::to_bits)).ok_or_else(missing)
        };
        Self::by_key(&data.welds.iter().map(key).collect::<Result<Vec<_>>>()?)
    }

    /// Checks that these folds were made for as many welds as a dataset has.
    pub(super) fn check(&self, data: &Dataset) -> Result<()> {
        let (dealt, welds) = (self.fold_of_weld.len(), data.welds.len());
        if dealt != welds {
            return Err(Error::Data(format!("the folds hold {dealt} welds, but the data has {welds}")));
        }
        Ok(())
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The fold of the weld at an index of the dataset.
    pub fn of(&self, weld: usize) -> usize {
        self.fold_of_weld[weld]
    }
}
