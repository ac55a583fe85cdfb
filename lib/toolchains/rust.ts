import type { Toolchain } from './toolchain.ts';

export const rust: Toolchain = {
  language: 'rust',
  manifests: { 'Cargo.toml': 'Cargo' },
  tools: [
    { kind: 'build', commands: ['cargo build', 'cargo check', /^cargo test .*--no-run/] },
    { kind: 'test', commands: ['cargo test', 'cargo nextest'] },
    { kind: 'lint', commands: ['cargo clippy'] },
    { commands: ['rustfmt', 'cargo fmt'] },
  ],
  buildTools: ['cargo'],
  defaultCommands: () => ({ build: ['cargo build'], test: ['cargo test'] }),
  testsCompile: true,
  summaries: [
    {
      totals: /^test result: (?:ok|FAILED)\. .*|^ +Summary \[.*\] \d+ tests? run: .*/gm,
      // With --no-fail-fast, the last summary may be that of a target that passed.
      failed: /^error: \d+ targets? failed/m,
      failedTest: /^(?:test|----) (\S+) (?:\.\.\. FAILED|stdout ----$)/gm,
      assertion: /^thread '.*panicked at (.*\n.*(?:\n +(?:left|right): .*)*)/m,
      noTests: /^running 0 tests/m,
    },
  ],
};
