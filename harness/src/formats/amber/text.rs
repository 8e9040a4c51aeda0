//! `EXPECT_TEXT`, which holds what an offload test gives to FileCheck.

use super::Reader;
use super::buffers::SCALARS;
use crate::formats::tokens::Tokens;
use crate::formats::{Refusal, Result, filecheck};
use crate::test::Command;
use crate::test::text::{Line, Numbers, TextExpectation};

impl<'a> Reader<'a> {
    pub(super) fn expect_text(&mut self) -> Result<()> {
        let ((block, first_line), mut lines, mut checks) = (self.tokens.text_block()?, Vec::<Line>::new(), Vec::new());
        for (number, text) in (first_line..).zip(block.lines().map(str::trim_start)) {
            let tokens = &mut Tokens::new(text, number);
            if let Some(text) = text.strip_prefix("TEXT:") {
                lines.push(Line { text: text.to_owned(), numbers: None });
            } else if text.starts_with("CHECK") {
                checks.push((number, text));
            } else if tokens.peek().is_some() {
                let numbers = self.numbers(tokens)?;
                let line = lines.last_mut().filter(|line| line.numbers.is_none());
                line.ok_or_else(|| tokens.error("numbers follow a TEXT: line"))?.numbers = Some(numbers);
            }
        }
        let directives = match filecheck::read(checks.iter().copied(), &["CHECK"]) {
            Ok(directives) if directives.len() == checks.len().max(1) => directives,
            Ok(_) => return Err(self.tokens.error("the block needs CHECK lines, each with a directive of FileCheck")),
            Err(Refusal::Unsupported(reason)) => return Err(self.tokens.error(reason)),
            Err(Refusal::Mistake(error)) => return Err(error),
        };
        self.test.commands.push(Command::ExpectText(TextExpectation { lines, directives }));
        Ok(())
    }

    fn numbers(&mut self, tokens: &mut Tokens<'a>) -> Result<Numbers> {
        let bracketed = tokens.choice("line", &[("LIST", true), ("NUMBERS", false)])?;
        let mut resources = Vec::new();
        while resources.is_empty() || !tokens.eat("AS") {
            let resource = *self.buffers.get(tokens)?;
            // Room for the text of its numbers.
            tokens.here(self.budget.items::<[u8; 4]>(self.test[resource].size()))?;
            resources.push(resource);
        }
        let (scalar, hexadecimal) = (tokens.choice("scalar type", &SCALARS)?, tokens.eat("HEX"));
        tokens.end_line().map(|()| Numbers { resources, scalar, hexadecimal, bracketed })
    }
}
