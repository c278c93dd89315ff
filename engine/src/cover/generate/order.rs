//! Orders cases so that each covers as much that is new as any later one.
//!
//! Gains are kept exact: what a chosen row covers is taken from the gain of each row that shares it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::{Problem, Rows};
use crate::cover::bits::{Bits, ones};
use crate::cover::block::Window;

/// Reorders all rows but the pinned ones, and returns how many of them are of use; the rest come last.
pub(super) fn order(problem: &Problem, rows: &mut Rows) -> usize {
    let (pinned, words) = (problem.pins.len(), rows.len().div_ceil(64));
    let mut open = problem.needed.clone();
    let mut gains = vec![0_u64; rows.len()];
    let mut layers = Vec::new();
    for (block, open) in problem.blocks.iter().zip(&mut open) {
        let held: Vec<Bits> = rows.iter().map(|cells| block.held(cells)).collect();
        let mut holders = vec![0_u64; block.items() * words];
        for (row, held) in held.iter().enumerate() {
            held.ones().for_each(|item| holders[item * words + row / 64] |= 1 << (row % 64));
            block.scan_from(open, &mut Vec::new(), held, |window| {
                gains[row] += u64::from(window.bits.count_ones());
                0
            });
        }
        layers.push((block, open, held, holders));
    }
    let mut waiting = vec![u64::MAX; words];
    waiting.last_mut().into_iter().for_each(|last| *last >>= 64 * words - rows.len());
    let priority = |row: usize, gains: &[u64]| {
        (if row < pinned { u64::MAX } else { gains[row] }, Reverse(row))
    };
    let mut queue: BinaryHeap<_> = (0..rows.len()).map(|row| priority(row, &gains)).collect();
    let (mut ordered, mut useful, mut sharing) = (Vec::new(), 0, vec![0; words]);
    while let Some(noted @ (gain, Reverse(row))) = queue.pop() {
        if noted != priority(row, &gains) {
            queue.push(priority(row, &gains));
            continue;
        }
        ordered.push(std::mem::take(&mut rows[row]));
        waiting[row / 64] &= !(1 << (row % 64));
        useful += usize::from(gain > 0);
        for (block, open, held, holders) in layers.iter_mut().filter(|_| gain > 0) {
            block.scan_from(
                open,
                &mut Vec::new(),
                &held[row],
                |Window { head, item, bits, .. }| {
                    // A lone bit names its whole interaction, which fewer rows share.
                    let lone =
                        bits.is_power_of_two().then(|| item + bits.trailing_zeros() as usize);
                    sharing.copy_from_slice(&waiting);
                    for item in head.iter().chain(&lone) {
                        sharing
                            .iter_mut()
                            .zip(&holders[item * words..])
                            .for_each(|(rows, holders)| *rows &= holders);
                    }
                    for (word, &sharing) in sharing.iter().enumerate() {
                        for other in ones(sharing).map(|bit| word * 64 + bit) {
                            gains[other] -=
                                u64::from((bits & held[other].window(item, 64)).count_ones());
                        }
                    }
                    bits
                },
            );
        }
    }
    *rows = ordered;
    useful
}
