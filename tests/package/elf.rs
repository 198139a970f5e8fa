//! ELF files with no code, which say all that a real one says of what it needs.

#[derive(Clone, Copy)]
pub struct Elf {
    pub machine: u16,
    pub flags: u32,
    pub loader: Option<&'static str>,
    pub glibc: &'static str,
    /// ARM build attributes, as tags and values.
    pub attributes: &'static [u8],
    /// Stands for the library's code.
    pub data: &'static str,
}

pub const PANDORA: Elf = Elf {
    machine: 40,
    flags: 0x0500_0200,
    loader: Some("/lib/ld-linux.so.3"),
    glibc: "GLIBC_2.9",
    attributes: b"\x432.09\0\x05cortex-a8\0\x06\x0a\x0a\x03\x0c\x01\x2c\x01",
    data: "PALMLIGHT_RESTORE\0",
};
pub const PI: Elf = Elf {
    flags: 0x0500_0400,
    loader: Some("/lib/ld-linux-armhf.so.3"),
    glibc: "GLIBC_2.17",
    ..PANDORA
};
pub const PI_64: Elf =
    Elf { machine: 183, flags: 0, loader: Some("/lib/ld-linux-aarch64.so.1"), ..PI };

impl Elf {
    pub fn bytes(&self) -> Vec<u8> {
        let (word, header, segment, section) =
            if self.machine == 40 { (4, 52, 32, 40) } else { (8, 64, 56, 64) };
        // Each field is its width and its value.
        let pack = |fields: &[(usize, usize)]| -> Vec<u8> {
            let field = |&(width, value)| (value as u64).to_le_bytes().into_iter().take(width);
            fields.iter().flat_map(field).collect()
        };
        let mut file = vec![0; header + segment];
        let mut append = |bytes: &[u8]| {
            let start = file.len().next_multiple_of(8);
            file.resize(start, 0);
            file.extend(bytes);
            (start, bytes.len())
        };
        append(self.data.as_bytes());
        let loader = append(format!("{}\0", self.loader.unwrap_or("")).as_bytes());
        let names = append(format!("\0libc.so.6\0{}\0GLIBC_2.4\0", self.glibc).as_bytes());
        let library = pack(&[(2, 1), (2, 2), (4, 1), (4, 16), (4, 0)]);
        let version = |name, next| pack(&[(4, 0), (2, 0), (2, 2), (4, name), (4, next)]);
        let needs = append(&[library, version(11, 16), version(12 + self.glibc.len(), 0)].concat());
        let length = |more| pack(&[(4, self.attributes.len() + more)]);
        let attributes =
            append(&[b"A", &length(15)[..], b"aeabi\0\x01", &length(5), self.attributes].concat());

        let sections = [(0, (0, 0)), (3, names), (0x6fff_fffe, needs), (0x7000_0003, attributes)];
        let sections = sections.map(|(kind, (start, size))| {
            let place =
                pack(&[(4, 0), (4, kind), (word, 0), (word, 0), (word, start), (word, size)]);
            [place, pack(&[(4, 1), (4, 1), (word, 1), (word, 0)])].concat()
        });
        let (sections, _) = append(&sections.concat());
        let start = [
            b"\x7fELF".to_vec(),
            pack(&[
                (1, word / 4),
                (1, 1),
                (2, 1),
                (8, 0),
                (2, 3),
                (2, self.machine.into()),
                (4, 1),
            ]),
            pack(&[(word, 0), (word, header), (word, sections), (4, self.flags as usize)]),
            pack(&[header, segment, 1, section, 4, 1].map(|value| (2, value))),
            pack(&[(word, if self.loader.is_some() { 3 } else { 1 }), (word, loader.0)]),
            pack(&[(word, 0), (word, 0), (word, loader.1)]),
        ]
        .concat();
        file[..start.len()].copy_from_slice(&start);
        file
    }
}
