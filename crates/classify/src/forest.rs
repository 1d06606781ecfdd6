//! Extremely randomised trees on window statistics, the same number for each defect.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};

use crate::{Error, Result};

const ROOTS: &str = "forest.roots";
const LINKS: &str = "forest.links";
const VALUES: &str = "forest.values";

/// Training makes at most 300 leaves a tree, and so none this deep. A prediction takes trees times depth steps, which
/// without a limit is the square of a damaged file's size.
const MAX_DEPTH: u32 = 1024;

/// All trees' nodes, each followed by its lower child.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forest {
    /// Each tree's first node, defect by defect.
    pub roots: Vec<u32>,
    pub links: Vec<Link>,
    /// A leaf's probability, or a split's threshold.
    pub values: Vec<f32>,
}

/// A node as the file holds it: a split's statistic in the low bits, and the steps to its upper child above them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Link(u32);

impl Link {
    pub const LEAF: Self = Self(0);
    const STATISTIC_BITS: u32 = 8;

    #[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training makes a forest"))]
    pub fn split(statistic: usize, steps_to_upper: usize) -> Self {
        Self((statistic | (steps_to_upper << Self::STATISTIC_BITS)) as u32)
    }

    fn statistic(self) -> usize {
        (self.0 % (1 << Self::STATISTIC_BITS)) as usize
    }

    /// 0 in a leaf, so that a walk stays there.
    fn steps_to_upper(self) -> u32 {
        self.0 >> Self::STATISTIC_BITS
    }

    /// 0 in a leaf too.
    fn steps_to_lower(self) -> u32 {
        self.0.min(1)
    }
}

impl Forest {
    pub fn load(tensors: &BTreeMap<String, Tensor>, defects: usize, statistics: usize) -> Result<Self> {
        let incomplete = || Error::Damaged("its forest is incomplete".into());
        let tensor = |name: &str| tensors.get(name).ok_or_else(incomplete);
        let forest = Self {
            roots: tensor(ROOTS)?.to_vec1()?,
            links: tensor(LINKS)?.to_vec1()?.into_iter().map(Link).collect(),
            values: tensor(VALUES)?.to_vec1()?,
        };
        if !forest.is_whole(defects, statistics) {
            return Err(incomplete());
        }
        if forest.depth() > MAX_DEPTH {
            return Err(Error::Damaged("its forest is impossibly deep".into()));
        }
        Ok(forest)
    }

    /// Whether every path stays within the nodes and the statistics. Paths only move forward, so they end.
    fn is_whole(&self, defects: usize, statistics: usize) -> bool {
        let nodes = self.links.len();
        let stays_within = |(node, &link): (usize, &Link)| {
            let steps = link.steps_to_upper() as usize;
            link == Link::LEAF || (link.statistic() < statistics && steps > 1 && node + steps < nodes)
        };
        self.values.len() == nodes
            && !self.roots.is_empty()
            && self.roots.len().is_multiple_of(defects)
            && self.roots.iter().all(|&root| (root as usize) < nodes)
            && self.links.iter().enumerate().all(stays_within)
    }

    /// The most splits on any path of a whole forest.
    fn depth(&self) -> u32 {
        let mut depths = vec![0; self.links.len()];
        for (node, &link) in self.links.iter().enumerate().rev() {
            if link != Link::LEAF {
                depths[node] = 1 + depths[node + 1].max(depths[node + link.steps_to_upper() as usize]);
            }
        }
        depths.into_iter().max().unwrap_or(0)
    }

    #[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training makes a forest"))]
    pub fn tensors(&self) -> Result<BTreeMap<String, Tensor>> {
        Ok(BTreeMap::from([
            (ROOTS.into(), Tensor::new(&self.roots[..], &Device::Cpu)?),
            (LINKS.into(), Tensor::from_iter(self.links.iter().map(|link| link.0), &Device::Cpu)?),
            (VALUES.into(), Tensor::new(&self.values[..], &Device::Cpu)?),
        ]))
    }

    /// For each defect, the mean of the leaves that its trees reach.
    pub fn probabilities(&self, statistics: &[f32], defects: usize) -> Vec<f64> {
        // All trees take a step in turn, without a branch, so that their loads overlap.
        let mut nodes = self.roots.clone();
        let mut moved = true;
        while moved {
            moved = false;
            for node in &mut nodes {
                let link = self.links[*node as usize];
                let goes_up = statistics[link.statistic()] > self.values[*node as usize];
                *node += std::hint::select_unpredictable(goes_up, link.steps_to_upper(), link.steps_to_lower());
                moved |= link != Link::LEAF;
            }
        }
        let mean = |leaves: &[u32]| {
            leaves.iter().map(|&leaf| f64::from(self.values[leaf as usize])).sum::<f64>() / leaves.len() as f64
        };
        nodes.chunks(nodes.len() / defects).map(mean).collect()
    }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;

    /// Saves and loads one tree in which every split has a leaf as its lower child.
    fn load_chain(depth: u32) -> Result<Forest> {
        let mut links = [Link::split(0, 2), Link::LEAF].repeat(depth as usize);
        links.push(Link::LEAF);
        let forest = Forest { roots: vec![0], values: vec![0.5; links.len()], links };
        Forest::load(&forest.tensors()?, 1, 1)
    }

    #[test]
    fn a_tree_deeper_than_training_makes_is_damage() {
        assert_eq!(load_chain(MAX_DEPTH).unwrap().probabilities(&[1.0], 1), [0.5]);
        assert!(matches!(load_chain(MAX_DEPTH + 1), Err(Error::Damaged(_))));
    }
}
