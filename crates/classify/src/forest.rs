//! Extremely randomised trees on window statistics, the same number for each defect.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor};

use crate::{Error, Result};

/// All trees' nodes, each followed by its lower child.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forest {
    /// Each tree's first node, defect by defect.
    pub roots: Vec<u32>,
    /// 0 in a leaf. Otherwise `statistic | steps to the upper child << 8`.
    pub links: Vec<u32>,
    /// A leaf's probability, or a split's threshold.
    pub values: Vec<f32>,
}

const NAMES: [&str; 3] = ["forest.roots", "forest.links", "forest.values"];

impl Forest {
    /// Checks that no path can leave the nodes or the statistics. Paths only move forward, so they end.
    pub fn load(tensors: &BTreeMap<String, Tensor>, defects: usize, statistics: usize) -> Result<Self> {
        let damaged = || Error::Damaged("its forest is incomplete".into());
        let [roots, links, values] = NAMES.map(|name| tensors.get(name).ok_or_else(damaged));
        let forest = Self { roots: roots?.to_vec1()?, links: links?.to_vec1()?, values: values?.to_vec1()? };
        let nodes = forest.links.len();
        let is_sound = |(node, &link): (usize, &u32)| {
            link == 0 || ((link & 0xff) < statistics as u32 && link >> 8 > 1 && node + ((link >> 8) as usize) < nodes)
        };
        let sound = forest.values.len() == nodes
            && !forest.roots.is_empty()
            && forest.roots.len().is_multiple_of(defects)
            && forest.roots.iter().all(|&root| (root as usize) < nodes)
            && forest.links.iter().enumerate().all(is_sound);
        sound.then_some(forest).ok_or_else(damaged)
    }

    #[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only training makes a forest"))]
    pub fn tensors(&self) -> Result<impl Iterator<Item = (String, Tensor)>> {
        let words = |words: &[u32]| Tensor::new(words, &Device::Cpu);
        let tensors = [words(&self.roots)?, words(&self.links)?, Tensor::new(&self.values[..], &Device::Cpu)?];
        Ok(NAMES.map(String::from).into_iter().zip(tensors))
    }

    pub fn probabilities(&self, statistics: &[f32], defects: usize) -> Vec<f64> {
        // All trees take a step in turn, without a branch, so that their loads overlap.
        let mut nodes = self.roots.clone();
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for node in &mut nodes {
                let link = self.links[*node as usize];
                let goes_up = statistics[(link & 0xff) as usize] > self.values[*node as usize];
                *node += std::hint::select_unpredictable(goes_up, link >> 8, link.min(1));
                moved |= link != 0;
            }
        }
        let mean = |leaves: &[u32]| {
            leaves.iter().map(|&leaf| f64::from(self.values[leaf as usize])).sum::<f64>() / leaves.len() as f64
        };
        nodes.chunks(nodes.len() / defects).map(mean).collect()
    }
}
