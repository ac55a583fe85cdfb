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
  testFile: /\.rs$/,
  summaries: [
    {
      failedTest: /^(?:test|----) (\S+) (?:\.\.\. FAILED|stdout ----$)/gm,
      failed: /^test result: FAILED/m,
      passed: /^test result: ok\. [1-9]/m,
      noTests: /^running 0 tests/m,
    },
  ],
};
