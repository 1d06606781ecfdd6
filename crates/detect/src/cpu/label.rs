use super::bitmap::Bitmap;
use crate::method::Rect;

#[derive(Clone, Copy)]
struct Run {
    y: u16,
    first: u16,
    last: u16,
    parent: u32,
    // For a root, the extent of its component, whose top is the root's own row.
    left: u16,
    right: u16,
    bottom: u16,
}

/// Labels 8-connected components by a union-find over runs, so that the cost follows the mask and not the frame.
#[derive(Default)]
pub(super) struct Labeller {
    runs: Vec<Run>,
}

impl Labeller {
    /// The bounding box of each component. The mask is left empty.
    pub fn take_boxes(&mut self, mask: &mut Bitmap) -> impl Iterator<Item = Rect> {
        self.runs.clear();
        // The first run that can still touch a later one from above.
        let mut above = 0;
        mask.take_runs(|y, first, last| {
            let new = self.runs.len();
            self.runs.push(Run { y, first, last, parent: new as u32, left: first, right: last, bottom: y });
            while (self.runs[above].y + 1, self.runs[above].last + 1) < (y, first) {
                above += 1;
            }
            let mut other = above;
            while self.runs[other].y < y && self.runs[other].first <= last + 1 {
                self.unite(other, new);
                other += 1;
            }
            if new > 0 && (self.runs[new - 1].y, self.runs[new - 1].last + 1) == (y, first) {
                self.unite(new - 1, new);
            }
        });
        let roots = self.runs.iter().enumerate().filter(|(index, run)| run.parent as usize == *index);
        roots.map(|(_, run)| Rect { y: run.y, x: run.left, h: run.bottom - run.y + 1, w: run.right - run.left + 1 })
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.runs[index].parent as usize != index {
            let grandparent = self.runs[self.runs[index].parent as usize].parent;
            self.runs[index].parent = grandparent;
            index = grandparent as usize;
        }
        index
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        let (kept, joined) = (a.min(b), a.max(b));
        self.runs[joined].parent = kept as u32;
        let Run { left, right, bottom, .. } = self.runs[joined];
        let root = &mut self.runs[kept];
        (root.left, root.right, root.bottom) = (root.left.min(left), root.right.max(right), root.bottom.max(bottom));
    }
}
