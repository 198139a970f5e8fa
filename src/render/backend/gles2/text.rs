//! A program's source as it is put together.

#[derive(Default)]
pub(super) struct ShaderText {
    pub declarations: String,
    body: String,
    /// What follows `main`, and how many of its lines come before the user's own text.
    pub tail: Option<(String, usize)>,
}

// These have dozens of callers, and run only when a shader is compiled.
impl ShaderText {
    #[inline(never)]
    pub fn declare(&mut self, declaration: &str) {
        self.declarations.extend([declaration, ";\n"]);
    }

    #[inline(never)]
    pub fn run(&mut self, statement: &str) {
        self.body.extend(["    ", statement, ";\n"]);
    }

    pub fn open(&mut self, condition: &str) {
        self.body.extend(["    ", condition, " {\n"]);
    }

    pub fn close(&mut self) {
        self.body.push_str("    }\n");
    }

    /// With the number of lines before the user's own text, if it has any.
    pub fn text(&self) -> (String, Option<usize>) {
        let mut text = format!("{}void main() {{\n{}}}\n", self.declarations, self.body);
        let Some((tail, lines)) = &self.tail else { return (text, None) };
        let offset = text.lines().count() + lines;
        text.push_str(tail);
        (text, Some(offset))
    }
}

#[derive(Default)]
pub(super) struct ProgramText {
    pub vertex: ShaderText,
    pub fragment: ShaderText,
    /// How many varyings have one, two, three and four components.
    varyings: [usize; 4],
}

impl ProgramText {
    #[inline(never)]
    pub fn pass_on(&mut self, kind: &str, name: &str, value: &str) {
        let declaration = format!("varying {kind} {name}");
        self.vertex.declare(&declaration);
        self.fragment.declare(&declaration);
        self.vertex.run(&format!("{name} = {value}"));
        self.varyings
            [kind.ends_with(['2', '4']) as usize + 2 * kind.ends_with(['3', '4']) as usize] += 1;
    }

    /// The vectors that its varyings take, packed as GLSL ES 1.00 says that they have to be.
    pub fn varying_vectors(&self) -> usize {
        let [ones, twos, threes, fours] = self.varyings;
        fours + threes + twos.div_ceil(2) + ones.saturating_sub(threes + twos % 2 * 2).div_ceil(4)
    }
}

pub(super) fn rows_times(matrix: &str, rows: usize, vector: &str) -> String {
    (0..rows).map(|row| format!("dot({matrix}[{row}], {vector})")).collect::<Vec<_>>().join(", ")
}
