//! Any enough symbols give the record back, and nothing else gives any.

use super::*;

enum Part {
    Piece(Range<usize>),
    Repair(u16, Vec<u8>),
}

fn symbol(layout: &Layout, record: &[u8], number: usize) -> Part {
    let ((block, row), mut symbol) = (layout.place(number), vec![0; layout.symbol_size]);
    for (column, source) in layout.sources_of(block).enumerate() {
        erasure::add(&mut symbol, row, column, &record[layout.span(source)]);
    }
    Part::Repair(number as u16, symbol)
}

fn add(pieces: &mut Pieces, record: &[u8], part: &Part) -> Option<Outcome> {
    let (total, checksum) = (record.len() as u64, crc32fast::hash(record));
    match *part {
        Part::Piece(ref span) => Some(pieces.add_piece(span.start, &record[span.clone()])),
        Part::Repair(number, ref symbol) => {
            pieces.add_repair(&Repair { channel: 0, id: 2, total, number, checksum, symbol })
        }
    }
}

fn random_record(random: &mut fastrand::Rng, size: usize) -> Vec<u8> {
    (0..size).map(|_| random.u8(..)).collect()
}

#[test]
fn a_record_is_complete_just_when_each_block_has_enough_symbols_in_any_order() {
    let mut pieces = Pieces::default();
    for seed in 0..150 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let size = random.usize(200..if seed % 5 == 0 { 30_000 } else { 2000 });
        let record = random_record(random, size);
        let layout = Layout::new(size, random.usize(128..200)).unwrap();
        let rows = random.usize(1..=MAX_BLOCK_SYMBOLS);
        let mut symbols = Vec::from_iter(0..layout.sources + rows * layout.blocks);
        random.shuffle(&mut symbols);

        pieces.restart(size);
        let mut needed = Vec::from_iter((0..layout.blocks).map(|it| layout.sources_of(it).len()));
        while needed.iter().any(|&count| count > 0) {
            assert!(!pieces.is_complete(), "seed {seed}");
            let index = symbols.pop().unwrap();
            let (number, parts) = match index.checked_sub(layout.sources) {
                Some(number) => (number, vec![symbol(&layout, &record, number)]),
                None => {
                    let Range { start, end } = layout.span(index);
                    let cut = random.usize(start..end);
                    let parts = [cut..end, start..cut].into_iter().filter(|it| !it.is_empty());
                    (index, parts.map(Part::Piece).collect())
                }
            };
            for part in &parts {
                assert_eq!(add(&mut pieces, &record, part), Some(Outcome::Kept), "seed {seed}");
            }
            let count = &mut needed[layout.place(number).0];
            *count = count.saturating_sub(1);
        }
        assert!(pieces.is_complete() && pieces.finish() == Some(&record), "seed {seed}");
    }
}

#[test]
fn a_symbol_that_was_tampered_with_gives_no_record() {
    let (record, mut pieces) =
        (random_record(&mut fastrand::Rng::with_seed(0), 600), Pieces::default());
    let layout = Layout::new(600, 200).unwrap();
    for at in 0..200 {
        let Part::Repair(number, mut bytes) = symbol(&layout, &record, 1) else { unreachable!() };
        bytes[at] ^= 1;
        pieces.restart(600);
        for part in [Part::Piece(0..400), Part::Repair(number, bytes)] {
            add(&mut pieces, &record, &part);
        }
        assert!(pieces.is_complete() && pieces.finish().is_none());
    }
}

#[test]
fn repeats_count_once_and_impossible_symbols_are_errors() {
    let (record, mut pieces) = ([7; 600], Pieces::default());
    pieces.restart(600);
    let repair = |number, size| Part::Repair(number, vec![0; size]);
    for (part, outcome) in [
        (repair(0, 127), None),
        (repair(0, 600), None),
        (repair(0, 200), Some(Outcome::Kept)),
        (repair(0, 200), Some(Outcome::Discarded)),
        (repair(1, 300), None),
        (repair(64, 200), None),
        (Part::Piece(0..200), Some(Outcome::Kept)),
        (Part::Piece(199..400), Some(Outcome::Discarded)),
    ] {
        assert_eq!(add(&mut pieces, &record, &part), outcome);
    }
    assert!(!pieces.is_complete());
}
