//! How many cells have each value of one gene.

const PAGE: usize = 256;

/// Most values never occur, so the counts are in pages that are made as they are needed.
#[derive(Clone)]
pub struct Alleles([Option<Box<[u32; PAGE]>>; PAGE]);

impl Alleles {
    /// One for each gene, with no cells yet.
    pub fn for_genes(genes: usize) -> Vec<Self> {
        vec![Self([const { None }; PAGE]); genes]
    }

    /// Counts one cell's genes, each among its own alleles.
    pub fn add_cell(of_genes: &mut [Self], genes: impl Iterator<Item = u16>) {
        of_genes.iter_mut().zip(genes).for_each(|(alleles, gene)| alleles.add(gene));
    }

    fn add(&mut self, allele: u16) {
        let [page, entry] = allele.to_be_bytes().map(usize::from);
        self.0[page].get_or_insert_with(|| Box::new([0; PAGE]))[entry] += 1;
    }

    pub fn cells_with(&self, allele: u16) -> u32 {
        let [page, entry] = allele.to_be_bytes().map(usize::from);
        self.0[page].as_ref().map_or(0, |page| page[entry])
    }

    /// Each value that occurs, in rising order, with its cells.
    pub fn present(&self) -> impl Iterator<Item = (u16, u32)> {
        let pages = self.0.iter().zip(0..=u8::MAX).filter_map(|(page, high)| Some((page.as_ref()?, high)));
        let entries = pages.flat_map(|(page, high)| {
            page.iter().zip(0..=u8::MAX).map(move |(cells, low)| (u16::from_be_bytes([high, low]), *cells))
        });
        entries.filter(|(_, cells)| *cells > 0)
    }

    /// Ties go to the lowest.
    pub fn commonest(&self) -> Option<u16> {
        self.present().min_by_key(|(_, cells)| std::cmp::Reverse(*cells)).map(|(allele, _)| allele)
    }
}
